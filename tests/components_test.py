#!/usr/bin/env python3
"""Tests resolution, `cilbridge deps` and Component.Load on folders as users deploy them.

CILBRIDGE_BUILD names the build folder, by default build/.
"""

import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from toolchain import ROOT, Toolchain

SOURCES = ROOT / "tests/components"
REDIRECT = """<configuration><runtime><assemblyBinding xmlns="urn:schemas-microsoft-com:asm.v1">
  <probing privatePath="old;Private\\New"/>
  <dependentAssembly>
    <assemblyIdentity name="Library"/><bindingRedirect oldVersion="0.0.0.0-1.9.0.0" newVersion="2.0.0.0"/>
  </dependentAssembly>
</assemblyBinding></runtime></configuration>"""


class DeployedFolderTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.tools = cls.enterClassContext(Toolchain(Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build"))))
        cls.built = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run(["sn", "-q", "-k", "key.snk"], cwd=cls.built, check=True, stdout=subprocess.DEVNULL)
        signed = f"-keyfile:{cls.built}/key.snk"
        cls.contract = cls.library_from("contract", "Contract.dll")
        cls.library = {n: cls.library_from("library", f"{n}/Library.dll", f"-d:V{n}", signed) for n in (1, 2, 3)}
        cls.unsigned = cls.library_from("library", "unsigned/Library.dll", "-d:V2")
        cls.plugin = {
            n: cls.library_from("plugin", f"{n}/Plugin.dll", f"-r:{cls.contract}", f"-r:{cls.library[n]}")
            for n in (1, 2)
        }
        references = [f"-r:{file}" for file in (cls.library[1], cls.plugin[2], cls.contract)]
        cls.application = cls.build("application", "application/App.dll", *references, "-nowarn:1705")
        cls.host = cls.build("host", "host.dll", f"-r:{cls.contract}")

    @classmethod
    def build(cls, source, output, *options):
        return cls.tools.compile_to(SOURCES / f"{source}.cs", cls.built / output, *options)

    @classmethod
    def library_from(cls, source, output, *options):
        return cls.build(source, output, "-target:library", *options)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def deploy(self, folder, *files):
        """Returns the copy of the first file."""
        (self.folder / folder).mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copy(file, self.folder / folder)
        return self.folder / folder / files[0].name

    def component(self, version):
        return self.deploy(f"v{version}", self.plugin[version], self.library[version], self.contract)

    def add_native_library(self, folder):
        (self.folder / folder).mkdir(parents=True, exist_ok=True)
        source = self.folder / "answer.c"
        source.write_text("int answer(void) { return 42; }")
        subprocess.run(["gcc", "-shared", "-o", self.folder / folder / "libanswer.so", source], check=True)

    def lines(self, *arguments):
        outcome = self.tools.run_ours("run", *arguments)
        self.assertEqual(outcome.status, 0, outcome.stderr)
        self.stderr = outcome.stderr
        return outcome.stdout.splitlines()

    def findings(self, *arguments):
        outcome = self.tools.run_ours("deps", "--format", "json", *arguments)
        findings = json.loads(outcome.stdout)["findings"]
        self.assertEqual(outcome.status, int(any(finding["severity"] == "error" for finding in findings)))
        return {finding["kind"]: finding["message"] for finding in findings}

    def assert_holds(self, text, *parts):
        for part in parts:
            self.assertIn(str(part), text)

    # Resolution.

    def test_a_redirect_chooses_among_private_folders(self):
        application = self.deploy(".", self.application)
        self.deploy("old", self.library[1])
        self.deploy("private/new", self.library[2])
        (self.folder / "App.dll.config").write_text(REDIRECT, encoding="utf-8-sig", newline="\r\n")
        self.assertEqual(self.lines(application), ["Library 2"])

    def test_an_application_gets_the_one_version_that_suits_all_its_references(self):
        application = self.deploy(".", self.application, self.plugin[2], self.contract)
        for version, file in self.library.items():
            self.deploy(f"packages/library/{version}.0.0/lib/net8.0", file)
        self.assertEqual(self.lines(application, "both"), ["Library 2", "Library 2"])

    def test_a_failed_bind_is_explained(self):
        application = self.deploy(".", self.application)
        self.deploy("old", self.library[1])
        self.deploy("Private/New", self.unsigned)
        (self.folder / "App.dll.config").write_text(REDIRECT)
        self.assert_holds(
            self.tools.run_ours("run", application).stderr,
            "needed by App and redirected to version 2.0.0.0",
            f"{self.folder}/Library.dll: no such file",
            "old/Library.dll: it is version 1.0.0.0, older than 2.0.0.0",
            "New/Library.dll: its public key token is null, not",
        )

    def test_an_assembly_of_several_files(self):
        for name in ("linked", "inside"):
            (self.built / f"{name}.txt").write_text(f"text {name}")
        part = self.build("part", "Part.netmodule", "-target:module", f"-resource:{self.built}/inside.txt")
        whole = self.build("whole", "Whole.dll", f"-addmodule:{part}", f"-linkresource:{self.built}/linked.txt")
        whole = self.deploy(".", whole, part, self.built / "linked.txt")
        want = [
            "from the module Part.netmodule True",
            "True True",
            "Part Nested",
            "2 True",
            "text linked",
            "text inside",
        ]
        self.assertEqual(self.lines(whole), want)

        self.assertEqual(self.findings("--hashes", whole), {})
        (self.folder / "linked.txt").write_text("changed")
        self.assertEqual(self.findings(whole), {})
        self.assertIn("linked.txt does not have the hash", self.findings("--hashes", whole)["hash"])
        (self.folder / "Part.netmodule").unlink()
        self.assertIn("Part.netmodule", self.findings(whole)["missing-file"])
        self.assert_holds(self.tools.run_ours("run", whole).stderr, "FileNotFoundException", "Part.netmodule")

    # cilbridge deps.

    def test_deps_shows_the_tree(self):
        application = self.deploy(".", self.application, self.plugin[2], self.library[2], self.contract)
        self.add_native_library(".")
        outcome = self.tools.run_ours("deps", application)
        self.assertEqual(outcome.status, 0, outcome.stdout + outcome.stderr)
        self.assert_holds(
            outcome.stdout,
            "\n  Library 1.0.0.0 -> 2.0.0.0  Library.dll\n",
            "\n    Library 2.0.0.0  (see above)\n",
            "\n    native answer  libanswer.so\n",
            "warning conflict: version 2.0.0.0 serves references to 1.0.0.0 from App and 2.0.0.0 from Plugin",
        )

    def test_deps_finds_what_is_missing(self):
        (self.folder / "libanswer.so").write_text("/* a linker script */")
        findings = self.findings(self.deploy(".", self.plugin[1], self.library[3]))
        self.assertEqual(set(findings), {"missing-assembly", "missing-member", "missing-native-library"})
        self.assertIn("Contract, Version=0.0.0.0", findings["missing-assembly"])
        self.assertIn("Library`1.Describe(", findings["missing-member"])
        self.assertIn("answer", findings["missing-native-library"])

    def test_deps_finds_a_damaged_signature(self):
        library = self.deploy(".", self.unsigned)
        compilation_relaxations = bytes([4, 0x20, 1, 1, 8])  # the blob of `instance void (int32)`
        library.write_bytes(library.read_bytes().replace(compilation_relaxations, bytes([4, 0x20, 1, 1, 0x7F])))
        self.assertIn("0x7F in a signature is not an element type", self.findings(library)["bad-file"])

    def test_deps_quotes_names_for_graphviz(self):
        outcome = self.tools.run_ours("deps", "--format", "dot", self.deploy('a"\n', self.plugin[1], self.library[2]))
        folder = f'{self.folder}/a\\"\\\\u000A'
        self.assert_holds(outcome.stdout, f'"{folder}/Plugin.dll" -> "{folder}/Library.dll" [color=orange')

    def test_deps_checks_strong_names(self):
        library = self.deploy(".", self.library[1])
        self.assertIn("strong name: validly signed", self.tools.run_ours("deps", "--strong-names", library).stdout)
        text = "Library ".encode("utf-16-le")
        library.write_bytes(library.read_bytes().replace(text, text.upper()))
        self.assertEqual(self.findings(library), {})
        self.assertIn("does not match", self.findings("--strong-names", library)["strong-name"])
        plugin = self.deploy("impostor", self.plugin[2], self.unsigned)
        self.assertIn("its public key token is null", self.findings(plugin)["conflict"])

    # Components.

    def test_two_versions_of_a_dependency_behind_one_contract(self):
        without_contract = self.deploy("bare", self.plugin[2], self.library[2])
        for isolation, place in [("Context", "here"), ("Process", "elsewhere")]:
            with self.subTest(isolation):
                got = self.lines(self.host, "use", isolation, self.component(1), without_contract)
                want = [["FormatException", f"first uses Library {n}, 1 2, 42, {place}"] for n in (1, 2)]
                self.assertEqual(got, want[0] + want[1], self.stderr)

    def test_components_take_their_own_versions_from_one_package_folder(self):
        for version, file in self.library.items():
            self.deploy(f"packages/Library.{version}.0.0/lib/netstandard2.0", file)
        plugins = [self.deploy(f"v{n}", self.plugin[n]) for n in (1, 2)]
        for plugin in plugins:
            config = {"runtimeOptions": {"additionalProbingPaths": ["../packages"]}}
            plugin.with_suffix(".runtimeconfig.json").write_text(json.dumps(config))
        got = self.lines(self.host, "use", "Context", *plugins)
        self.assertEqual([line.split(",")[0] for line in got[1::2]], ["first uses Library 1", "first uses Library 2"])

    def test_a_component_finds_the_native_library_that_its_manifest_lists(self):
        plugin = self.component(1)
        self.add_native_library("v1/runtimes/linux-x64/native")
        assets = {"runtimes/linux-x64/native/libanswer.so": {"rid": "linux-x64", "assetType": "native"}}
        manifest = {"runtimeTarget": "t", "targets": {"t": {"Answer/1.0.0": {"runtimeTargets": assets}}}}
        plugin.with_suffix(".deps.json").write_text(json.dumps(manifest))
        self.assertEqual(self.lines(self.host, "native", "Context", plugin), ["42"], self.stderr)

    def test_a_bad_component_is_explained(self):
        impostor = self.deploy("impostor", self.plugin[2], self.unsigned)
        misconfigured = self.component(1)
        Path(f"{misconfigured}.config").write_text("<configuration>\n<oops>")
        text = self.deploy("text", SOURCES / "plugin.cs")
        for isolation in ("Context", "Process"):
            with self.subTest(isolation):
                got = self.lines(self.host, "use", isolation, impostor, misconfigured, text)
                self.assertEqual(got, ["FileNotFoundException", "FileLoadException", "BadImageFormatException"])
                self.assert_holds(self.stderr, "needed by Plugin", "public key token is null", "dll.config: line 2")

    def test_a_crashing_or_spinning_component_is_contained(self):
        lost = ["RemoteConnectionException", "RemoteConnectionException", "False"]
        want = [*lost, *lost, *lost, "TimeoutException", "1", "False", "TimeoutException"]
        self.assertEqual(self.lines(self.host, "faults", "Process", self.component(1)), want, self.stderr)
        self.assertIn("has ended with status 7", self.stderr)

    def test_children_never_outlive_the_host(self):
        command = [self.tools.cilbridge, "run", self.host, "linger", "Process", self.component(1)]
        temporary = self.folder / "tmp"
        temporary.mkdir()
        environment = os.environ | {"TMPDIR": str(temporary), "XDG_CACHE_HOME": str(self.tools.build / "cache")}
        environment["DOTNET_ROOT"] = str(self.tools.root_without_coreclr)
        for is_killed in (False, True):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            with self.subTest(killed=is_killed), subprocess.Popen(command, env=environment, **pipes) as host:
                child, grandchild = (os.pidfd_open(int(number)) for number in host.stdout.readline().split())
                self.addCleanup(os.close, child)
                self.addCleanup(os.close, grandchild)
                if is_killed:
                    signal.pidfd_send_signal(child, signal.SIGSTOP)  # so that it cannot end by its own doing
                    host.kill()
                host.stdin.close()
                for process in (child, grandchild):
                    self.assertEqual(select.select([process], [], [], 30)[0], [process])
                self.assertEqual(list(temporary.glob("cilbridge-*")), [])

    def test_nothing_grows_over_many_loads_and_unloads(self):
        for isolation, cycles in [("Context", 1000), ("Process", 15)]:
            with self.subTest(isolation):
                lines = self.lines(self.host, str(cycles), isolation, self.component(1))
                early, late = ([int(number) for number in line.split()] for line in lines)
                allowances = {"KiB": 3072, "mappings": 24, "threads": 4, "descriptors": 4}
                for (what, allowance), before, after in zip(allowances.items(), early, late, strict=True):
                    self.assertLessEqual(after - before, allowance, f"{what}: {lines}")


if __name__ == "__main__":
    unittest.main()
