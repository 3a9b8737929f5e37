#!/usr/bin/env python3
"""Tests the cilbridge command as a user meets it. CILBRIDGE_BUILD names the build folder, by default build/."""

import os
import shutil
import signal
import tempfile
import unittest
from pathlib import Path

from toolchain import ROOT, Toolchain, runtime_config

SOURCES = ROOT / "tests/host/cli"
USAGE_STATUS = 2
PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework><OutputType>{kind}</OutputType><UseAppHost>false</UseAppHost>
  </PropertyGroup>
  <ItemGroup>{items}</ItemGroup>
</Project>"""


class CommandLineTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.tools = cls.enterClassContext(Toolchain(Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build"))))
        cls.subject = cls.tools.compile(SOURCES / "subject.cs")

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def assert_refused(self, arguments, *parts):
        outcome = self.tools.run_ours(*arguments)
        self.assertEqual((outcome.status, outcome.stdout), (USAGE_STATUS, ""), outcome.stderr)
        for part in parts:
            self.assertIn(str(part), outcome.stderr)

    def assert_runs_as_under_dotnet(self, *arguments):
        want, got = self.tools.run_stock(*arguments), self.tools.run_ours("run", *arguments)
        self.assertNotEqual(want.stdout, "", want.stderr)
        self.assertEqual((got.status, got.stdout), (want.status, want.stdout), got.stderr)
        return want, got

    def test_wrong_usage_is_named(self):
        for arguments, part in [
            ([], "subcommand"),
            (["walk"], "walk"),
            (["--", "cls"], "--help"),
            (["run"], "APP.dll"),
            (["run", "--jit=fast", self.subject], "fast"),
            (["run", "--no-such-option", self.subject], "--no-such-option"),
            (["serve", self.subject, "--listen", "unix:socket"], "--type"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(arguments, part)

    def test_missing_file(self):
        self.assert_refused(["run", self.folder / "absent.dll"], "absent.dll", "no such file")

    def test_folder_in_place_of_a_file(self):
        self.assert_refused(["run", self.folder], self.folder, "not a file")

    def test_truncated_file(self):
        image, cut = self.subject.read_bytes(), self.folder / "cut.dll"
        for length in [200, 600, len(image) // 2]:
            with self.subTest(length):
                cut.write_bytes(image[:length])
                self.assert_refused(["run", cut], "cut.dll", "truncated")

    def test_native_file(self):
        native = shutil.copy(self.tools.framework / "libSystem.Native.so", self.folder / "library.dll")
        self.assert_refused(["run", native], "library.dll", "native")

    def test_application_for_a_later_framework(self):
        self.write("subject.runtimeconfig.json", runtime_config("99.0.0"))
        self.assert_refused(["run", shutil.copy(self.subject, self.folder)], "99.0.0", "supported versions are 10.x")

    def test_installation_of_an_unsupported_framework(self):
        (self.folder / "shared/Microsoft.NETCore.App/8.0.1").mkdir(parents=True)
        self.assert_refused(["run", "--framework", self.folder, self.subject], "8.0.1", "supported versions are 10.x")

    def test_arguments_pass_through_untouched(self):
        awkward = ["--help", "--jit=quick", "-x", "--", "", "two words", "a=b", '"$HOME"', "é😀", "run", "serve"]
        self.assert_runs_as_under_dotnet(self.subject, *awkward)

    def test_unhandled_exception(self):
        want, got = self.assert_runs_as_under_dotnet(self.subject, "throw")
        self.assertEqual(got.stderr, want.stderr)

    def test_dumps_show_the_named_method_alone(self):
        for option in ["--dump-ir", "--dump-asm"]:
            for name in ["Samples.Subject::Triple", "Triple"]:
                with self.subTest(option=option, name=name):
                    outcome = self.tools.run_ours("run", option, name, self.subject, "x")
                    self.assertEqual((outcome.status, outcome.stdout), (3, "[x]\n"), outcome.stderr)
                    self.assertIn("Triple", outcome.stderr)
                    self.assertRegex(outcome.stderr, r"(?i)\bret")
                    self.assertNotIn("Main", outcome.stderr)

    def test_invalid_il(self):
        outcome = self.tools.run_ours("run", self.tools.compile(SOURCES / "invalid_main.il"))
        self.assertEqual(outcome.status, -signal.SIGABRT, outcome.stderr)
        self.assertIn("System.InvalidProgramException", outcome.stderr)

    def test_application_from_dotnet_build(self):
        self.write("nuget.config", "<configuration><packageSources><clear /></packageSources></configuration>")
        self.write("Words/Words.csproj", PROJECT.format(kind="Library", items=""))
        self.write("Words/Words.cs", 'public static class Words { public static string Greeting => "hello"; }')
        self.write("App/App.cs", "System.Console.WriteLine(Words.Greeting);")
        reference = '<ProjectReference Include="../Words/Words.csproj" />'
        project = self.write("App/App.csproj", PROJECT.format(kind="Exe", items=reference))

        built = self.tools.run_stock("build", project, "--disable-build-servers")
        self.assertEqual(built.status, 0, built.stdout)
        output = self.folder / "App/bin/Debug/net10.0"
        self.assertIn("Words.dll", (output / "App.deps.json").read_text())
        self.assert_runs_as_under_dotnet(output / "App.dll")


if __name__ == "__main__":
    unittest.main()
