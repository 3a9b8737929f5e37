#!/usr/bin/env python3
"""Native interop where it depends on the files around a program, or ends the process; and `cilbridge pinvoke`."""

import json
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from toolchain import ROOT, Toolchain

SUBJECTS = Path(__file__).resolve().parent / "subjects"
ELF_MACHINE_OFFSET = 18
ELF_AARCH64 = 183


def setUpModule():
    global tools
    tools = unittest.enterModuleContext(Toolchain(Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build"))))


class SubjectTest(unittest.TestCase):
    """Each test has its own copy of the program that `subject` names."""

    def setUp(self):
        compiled = tools.compile(SUBJECTS / f"{self.subject}.cs", native_options=["-g"])
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        shutil.copytree(compiled.parent, self.folder, dirs_exist_ok=True)
        self.program = self.folder / compiled.name

    def library(self, name, source="int version(void) { return 1; }", *options):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        command = ["gcc", "-shared", "-fPIC", "-o", path, "-x", "c", "-", "-x", "none", *options]
        subprocess.run(command, input=source, text=True, check=True)
        return path

    def run_subject(self, *arguments):
        return tools.run_ours("run", self.program, *arguments)

    def assert_in_order(self, text, *parts):
        self.assertRegex(text, "(?s)" + ".*".join(re.escape(str(part)) for part in parts))


class BindingTest(SubjectTest):
    subject = "binding"

    def first_line(self, *arguments):
        outcome = self.run_subject(*arguments)
        self.assertEqual(outcome.status, 0, outcome.stderr)
        return outcome.stdout.splitlines()[0]

    def configure(self, text, encoding="utf-8"):
        Path(f"{self.program}.config").write_text(text, encoding=encoding)

    def test_looser_names_bind_imports_only(self):
        self.library("libver.so.1.4")
        (self.folder / "libver.so.1").symlink_to("libver.so.1.4")
        (self.folder / "libver.so").write_text("/* GNU ld script */ GROUP ( libver.so.1 )")
        self.assertEqual(self.first_line("version"), "1")
        self.assertEqual(self.first_line("windows"), "1")
        self.assertEqual(self.first_line("TryLoad"), "False")
        self.assertIn("DllNotFoundException", self.first_line("seventh"))

    def test_looser_names_find_system_libraries(self):
        self.assertEqual(self.first_line("System"), "0 5 True")

    def test_a_resolver_comes_before_looser_names(self):
        self.library("libver.so.1")
        self.library("other.so", "int version(void) { return 9; }")
        self.assertEqual(self.first_line("Resolved"), "9")

    def test_competing_versions_are_both_named(self):
        paths = [self.library("libver.so.1"), self.library("libver.so.2")]
        self.assert_in_order(self.first_line("version"), "DllNotFoundException", *paths)

    def test_the_current_directory_is_not_searched(self):
        self.library("elsewhere/libver.so")
        self.library("elsewhere/libver.so.1")
        self.assertIn("no such file", self.first_line("version", self.folder / "elsewhere"))

    def test_a_missing_dependency_is_named(self):
        needed = self.library("libneeded.so", "", "-Wl,-soname,libneeded.so")
        path = self.library("libver.so", "int version(void) { return 1; }", "-Wl,--no-as-needed", needed)
        self.library("libver.so.1")
        needed.unlink()
        self.assert_in_order(self.first_line("version"), path, "needs libneeded.so")
        self.assert_in_order(tools.run_ours("pinvoke", self.program).stdout, path, "needs libneeded.so")

    def test_another_architecture_is_named(self):
        path = self.library("libver.so")
        content = bytearray(path.read_bytes())
        struct.pack_into("<H", content, ELF_MACHINE_OFFSET, ELF_AARCH64)
        path.write_bytes(content)
        self.assert_in_order(self.first_line("version"), path, "another architecture")

    def test_near_symbols_are_suggested(self):
        self.library("libver.so", "int version(void) { return 1; } int _ZN6shapes4areaEd(double r) { return 3; }")
        self.assert_in_order(self.first_line("verison"), "EntryPointNotFoundException", "Did you mean 'version'")
        self.assert_in_order(self.first_line("area"), "'_ZN6shapes4areaEd'", "shapes::area(double)")

    def test_dllmap_renames_libraries_and_symbols(self):
        self.library("libreal.so.3", "int version(void) { return 3; } int surface(void) { return 12; }")
        self.library("libmore.so", "int version(void) { return 4; }")
        text = """<configuration>\r
          <dllmap dll="ver" target="libreal.so.3" os="linux,freebsd"><dllentry name="area" target="surface"/></dllmap>
          <dllmap dll="ver"><dllentry dll="more" name="verison" target="version"/></dllmap>
          <dllmap dll="ver" target="ver.dylib" os="!linux"/>
          <dllmap dll="ver" target="narrow" wordsize="32"/>
          <!-- <dllmap dll="ver" target="commented"/> -->
          <dllmap dll="i:ver.dll" target="more"/>
        </configuration>"""
        for encoding in ["utf-8-sig", "utf-16"]:
            self.configure(text, encoding)
            names = ["version", "area", "verison", "windows"]
            self.assertEqual([self.first_line(name) for name in names], ["3", "12", "4", "4"])

    def test_a_malformed_dllmap_is_named(self):
        self.configure("<configuration>\n<dllmap dll=ver/>")
        self.assert_in_order(self.first_line("version"), "DllNotFoundException", "binding.dll.config", "line 2")

    def test_a_package_asset_is_chosen_by_runtime_identifier(self):
        assets = {}
        for number, identifier in enumerate(["linux-arm64", "linux-x64", "linux"]):
            asset = f"runtimes/{identifier}/native/libver.so"
            self.library(asset, f"int version(void) {{ return {number}; }}")
            assets[asset] = {"rid": identifier, "assetType": "native"}
        target = ".NETCoreApp,Version=v10.0"
        contents = {"binding/1.0.0": {"runtime": {"binding.dll": {}}}, "Ver/1.0.0": {"runtimeTargets": assets}}
        libraries = {name: {"type": "package", "serviceable": False, "sha512": ""} for name in contents}
        manifest = {"runtimeTarget": {"name": target}, "targets": {target: contents}, "libraries": libraries}
        self.program.with_suffix(".deps.json").write_text(json.dumps(manifest))
        self.assertEqual(tools.run_stock(self.program, "version").stdout, "1\n")
        self.assertEqual(self.first_line("version"), "1")


class ProcessTest(SubjectTest):
    subject = "process"

    def assert_crash(self, case, number, *parts):
        outcome = self.run_subject(case)
        self.assertEqual(outcome.status, -number, outcome.stderr)
        self.assert_in_order(outcome.stderr, number.name, *parts)

    def test_a_crash_prints_the_signal_and_both_kinds_of_frames(self):
        native = ["store_through", "libprocess.so+0x", "crash_on_null"]
        self.assert_crash("null", signal.SIGSEGV, *native, "Program::Crashing", "Program::call", "Program::Main")
        self.assert_crash("abort", signal.SIGABRT, "in abort", "Program::crash_on_abort", "Program::Main")
        self.assert_crash("division", signal.SIGFPE, "in crash_on_division", "Program::Main")
        self.assert_crash("null function", signal.SIGSEGV, "in no library", "Program::call", "Program::Main")
        self.assert_crash("thread", signal.SIGSEGV, *native)
        self.assert_crash("thread abort", signal.SIGABRT, "in abort", "libprocess.so+0x")

    def test_memory_stays_flat_over_a_million_lambdas(self):
        outcome = self.run_subject("lambdas", "1000000")
        halfway, end = map(int, outcome.stdout.split())
        self.assertLess(end - halfway, 4096, "KiB")
        self.assertEqual(outcome.status, -signal.SIGABRT)
        self.assert_in_order(outcome.stderr, "<Adding>", "after it was collected", "Program::MakeLambdas")

    def test_no_mapping_is_writable_and_executable(self):
        mappings = self.run_subject("maps").stdout
        self.assert_in_order(mappings, "r-xs", "cilbridge-thunks")
        self.assertNotRegex(mappings, r"(?m)^\S+ .wx")


class CheckerTest(SubjectTest):
    subject = "declarations"

    def check(self, path):
        outcome = tools.run_ours("pinvoke", "--format", "json", path)
        findings = json.loads(outcome.stdout)["findings"]
        self.assertEqual(outcome.status, 1 if findings else 0, outcome.stderr)
        return findings

    def assert_findings(self, path, kinds=None):
        wanted = re.findall(r"(\w+)\([^()]*\);  // ([\w-]+): (.*)", (SUBJECTS / "declarations.cs").read_text())
        wanted = {f"Wrong::{name}": (kind, words) for name, kind, words in wanted if not kinds or kind in kinds}
        findings = self.check(path)
        self.assertCountEqual(
            [(each["method"], each["kind"]) for each in findings], [(name, kind) for name, (kind, _) in wanted.items()]
        )
        for finding in findings:
            self.assertIn(wanted[finding["method"]][1], finding["message"])

    def test_each_wrong_declaration_is_found_and_no_right_one(self):
        self.assert_findings(self.program)

    def test_a_separate_debug_file_is_read(self):
        for options in [
            ["--only-keep-debug", "libdeclarations.so", "types.debug"],
            ["-g", "--add-gnu-debuglink=types.debug", "libdeclarations.so"],
        ]:
            subprocess.run(["objcopy", *options], cwd=self.folder, check=True)
        self.assert_findings(self.program)

    def test_without_types_only_names_are_checked(self):
        for level in ["-g0", "-g1"]:
            self.library("libdeclarations.so", (SUBJECTS / "declarations.c").read_text(), level)
            self.assert_findings(self.program, {"missing-library", "missing-symbol", "cannot-marshal"})

    def test_a_library_that_is_cut_short_is_a_finding(self):
        library = self.folder / "libdeclarations.so"
        library.write_bytes(library.read_bytes()[:200])
        self.assertIn("broken-library", {finding["kind"] for finding in self.check(self.program)})

    def test_a_package_is_checked_against_its_own_native_assets(self):
        library = self.folder / "libdeclarations.so"
        files = {f"lib/net10.0/{self.program.name}": self.program, f"runtimes/linux-x64/native/{library.name}": library}
        packages = {"/": self.folder / "Unix.nupkg", "\\": self.folder / "Windows.nupkg"}
        for separator, path in packages.items():
            with zipfile.ZipFile(path, "w") as package:
                for name, file in files.items():
                    package.write(file, name.replace("/", separator))
        library.unlink()
        for path in packages.values():
            self.assert_findings(path)

    def test_the_framework_has_no_findings(self):
        self.assertEqual(self.check(tools.framework), [])


if __name__ == "__main__":
    unittest.main()
