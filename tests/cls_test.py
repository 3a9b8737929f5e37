#!/usr/bin/env python3
"""Tests `cilbridge cls`, and through it the inputs and writers that the checking commands share.

The first line of each file in cls-checker/cases lists what must be found: a rule (`11|12` allows either) and part of
a symbol. Each entry must match a finding, and each finding an entry.
"""

import json
import random
import re
import shutil
import struct
import unittest
import zipfile

from libraries import LibraryTest
from toolchain import ROOT, run

SOURCES = ROOT / "tests/cls-checker"
CASES = sorted((SOURCES / "cases").iterdir())
MARK = ".custom instance void [mscorlib]System.CLSCompliantAttribute::.ctor(bool) = (01 00 {:02} 00 00)"
KNOWN_IN_FRAMEWORK = {
    (20, "System.Text.Encodings.Web.TextEncoder.FindFirstCharacterToEncode"),
    (20, "System.Text.Encodings.Web.TextEncoder.TryEncodeUnicodeScalar"),
    (38, "System.Diagnostics.Tracing.EventSource.Write"),
}
PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework><RunAnalyzers>false</RunAnalyzers></PropertyGroup>
  <Import Project="$(Targets)" />
</Project>"""
QUIET_SDK = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false"}


def expectations(source):
    header = source.read_text(encoding="utf-8").splitlines()[0]
    entries = [entry.split() for entry in header.split("expect:")[1].split(";")]
    return [({int(rule) for rule in entry[0].split("|")}, entry[1]) for entry in entries if entry != ["none"]]


def pairs(report):
    return {(finding["rule"], finding["symbol"]) for finding in report["findings"]}


def library(name, body, mark=True):
    attribute = "" if mark is None else MARK.format(mark)
    return f".assembly extern mscorlib {{ .ver 4:0:0:0 }}\n.assembly {name} {{ {attribute} }}\n{body}"


class RulesTest(LibraryTest):
    def test_cases(self):
        rules_seen = set()
        for source in CASES:
            with self.subTest(source.name):
                expected = expectations(source)
                found = pairs(self.report("cls", self.tools.compile(source), status=int(bool(expected))))
                matches = [(e, f) for e in expected for f in found if f[0] in e[0] and e[1] in f[1]]
                self.assertEqual([e for e in expected if all(e is not m[0] for m in matches)], [], f"missed; {found}")
                self.assertEqual(found - {m[1] for m in matches}, set(), "false alarms")
                rules_seen |= {rule for rule, _ in found}
        self.assertEqual(set(range(1, 49)) - rules_seen, {1, 8, 25, 39, 47, 48})

    def test_framework_has_only_the_three_known_findings(self):
        for folder in self.tools.reference_pack, self.tools.framework:
            report = self.report("cls", folder, self.tools.sdk / "Newtonsoft.Json.dll", status=1)
            unmarked = "System.Reflection.Metadata.dll"
            report["findings"] = [f for f in report["findings"] if not f["file"].endswith(unmarked)]
            self.assertEqual(pairs(report), KNOWN_IN_FRAMEWORK)

    def test_fsharp_core_breaks_the_rules_that_its_compiler_ignores(self):
        report = self.report("cls", self.tools.sdk / "FSharp/FSharp.Core.dll", status=1)
        self.assertEqual({rule for rule, _ in pairs(report)}, {4, 11, 17, 24, 27, 34})

    def test_every_rule_is_explained_and_documented(self):
        demands = re.findall(r"^CLS rule (\d+): (.*)$", self.tools.run_ours("cls", "--explain", "all").stdout, re.M)
        self.assertEqual([int(number) for number, _ in demands], list(range(1, 49)))
        manual = (ROOT / "docs/cls.md").read_text()
        for number, demand in demands:
            self.assertTrue(f"| {number} | {demand} |" in manual, f"the row of rule {number}")
        self.assertIn("Visual Basic has no pointers", self.tools.run_ours("cls", "--explain", "CLS17").stdout)
        self.assert_refused(["cls", "--explain", "49"], "no rule '49'")

    def test_unmarked_library_is_checked_and_the_report_says_so(self):
        report = self.report("cls", self.tools.compile(SOURCES / "unmarked.cs"), status=1)
        self.assertEqual(pairs(report), {(4, "Shop.Order.ID"), (11, "Shop.Order.Weight")})
        self.assertIn("no CLSCompliant mark", report["notes"][0])

    def test_library_marked_false_is_checked_only_where_it_opts_in(self):
        field = ".field public uint32 X"
        body = f".class public A {{ {field} }} .class public B {{ {MARK.format(1)} {field} }}"
        report = self.report("cls", self.assemble("Raw", library("Raw", body, mark=False)), status=1)
        self.assertEqual(pairs(report), {(11, "B.X")})

    def test_missing_reference_is_reported_until_it_is_given(self):
        user = self.assemble("User", library("User", ".assembly extern Part {} .class public A extends [Part]P {}"))
        [finding] = self.report("cls", user, status=1)["findings"]
        self.assertEqual((finding["code"], finding["reference"]), ("unresolved", "Part"))
        self.assertIn("--reference", finding["fix"])

        elsewhere = self.folder / "elsewhere"
        elsewhere.mkdir()
        self.assemble("Part", library("Part", ".class public P {}"))
        self.report("cls", user, status=0)
        part = (self.folder / "Part.dll").rename(elsewhere / "Part.dll")
        self.report("cls", "--reference", part, user, status=0)
        self.assemble("Part", library("Part", ".class public P {}", mark=None))
        self.assertEqual(pairs(self.report("cls", user, status=1)), {(23, "A")})
        self.report("cls", user, "--reference", elsewhere, status=0)
        self.assert_refused(["cls", user, "--reference", "nowhere"], "--reference nowhere")

    def test_facade_that_forwards_against_the_installed_one(self):
        forwarder = ".assembly extern System {} .class extern forwarder System.Uri { .assembly extern System }"
        self.assemble("System.Private.Uri", library("System.Private.Uri", forwarder))
        user = library("User", ".assembly extern System {} .class public A extends [System]System.Uri {}")
        self.report("cls", self.assemble("User", user), status=0)

    def test_method_with_the_signature_of_a_field_is_an_error(self):
        body = ".class public A { .method public static void M(int16, int64, int16) { ret } }"
        assembly = self.assemble("Odd", library("Odd", body))
        assembly.write_bytes(assembly.read_bytes().replace(b"\x00\x03\x01\x06\x0a\x06", b"\x06\x03\x01\x06\x0a\x06"))
        self.assert_refused(["cls", assembly], "method")

    def test_circular_inheritance_is_an_error(self):
        self.assemble("Two", library("Two", ".assembly extern One {} .class public B extends [One]A {}"))
        one = self.assemble("One", library("One", ".assembly extern Two {} .class public A extends [Two]B {}"))
        self.assert_refused(["cls", one], "derives from itself")


class CommandTest(LibraryTest):
    def setUp(self):
        super().setUp()
        self.unmarked = self.tools.compile(SOURCES / "unmarked.cs")

    def source_of(self, path, symbol):
        report = self.report("cls", path, status=1)
        return next(f.get("source") for f in report["findings"] if f["symbol"] == symbol)

    def test_source_lines(self):
        source = self.source_of(self.unmarked, "Shop.Order.Weight")
        self.assertEqual(source, {"file": str(SOURCES / "unmarked.cs"), "line": 15, "column": 9})
        self.assertEqual(self.source_of(self.unmarked, "Shop.Order.ID")["line"], 10)
        self.assertEqual(self.source_of(self.tools.compile(SOURCES / "embedded.cs"), "Meter.Total")["line"], 3)
        text = self.tools.run_ours("cls", self.unmarked).stdout
        self.assertIn("unmarked.cs(15,9): warning CLS11: Shop.Order.Weight(out string): Its result uses uint", text)

    def test_pdb_of_another_build_gives_no_lines(self):
        copy = shutil.copy(self.unmarked, self.folder)
        shutil.copy(
            self.tools.compile(SOURCES / "cases/missed_by_csc.cs").with_suffix(".pdb"), self.folder / "unmarked.pdb"
        )
        self.assertIsNone(self.source_of(copy, "Shop.Order.Weight"))
        self.assertIn("another build", self.tools.run_ours("cls", copy).stderr)

    def test_sarif(self):
        log = json.loads(self.tools.run_ours("cls", "--format", "sarif", self.unmarked).stdout)
        [sarif_run] = log["runs"]
        self.assertEqual(log["version"], "2.1.0")
        self.assertEqual([rule["id"] for rule in sarif_run["tool"]["driver"]["rules"]], ["CLS4", "CLS11"])
        place = sarif_run["results"][1]["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], (SOURCES / "unmarked.cs").as_uri())
        self.assertEqual(place["region"]["startLine"], 15)
        mapped = self.tools.run_ours("cls", "--format", "sarif", self.tools.compile(SOURCES / "embedded.cs")).stdout
        self.assertIn('"uri": "tests/cls-checker/embedded.cs"', mapped)

    def test_names_stay_text(self):
        assembly = self.assemble("Odd", library("Odd", ".class public A { .field public int32 QQQQQQQQ }"))
        assembly.write_bytes(assembly.read_bytes().replace(b"QQQQQQQQ", b'\x1b[2J\n"\xff{'))
        text = self.tools.run_ours("cls", assembly).stdout
        self.assertIn('A.\\u001B[2J\\u000A"\ufffd{', text)
        self.assertEqual(pairs(self.report("cls", assembly, status=1)), {(4, 'A.\x1b[2J\n"\ufffd{')})

    def test_package(self):
        package = self.folder / "Shop.1.0.NUPKG"
        with zipfile.ZipFile(package, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(self.unmarked, "lib/net10.0/Shop.dll")
            archive.write(self.unmarked.with_suffix(".pdb"), "lib/net10.0/Shop.pdb")
            archive.writestr("runtimes/win-x64/native/fast.dll", native_copy_of(self.unmarked))
        report = self.report("cls", package, status=1)
        self.assertEqual(report["findings"][1]["file"], f"{package}/lib/net10.0/Shop.dll")
        self.assertEqual(report["findings"][1]["source"]["line"], 15)
        package.write_bytes(package.read_bytes()[:100])
        self.assert_refused(["cls", package], package, "cannot be read as a package")

    def test_folder_with_an_unreadable_file_and_a_native_one(self):
        (self.folder / "a_native.dll").write_bytes(native_copy_of(self.unmarked))
        (self.folder / "deeper").mkdir()
        (self.folder / "deeper/loop").symlink_to(self.folder)
        shutil.copy(self.unmarked, self.folder / "deeper/Shop.DLL")
        self.assertIn("a_native.dll: skipped", self.report("cls", self.folder, status=1)["notes"][0])
        (self.folder / "broken.dll").write_bytes(self.unmarked.read_bytes()[:700])
        report = self.report("cls", self.folder, status=2)
        self.assertEqual((len(report["findings"]), len(report["errors"])), (2, 1))
        self.assertIn("broken.dll: the file is truncated", report["errors"][0])

    def test_wrong_usage(self):
        self.assert_refused(["cls"], "needs a PATH")
        self.assert_refused(["cls", "absent.dll"], "absent.dll", "No such file")
        self.assert_refused(["cls", self.folder], "no .dll or .exe")
        self.assert_refused(["cls", "--format", "xml", self.unmarked], "'xml'")
        self.assert_refused(["cls", "--baseline", SOURCES / "unmarked.cs", self.unmarked], "is no baseline")

    def test_baseline_admits_only_new_findings(self):
        old = self.assemble("Old", library("Old", ".class public A { .field public uint32 X }"))
        baseline = self.folder / "baseline.json"
        text = self.tools.run_ours("cls", "--format", "json", old).stdout
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            baseline.write_text(text, encoding, newline="\r\n")
            self.report("cls", "--baseline", baseline, old, status=0)
        self.assemble("Old", library("Old", ".class public A { .field public uint32 W .field public uint32 X }"))
        self.assertEqual(pairs(self.report("cls", "--baseline", baseline, old, status=1)), {(11, "A.W")})

    def test_damaged_files_never_crash(self):
        generator = random.Random(1)
        original = self.tools.compile(SOURCES / "cases/none_lookalikes.cs")
        for number in range(300):
            for suffix in ".dll", ".pdb":
                data = bytearray(original.with_suffix(suffix).read_bytes())
                for _ in range(4):
                    data[generator.randrange(len(data))] = generator.randrange(256)
                (self.folder / f"{number}{suffix}").write_bytes(data)
        report = self.report("cls", self.folder, status=2)
        self.assertGreater(report["assemblies"], 100)
        self.assertEqual(self.tools.run_ours("inspect", self.folder, "--il", "--types", "--tables").status, 2)
        self.report("inspect", self.folder, "--manifest", "--types", status=2)

    def test_msbuild_runs_the_check_after_a_build(self):
        project = self.folder / "it's a $(shop) `x`"
        project.mkdir()
        shutil.copy(SOURCES / "unmarked.cs", project)
        shutil.copy(ROOT / "demos/checking/nuget.config", project)
        (project / "unmarked.csproj").write_text(PROJECT)
        command = [self.tools.dotnet, "build", "--disable-build-servers", f"-p:Cilbridge={self.tools.cilbridge}"]
        outcome = run([*command, f"-p:Targets={ROOT}/cls-checker/cls.targets"], QUIET_SDK, folder=project)
        self.assertEqual(outcome.status, 1, outcome.stdout)
        self.assertIn(f"{project}/unmarked.cs(14,5): warning CLS11: Shop.Order.Weight", outcome.stdout)
        self.assertIn("no CLSCompliant mark", outcome.stdout)
        self.assertIn("error : unmarked.dll failed the CLS check", outcome.stdout)

    def test_run_does_not_load_the_libraries_of_the_tools(self):
        self.assertNotRegex(run(["readelf", "-d", self.tools.cilbridge]).stdout, "libzip|libicu|libdw")
        self.assertIn("cls", self.tools.run_ours("--help").stdout)


def native_copy_of(assembly):
    """The same PE32 file with no CLI header."""
    data = bytearray(assembly.read_bytes())
    cli_directory = struct.unpack_from("<I", data, 0x3C)[0] + 24 + 208
    data[cli_directory : cli_directory + 8] = bytes(8)
    return bytes(data)


if __name__ == "__main__":
    unittest.main()
