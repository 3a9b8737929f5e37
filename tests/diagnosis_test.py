#!/usr/bin/env python3
"""Runs the commands of docs/diagnosis.md, and tests traces, help and the terminal. CILBRIDGE_BUILD names the build."""

import contextlib
import json
import os
import pty
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from toolchain import ROOT, Toolchain, run, runtime_config

SOURCES = ROOT / "tests/diagnostics"
MANUAL = (ROOT / "docs/diagnosis.md").read_text()
COMMANDS = [line for block in re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL) for line in block.splitlines()]
USAGE_STATUS = 2


def setUpModule():
    global tools, folder, environment
    tools = unittest.enterModuleContext(Toolchain(Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build"))))
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    environment = {
        "PATH": f"{tools.cilbridge.parent}:{os.environ['PATH']}",
        "DOTNET_ROOT": str(tools.root_without_coreclr),
        "XDG_CACHE_HOME": str(folder / "cache"),
        "DEBUGINFOD_URLS": "",
        "PERF_BUILDID_DIR": str(folder / "perf"),
    }
    build_program("App", folder, "-debug:portable")


def build_program(name, place, *options):
    assembly = tools.compile_to(SOURCES / f"{name}.cs", place / f"{name}.dll", *options)
    assembly.with_suffix(".runtimeconfig.json").write_text(runtime_config())
    return assembly


def shell(command):
    return run(["bash", "-c", command], environment, folder=folder)


def line_of(comment):
    lines = (SOURCES / "App.cs").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))


class StackTraceTest(unittest.TestCase):
    def test_debug_build_prints_what_dotnet_does(self):
        assembly = build_program("traces", folder / "embedded", "-debug:embedded", "-optimize-")
        want = tools.run_stock(assembly).stdout
        self.assertIn("traces.cs:line 12", want)
        self.assertEqual(tools.run_ours("run", assembly).stdout, want)

    def test_inlined_frames_keep_their_lines(self):
        assembly = build_program("traces", folder / "beside", "-debug:portable")
        quick = tools.run_ours("run", "--jit=quick", assembly).stdout
        self.assertRegex(quick, r"at Traces.Length\(.*:line 17\n +at Traces.Inlined\(.*:line 23\n")
        self.assertEqual(tools.run_ours("run", "--jit=optimized", assembly).stdout, quick)

    def test_symbols_loaded_from_bytes(self):
        assembly = build_program("traces", folder / "bytes", "-debug:portable", "-optimize-")
        self.assertEqual(tools.run_ours("run", assembly, assembly).stdout, tools.run_stock(assembly, assembly).stdout)


class ManualTest(unittest.TestCase):
    STARTS = (
        "cilbridge run --stats",
        "cilbridge run --trace",
        "cilbridge run --profile",
        "perf record",
        "perf report",
        "gdb",
    )

    def documented(self, start):
        (command,) = [command for command in COMMANDS if command.startswith(start)]
        outcome = shell(command)
        self.assertEqual(outcome.status, 0, outcome.stderr)
        return outcome

    def test_every_command_is_tried(self):
        self.assertEqual([command for command in COMMANDS if not command.startswith(self.STARTS)], [])

    def test_stats(self):
        outcome = self.documented("cilbridge run --stats")
        self.assertIn(f"minor, {outcome.stdout.splitlines()[-1]},", outcome.stderr)
        counts = re.search(r"compiled +(\d+) methods.*\n +installed +(\d+) methods", outcome.stderr)
        self.assertGreater(int(counts[1]), 0)
        self.assertGreater(int(counts[2]), 100)
        self.assertRegex(outcome.stderr, r"exceptions +[1-9]\d* thrown")

    def test_trace(self):
        trace = self.documented("cilbridge run --trace").stderr
        for event in [
            r"bind\] System.Console 10.0.0.0, needed by App, is /\S+/System.Console.dll$",
            r"bind\] App 0.0.0.0 is loaded from \S+/App.dll in the context 'plug-ins'$",
            r"bind\] failed: .*Missing\\u001b",
            r"pinvoke\] App::getpid: 'getpid' of 'libc' is in /\S+/libc.so.6$",
            r"pinvoke\] App::Absent: failed: .*\n  not found: \S+/absent.so$",
            r"(?s)remote\] IVault::Count: calling$.*Count: serving$.*Count: answered$.*Count: returned$",
            r"remote\] IVault::CountLater: returned$",
            r"remote\] IVault::Open: failed: System.InvalidOperationException: locked\\u001b",
        ]:
            self.assertRegex(trace, re.compile(event, re.MULTILINE | re.IGNORECASE))
        self.assertNotIn("\x1b", trace)
        self.assertNotIn("\n[0.0 bind] forged", trace)

    def test_trace_has_only_the_topics_asked_for(self):
        trace = shell("cilbridge run --trace pinvoke App.dll").stderr
        self.assertEqual(set(re.findall(r"^\[\S+ (\w+)\]", trace, re.MULTILINE)), {"pinvoke"})

    def test_profile(self):
        self.documented("cilbridge run --profile")
        file = json.loads((folder / "app.speedscope.json").read_text())
        self.assertEqual(file["$schema"], "https://www.speedscope.app/file-format-schema.json")
        frames = file["shared"]["frames"]
        self.assertIn({"name": "App::Spin", "file": str(SOURCES / "App.cs")}, frames)
        threads = []
        for profile in file["profiles"]:
            self.assertEqual((profile["type"], profile["unit"]), ("sampled", "nanoseconds"))
            self.assertEqual(len(profile["samples"]), len(profile["weights"]))
            self.assertEqual(sum(profile["weights"]), profile["endValue"] - profile["startValue"])
            threads.append("\n".join(" ".join(frames[i]["name"] for i in stack) for stack in profile["samples"]))
        (main,) = [stacks for stacks in threads if "App::Main" in stacks]
        (worker,) = [stacks for stacks in threads if "App::Work" in stacks]
        self.assertRegex(worker, r"(?m) App::Work App::Inlined App::Spin$")
        self.assertRegex(main, r"(?m)^App::Main App::SpinUnder \S*First App::Spin$")  # it was unloaded before the end
        self.assertRegex(main, r"(?m)^App::Main App::SpinUnder \S*Second App::Spin$")
        self.assertNotIn("::First", main[main.index("::Second") :])

    def test_perf_map(self):
        pid = shell("echo $$; exec cilbridge run --perf-map App.dll").stdout.split()[0]
        names = Path(f"/tmp/perf-{pid}.map")
        self.addCleanup(names.unlink)
        self.assertRegex(names.read_text(), r"(?m)^[0-9a-f]+ [0-9a-f]+ App::Main$")

    def test_perf(self):
        if not shutil.which("perf") or shell("perf record -o probe.data true").status != 0:
            self.skipTest("perf is not installed, or may not record")
        self.documented("perf record")
        report = self.documented("perf report").stdout
        for pid in set(re.findall(r"\[JIT\] tid (\d+)", report)):
            Path(f"/tmp/perf-{pid}.map").unlink()
        self.assertRegex(report, r"\[\.\] App::Spin\b")

    def test_gdb(self):
        if shell("gdb -batch -ex run true").status != 0:
            self.skipTest("gdb is not installed, or may not trace")
        backtrace = self.documented("gdb").stdout
        frames = [
            r"abort \(",
            rf"App::GiveUp \(\) at \S+/App.cs:{line_of('abort')}$",
            rf"App::Check \(\) at \S+/App.cs:{line_of('give up')}$",
            rf"App::Compare \(\) at \S+/App.cs:{line_of('check')}$",
            r"qsort",
            rf"App::Main \(\) at \S+/App.cs:{line_of('sort')}$",
            r" main \(",
        ]
        self.assertRegex(backtrace, "(?ms)" + ".*".join(frames))
        self.assertRegex(backtrace, r"#\d+ +App::Check")  # with no address of its own, as GiveUp is inlined in it

    def test_bad_options_stop_the_run(self):
        for options, part in [
            ("--trace=bind,jit", "'jit' is not"),
            ("--profile absent/out.json", "absent/out.json: No such file"),
            ("--profile ''", "empty"),
            ("--profile App.dll", "not the assembly"),
        ]:
            with self.subTest(options):
                outcome = shell(f"cilbridge run {options} App.dll")
                self.assertEqual((outcome.status, outcome.stdout), (USAGE_STATUS, ""))
                self.assertIn(part, outcome.stderr)

    def test_full_disk_is_reported(self):
        self.assertIn("cannot write /dev/full: No space", shell("cilbridge run --profile /dev/full App.dll").stderr)


class HelpTest(unittest.TestCase):
    def setUp(self):
        self.commands = re.findall(r"^  ([a-z]+) ", shell("cilbridge --help").stdout, re.MULTILINE)
        self.assertIn("deps", self.commands)

    def completions(self, *words):
        script = ROOT / "host/cli/manual/completion.bash"
        line = f"COMP_WORDS=(cilbridge {' '.join(words)}); COMP_CWORD={len(words)}"
        return shell(f'source "{script}"; {line}; _cilbridge; echo "${{COMPREPLY[*]}}"').stdout.split()

    def test_each_command_has_an_example_that_parses(self):
        for command in self.commands:
            with self.subTest(command), tempfile.TemporaryDirectory() as empty:
                example = re.search(
                    rf"Example:\n  (cilbridge {command} .*)", shell(f"cilbridge {command} --help").stdout
                )
                outcome = run(["bash", "-c", example[1]], environment, folder=empty)
                self.assertRegex(outcome.stderr, r"^cilbridge: .*(\.dll|\.sock)")  # all that it lacks is the file

    def test_man_page_has_every_option(self):
        page = (tools.build / "share/man/man1/cilbridge.1").read_text().replace("\\-", "-")
        for command in self.commands:
            section = page.split(f'.SS "cilbridge {command}"\n')[1].split(".SS")[0]
            for option in re.findall(r"^  (-\S+)", shell(f"cilbridge {command} --help").stdout, re.MULTILINE):
                self.assertIn(f".TP\n\\fB{option}\\fR", section)

    def test_completion(self):
        self.assertEqual(self.completions("''"), self.commands)
        self.assertEqual(self.completions("run", "--p"), ["--profile", "--perf-map"])
        self.assertEqual(self.completions("cls", "--ref"), ["--reference"])
        self.assertEqual(self.completions("run", "App"), [])  # which leaves it to the shell's names of files


class TerminalTest(unittest.TestCase):
    def on_terminal(self, command):
        reader, writer = pty.openpty()
        with os.fdopen(reader, "rb", buffering=0) as screen:
            settings = os.environ | environment | {"TERM": "xterm", "NO_COLOR": ""}
            with subprocess.Popen(["bash", "-c", command], cwd=folder, env=settings, stdout=writer, stderr=writer):
                os.close(writer)
                text = b""
                with contextlib.suppress(OSError):  # how a terminal says that its last writer has gone
                    while more := screen.read(4096):
                        text += more
        return text.decode()

    def test_colour_is_for_a_terminal(self):
        for command in "cilbridge run absent.dll", "cilbridge cls absent.dll":
            with self.subTest(command):
                self.assertIn("\x1b[1;31mcilbridge:", self.on_terminal(command))
                self.assertNotIn("\x1b", self.on_terminal(f"NO_COLOR=1 {command}"))
                self.assertNotIn("\x1b", shell(f"TERM=xterm {command}").stderr)

    def test_a_path_in_an_error_stays_text(self):
        self.assertIn("\\u001b[2j.dll", shell("cilbridge run $'\\e[2J.dll'").stderr.lower())

    def test_progress_is_for_a_terminal(self):
        self.assertRegex(
            self.on_terminal("cilbridge prejit App.dll"), r"(?s)Compiling methods: \d+ of \d+.*\r\x1b\[K\d+ methods in"
        )
        self.assertEqual(shell("TERM=xterm cilbridge prejit App.dll").stderr, "")


if __name__ == "__main__":
    unittest.main()
