#!/usr/bin/env python3
"""Tests stack traces, totals, tracing, profiles and what gdb sees. CILBRIDGE_BUILD names the build."""

import json
import os
import re
import tempfile
import unittest
from pathlib import Path

from toolchain import ROOT, Toolchain, run, runtime_config

SOURCES = ROOT / "tests/diagnostics"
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


class OptionsTest(unittest.TestCase):
    def succeed(self, command):
        outcome = shell(command)
        self.assertEqual(outcome.status, 0, outcome.stderr)
        return outcome

    def test_stats(self):
        outcome = self.succeed("cilbridge run --stats App.dll")
        self.assertIn(f"minor, {outcome.stdout.splitlines()[-1]},", outcome.stderr)
        counts = re.search(r"compiled +(\d+) methods.*\n +installed +(\d+) methods", outcome.stderr)
        self.assertGreater(int(counts[1]), 0)
        self.assertGreater(int(counts[2]), 100)
        self.assertRegex(outcome.stderr, r"exceptions +[1-9]\d* thrown")

    def test_trace(self):
        trace = self.succeed("cilbridge run --trace=bind,pinvoke,remote App.dll").stderr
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
        self.succeed("cilbridge run --profile app.speedscope.json App.dll work")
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

    def test_gdb(self):
        if shell("gdb -batch -ex run true").status != 0:
            self.skipTest("gdb is not installed, or may not trace")
        backtrace = self.succeed("gdb -batch -ex run -ex backtrace --args cilbridge run --gdb App.dll crash").stdout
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


if __name__ == "__main__":
    unittest.main()
