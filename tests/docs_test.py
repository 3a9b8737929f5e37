#!/usr/bin/env python3
"""Follows each page of the manual from top to bottom, against an installation that has been moved.

A page has a temporary folder, with the files of docs/samples.py. What is done with a block depends on its language:

  sh                     Each line is run, and must succeed. `cilbridge serve` stays up until the page ends.
  console                Likewise each line after `$ `, which must print the lines below it. `...` leaves some out.
  c, cpp, csharp, python The page's blocks are one program, whose `prints:` comments are its output.
  none                   It is an excerpt, with any figures, of what the last command printed, or that of PRINTED_BY.

A block whose first line is a comment with a file's name is saved as that file, for the commands that follow. Any other
block fails, unless it is in NOT_RUN. In output, the page's folder reads /srv/app.

CILBRIDGE_BUILD names the build folder, by default build/. `tests/docs_test.py -k remoting` follows one page.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from docs.samples import Samples
from toolchain import ROOT, Toolchain, run

from docs import pages

# A block is named by its page and by how it starts.
NOT_RUN = {
    ("README.md", "scripts/demo"): "installs packages, and runs this test; the test `demo` runs what it builds",
    ("CONTRIBUTING.md", "scripts/test"): "runs this test",
    ("CONTRIBUTING.md", "scripts/fuzz"): "takes hours",
    ("docs/architecture.md", "graph TD"): "a diagram",
    ("docs/installing.md", "include(FetchContent)"): "builds the project again; scripts/check-packages does that",
    ("docs/installing.md", "dotnet add package"): "needs the package, which scripts/check-packages makes and uses",
    ("docs/limits.md", "tests/soak/run"): "takes 15 minutes; the test `soak` is a short run",
    ("docs/performance.md", "benchmarks/run"): "takes minutes, and rewrites the page",
}
PRINTED_BY = {
    ("CONTRIBUTING.md", "int64_t compiledMethods"): f"cat '{ROOT}/corelib/diagnostics.cpp'",
    ("docs/components.md", "static Host.Cache"): "cilbridge run Holders.dll",
    ("docs/limits.md", "Stack overflow."): "cilbridge run Overflow.dll",
    ("docs/resolution.md", "cannot find"): "mv geometry2 away; cilbridge run App.dll; mv away geometry2",
    ("docs/serialization.md", "Holder.Items"): "cilbridge run Refusals.dll",
    ("docs/serialization.md", "the field"): "cilbridge run Refusals.dll",
}
# A machine may lack these programs, or forbid their work. Then their commands are skipped.
PROBES = {"perf": "perf record -o probe.data true", "gdb": "gdb -batch -ex run true"}

CHECKERS = re.compile(r"cilbridge (cls|verify|pinvoke|deps) ")  # which give 1 for findings
LIBRARY_FLAGS = "$(pkg-config --cflags --libs cilbridge) -Wl,-rpath,$(pkg-config --variable=libdir cilbridge)"
PROGRAMS = {
    "c": ("page.c", f"cc -std=c11 -pedantic -Wall -Werror page.c {LIBRARY_FLAGS} && ./a.out"),
    "cpp": ("page.cpp", f"c++ -std=c++20 -Wall -Werror page.cpp {LIBRARY_FLAGS} && ./a.out"),
    "csharp": ("Page.cs", "cilbridge run Page.dll"),
    "python": ("page.py", f"'{sys.executable}' page.py"),
}


def setUpModule():
    global samples, environment
    tools = unittest.enterModuleContext(Toolchain(Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build"))))
    home = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    subprocess.run(["cmake", "--install", tools.build, "--prefix", home / "first"], check=True, stdout=subprocess.PIPE)
    prefix = (home / "first").rename(home / "prefix")
    samples = Samples(tools, prefix, home / "samples")
    environment = {
        "PATH": f"{prefix}/bin:{tools.root}:{os.environ['PATH']}",
        "CMAKE_PREFIX_PATH": str(prefix),
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "PYTHONPATH": f"{prefix}/lib/python3/dist-packages",
        "DOTNET_ROOT": str(tools.root),
        "XDG_CACHE_HOME": str(home / "cache"),
        "PERF_BUILDID_DIR": str(home / "perf"),
        # Nothing reaches the network, and no server of the SDK's outlives the test.
        "DEBUGINFOD_URLS": "",
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
        "MSBUILDDISABLENODEREUSE": "1",
        "UseSharedCompilation": "false",
        "RunAnalyzers": "false",
    }


def entry_for(table, page, block):
    return next((table[key] for key in table if key[0] == page and block.text.lstrip().startswith(key[1])), None)


class Reader(unittest.TestCase):
    """Does what a page says, in a folder of its own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.last_output = ""  # None if the last command was skipped
        self.unused_file = None

    def follow(self, page, blocks):
        samples.furnish(page, self.folder)
        blocks = [block for block in blocks if not entry_for(NOT_RUN, page, block)]
        for block in blocks:
            if source := entry_for(PRINTED_BY, page, block):
                self.check_excerpt(block.text, self.shell(source)[1])
            elif block.file_name:
                self.unused_file = block.file_name
                (self.folder / block.file_name).write_text(block.text, encoding="utf-8")
            elif block.language == "sh":
                for command in block.text.splitlines():
                    self.execute(command)
            elif block.language == "console":
                self.check_session(block.text)
            elif block.language in PROGRAMS:
                parts = [each for each in blocks if each.language == block.language and not each.file_name]
                if block is parts[-1]:
                    self.check_program(block.language, [part.text for part in parts])
            else:
                self.assertEqual(block.language, "", f"this block is neither run nor in NOT_RUN:\n{block.text}")
                self.check_excerpt(block.text, self.last_output)
        self.assertIsNone(self.unused_file, "no command follows this file")

    def shell(self, command):
        outcome = run(["bash", "-o", "pipefail", "-c", f"exec 2>&1; {command}"], environment, folder=self.folder)
        for process in re.findall(r"\[JIT\] tid (\d+)", outcome.stdout):  # perf has read what --perf-map left
            Path(f"/tmp/perf-{process}.map").unlink(missing_ok=True)
        return outcome.status, outcome.stdout.replace(str(self.folder), "/srv/app")

    def execute(self, command):
        self.unused_file = self.last_output = None
        probe = PROBES.get(command.split()[0])
        if probe and self.shell(probe)[0] != 0:
            with self.subTest(command):
                self.skipTest(f"`{probe}` fails here")
        elif "cilbridge serve " in command and "--listen" in command:
            self.start_server(command)
        else:
            status, self.last_output = self.shell(command)
            self.assertIn(status, (0, 1) if CHECKERS.search(command) else (0,), f"{command}\n{self.last_output}")
        return self.last_output

    def start_server(self, command):
        options = {"cwd": self.folder, "env": os.environ | environment, "stdout": subprocess.PIPE, "text": True}
        server = self.enterContext(subprocess.Popen(["bash", "-c", f"exec {command}"], **options))
        self.addCleanup(server.terminate)
        self.last_output = server.stdout.readline()
        self.assertRegex(self.last_output, "^Serving ", command)

    def check_session(self, text):
        self.assertRegex(text, r"^\$ ")
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, shown = step.split("\n", 1)
            output = self.execute(command)
            self.assertTrue(pages.is_whole_output(shown, output), f"{command} printed\n{output}and not\n{shown}")

    def check_excerpt(self, shown, output):
        if output is not None:
            self.assertTrue(pages.is_excerpt(shown, output), f"\n{shown}is no excerpt of\n{output}")

    def check_program(self, language, parts):
        if language == "cpp":  # the later blocks continue `main`
            parts = [parts[0].removesuffix("}\n"), *parts[1:], "}\n"]
        source, (name, command) = "".join(parts), PROGRAMS[language]
        (self.folder / name).write_text(source, encoding="utf-8")
        if language == "csharp":
            references = f"-r:{self.folder}/Bank.dll", f"-r:{self.folder}/Bank.Contract.dll"
            samples.program(self.folder / name, self.folder / "Page.dll", *references)
        self.assertEqual(self.execute(command).splitlines(), re.findall(r"prints: (.*?)(?: \*/)?$", source, re.M))


class ManualTest(Reader):
    def test_examples_of_the_help(self):
        commands = re.findall(r"^  ([a-z]+) ", self.execute("cilbridge --help"), re.MULTILINE)
        examples = [self.execute(f"cilbridge {name} --help").split("Example:\n")[1].strip() for name in commands]
        self.assertIn("serve", commands)
        self.follow("--help", [pages.Block("sh", example) for example in examples])


def add_test_of(page):
    setattr(ManualTest, f"test_{Path(page).stem}", lambda self: self.follow(page, pages.blocks_of(page)))


for page in filter(pages.blocks_of, pages.PAGES):
    add_test_of(page)


class UpkeepTest(unittest.TestCase):
    def test_each_listed_block_exists_once(self):
        for page, start in NOT_RUN | PRINTED_BY:
            with self.subTest(page=page, start=start):
                self.assertEqual(sum(block.text.lstrip().startswith(start) for block in pages.blocks_of(page)), 1)

    def test_no_fence_is_overlooked(self):
        for page in pages.PAGES:
            self.assertNotRegex(pages.FENCE.sub("", pages.text_of(page)), r"```|~~~", page)

    def test_links_lead_somewhere(self):
        for page in pages.PAGES:
            for file, anchor in pages.links_of(page):
                with self.subTest(page=page, file=file, anchor=anchor):
                    self.assertTrue(file.exists())
                    if anchor:
                        self.assertIn(anchor, pages.anchors_of(file))

    def test_wrong_output_is_noticed(self):
        self.assertTrue(pages.is_whole_output("a ...\n...\nd\n", "a 1\nb\nc\nd\n"))
        for output in "a 2\n", "a 1\nb\n", "b\na 1\n", "":
            self.assertFalse(pages.is_whole_output("a 1\n", output))
        self.assertTrue(pages.is_excerpt("a 1 KiB\nc\n", "a   2.5 MiB\nb\nc\n"))
        for output in "c\na 1\n", "a x\nc\n", "a 1\n":
            self.assertFalse(pages.is_excerpt("a 1\nc\n", output))


if __name__ == "__main__":
    unittest.main()
