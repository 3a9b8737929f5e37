#!/usr/bin/env python3
"""Tests each command's help, man page, completion, colour and progress. docs_test.py runs the help's examples.

CILBRIDGE_BUILD names the build folder, by default build/.
"""

import contextlib
import os
import pty
import re
import shutil
import subprocess
import unittest

from libraries import LibraryTest
from toolchain import ROOT, Toolchain, run

COMMANDS = ["run", "prejit", "serve", "call", "schema", "cls", "verify", "pinvoke", "inspect", "deps"]
RED_LABEL = "\x1b[1;31mcilbridge:"
ERASE_LINE = "\r\x1b[K"


class ShellTest(LibraryTest):
    toolchain = Toolchain

    def setUp(self):
        super().setUp()
        self.environment = {
            "PATH": f"{self.tools.cilbridge.parent}:{os.environ['PATH']}",
            "DOTNET_ROOT": str(self.tools.root_without_coreclr),
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            "TERM": "xterm",
            "NO_COLOR": "",
        }

    def shell(self, command):
        return run(["bash", "-c", command], self.environment, folder=self.folder)

    def on_terminal(self, command):
        reader, writer = pty.openpty()
        options = {"cwd": self.folder, "env": os.environ | self.environment, "stdout": writer, "stderr": writer}
        text = b""
        with os.fdopen(reader, "rb", buffering=0) as screen, subprocess.Popen(["bash", "-c", command], **options):
            os.close(writer)
            with contextlib.suppress(OSError):  # how a terminal says that its last writer has gone
                while more := screen.read(4096):
                    text += more
        return text.decode()


class HelpTest(ShellTest):
    def answer(self, arguments):
        outcome = self.shell(f"cilbridge {arguments}")
        self.assertEqual((outcome.status, outcome.stderr), (0, ""))
        return outcome.stdout

    def options_of(self, command):
        return re.findall(r"^  (-\S+)", self.answer(f"{command} --help"), re.MULTILINE)

    def completions(self, *words):
        script = ROOT / "host/cli/manual/completion.bash"
        line = f"COMP_WORDS=(cilbridge {' '.join(words)}); COMP_CWORD={len(words)}"
        return self.shell(f'source "{script}"; {line}; _cilbridge; echo "${{COMPREPLY[*]}}"').stdout.split()

    def test_version_is_the_projects(self):
        version = re.search(r"project\(cilbridge VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        self.assertEqual(self.answer("--version"), f"cilbridge {version}\n")

    def test_help_lists_the_commands(self):
        self.assertEqual(re.findall(r"^  ([a-z]+) ", self.answer("--help"), re.MULTILINE), COMMANDS)

    def test_each_command_shows_its_operands_and_an_example(self):
        for command in COMMANDS:
            with self.subTest(command):
                text = self.answer(f"{command} --help")
                self.assertRegex(text, rf"Usage: cilbridge {command} \[OPTIONS\] \S")
                self.assertIn(f"Example:\n  cilbridge {command} ", text)

    def test_man_page_has_every_option_and_example(self):
        page = (self.tools.build / "share/man/man1/cilbridge.1").read_text().replace("\\-", "-")
        for command in COMMANDS:
            with self.subTest(command):
                section = page.split(f'.SS "cilbridge {command}"\n')[1].split(".SS")[0]
                self.assertIn(f".EX\ncilbridge {command} ", section)
                for option in self.options_of(command):
                    self.assertIn(f".TP\n\\fB{option}\\fR", section)

    def test_completion_of_commands_and_options(self):
        self.assertEqual(self.completions("''"), COMMANDS)
        for command in COMMANDS:
            with self.subTest(command):
                self.assertEqual(self.completions(command, "-"), ",".join(self.options_of(command)).split(","))
        self.assertEqual(self.completions("run", "--p"), ["--profile", "--perf-map"])

    def test_completion_of_choices(self):
        self.assertEqual(self.completions("deps", "--format", "''"), ["text", "json", "dot"])
        self.assertEqual(self.completions("run", "--jit", "="), ["tiered", "quick", "optimized"])
        self.assertEqual(self.completions("run", "--jit", "=", "q"), ["quick"])

    def test_completion_leaves_files_to_the_shell(self):
        self.assertEqual(self.completions("run", "App"), [])
        self.assertEqual(self.completions("run", "--profile", "''"), [])


class TerminalTest(ShellTest):
    def test_colour_is_for_a_terminal(self):
        operands = {"serve": "absent.dll --type T --listen unix:s", "schema": "absent.dll --type T", "call": "unix:s"}
        for command in COMMANDS:
            for line in f"cilbridge {command} {operands.get(command, 'absent.dll')}", f"cilbridge {command} --wrong":
                with self.subTest(line):
                    self.assertIn(RED_LABEL, self.on_terminal(line))
                    self.assertNotIn("\x1b[1", self.on_terminal(f"NO_COLOR=1 {line}"))
                    self.assertNotIn("\x1b", self.on_terminal(f"TERM=dumb {line}"))
                    self.assertRegex(self.shell(line).stderr, r"^cilbridge: [^\x1b]+$")

    def test_a_word_in_an_error_stays_text(self):
        for line in "{}", "run {}", "run --jit {}", "cls {}", "cls -{}":
            with self.subTest(line):
                self.assertIn("\\u001b[2j.dll", self.shell("cilbridge " + line.format(r"$'\e[2J.dll'")).stderr.lower())

    def test_progress_is_for_a_terminal_and_is_erased(self):
        for name in "A.dll", "B.dll":
            shutil.copy(self.tools.compile(ROOT / "tests/host/cli/subject.cs"), self.folder / name)
        for arguments, progress in [
            ("prejit A.dll", r"Compiling methods: \d+ of \d+"),
            ("cls .", "Checking assemblies: [01] of 2"),
            ("verify .", "Checking assemblies: [01] of 2"),
            ("pinvoke .", "Checking assemblies: [01] of 2"),
            ("deps A.dll", "Following assemblies: 0 of 1"),
        ]:
            with self.subTest(arguments):
                erase = re.escape(ERASE_LINE)
                self.assertRegex(self.on_terminal(f"cilbridge {arguments}"), rf"^({erase}{progress})+{erase}[^\x1b]+$")
                self.assertNotRegex(self.shell(f"cilbridge {arguments}").stderr, rf"\x1b|{progress}")


if __name__ == "__main__":
    unittest.main()
