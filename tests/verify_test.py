#!/usr/bin/env python3
"""Tests `cilbridge verify` and `cilbridge run --verify`. CILBRIDGE_BUILD names the build folder, by default build/.

Everything in runtime/verifier/safe/ must verify. In runtime/verifier/refused/, the line of each faulty instruction
(in C#, of each faulty method) ends with `// expect VERDICT: PART OF THE MESSAGE`, and all other methods must verify.
"""

import random
import re
import unittest

from libraries import LibraryTest
from toolchain import ROOT, Toolchain

SOURCES = ROOT / "tests/runtime/verifier"
EXPECTATION = re.compile(r"// expect (\w+): (.*)")
OPERAND_SIZES = {
    "None": 0,
    "Int8": 1,
    "UInt8": 1,
    "ShortVariable": 1,
    "ShortBranch": 1,
    "Variable": 2,
    "Int64": 8,
    "Float64": 8,
}
USUAL_OPERAND_SIZE = 4


def instruction_sizes():
    rows = re.findall(r'\(\w+, (0x\w+), "(.+)", (\w+)\)', (ROOT / "metadata/opcodes.def").read_text())
    return {name: len(code[2:]) // 2 + OPERAND_SIZES.get(operand, USUAL_OPERAND_SIZE) for code, name, operand in rows}


def expected_in_il(source):
    """Yields (method, offset, verdict, text). The source has an instruction to a line."""
    sizes = instruction_sizes()
    for line in source.read_text().splitlines():
        word = next(iter(line.split()), "")
        if word == ".class":
            owner = re.search(r"(\w+) (extends|\{)", line)[1]
        elif word == ".method":
            method, offset = re.search(r" ([\w.]+)(<.*?>)?\(", line)[1], 0
        if expected := EXPECTATION.search(line):
            yield f"{owner}::{method}", offset, *expected.groups()
        if word in sizes:
            offset += sizes[word]


def expected_in_csharp(source):
    for line in source.read_text().splitlines():
        if declared := re.search(r"(?:class|struct) (\w+) \{", line):
            owner = declared[1]
        if expected := EXPECTATION.search(line):
            method = re.search(r"(\w+)(<\w+>)?\(", line)[1]
            yield f"{owner}::{method}", None, *expected.groups()


class UnoptimizedToolchain(Toolchain):
    def __init__(self, build):
        super().__init__(build)
        self.cache /= "unoptimized"

    def compiler_command(self, source, assembly):
        return [re.sub(r"^(--?optimize)\+$", r"\1-", str(word)) for word in super().compiler_command(source, assembly)]


class VerifyTest(LibraryTest):
    toolchain = Toolchain
    maxDiff = None

    def findings_in(self, *paths, status=1):
        findings = self.report("verify", *paths, status=status)["findings"]
        return [(each["method"], each["offset"], each["verdict"], each["message"]) for each in findings]

    def assert_finds(self, assembly, expected):
        expected, found = list(expected), self.findings_in(assembly)
        self.assertTrue(expected, "the file expects nothing")
        for method, offset, verdict, text in expected:
            matching = [
                f for f in found if f[0] == method and offset in (None, f[1]) and f[2] == verdict and text in f[3]
            ]
            with self.subTest(method=method, offset=offset, verdict=verdict, text=text):
                self.assertTrue(matching, [each for each in found if each[0] == method])
                found.remove(matching[0])
        self.assertEqual(found, [])

    def test_safe_code_verifies_and_runs(self):
        for source in sorted((SOURCES / "safe").iterdir()):
            with self.subTest(source=source.name):
                assembly = self.tools.compile(source)
                self.assertEqual(self.findings_in(assembly, status=0), [])
                got = self.tools.run_ours("run", "--verify", assembly)
                self.assertEqual((got.status, got.stdout), (0, self.tools.stock_outcome(assembly).stdout), got.stderr)

    def test_safe_code_verifies_unoptimized(self):
        with UnoptimizedToolchain(self.tools.build) as tools:
            assemblies = [tools.compile(source) for source in (SOURCES / "safe").iterdir()]
        self.assertEqual(self.findings_in(*assemblies, status=0), [])

    def test_the_sdks_safe_libraries_verify(self):
        names = "FSharp/FSharp.Core.dll", "Roslyn/bincore/Microsoft.CodeAnalysis.VisualBasic.dll", "Newtonsoft.Json.dll"
        self.assertEqual(self.findings_in(*(self.tools.sdk / name for name in names), status=0), [])

    def test_reference_assembly_is_skipped_with_a_note(self):
        report = self.report("verify", self.tools.reference_pack / "System.Runtime.dll", status=0)
        self.assertIn("reference assembly", report["notes"][0])

    def test_missing_reference_is_unresolved_until_it_is_given(self):
        make = ".method public static object Make() { newobj instance void [Part]P::.ctor() ret }"
        user = self.assemble("User", f".assembly extern Part {{}} .assembly User {{}} .class public A {{ {make} }}")
        self.assertEqual([each[:3] for each in self.findings_in(user)], [("A::Make", 0, "unresolved")])
        constructor = ".method public specialname rtspecialname instance void .ctor() { ldnull throw }"
        part = self.assemble("Part", f".assembly Part {{}} .class public P {{ {constructor} }}")
        (self.folder / "elsewhere").mkdir()
        self.report("verify", user, "--reference", part.rename(self.folder / "elsewhere/Part.dll"), status=0)

    def test_faulty_il_is_reported_at_its_instruction(self):
        for source in sorted(SOURCES.glob("refused/*.il")):
            with self.subTest(source=source.name):
                self.assert_finds(self.assemble(source.stem, source.read_text()), expected_in_il(source))

    def test_unsafe_csharp_is_unverifiable(self):
        source = SOURCES / "refused/unsafe_code.cs"
        self.assert_finds(self.tools.compile(source), expected_in_csharp(source))

    def test_the_core_library_has_no_invalid_or_unresolved_method(self):
        findings = self.findings_in(self.tools.framework / "System.Private.CoreLib.dll")
        self.assertEqual([each for each in findings if each[2] != "unverifiable"], [])

    def test_run_refuses_a_method_when_it_is_called(self):
        source = SOURCES / "enforced.cs"
        assembly, lines = self.tools.compile(source), re.findall(r"// expect: (.*)", source.read_text())
        for setting in ("quick", "optimized"):
            with self.subTest(setting=setting):
                outcome = self.tools.run_ours("run", "--verify", f"--jit={setting}", assembly)
                self.assertEqual(outcome.stdout.splitlines(), lines, outcome.stderr)
        self.assertEqual(self.tools.run_ours("run", assembly).stdout.count(": ran\n"), len(lines))

    def test_damaged_files_are_reported_without_a_crash(self):
        original, generator = self.tools.compile(SOURCES / "safe/modern.cs").read_bytes(), random.Random(335)
        for i in range(150):
            damaged = bytearray(original)
            for _ in range(1 + i // 5):
                damaged[generator.randrange(len(damaged))] = generator.randrange(256)
            (self.folder / f"{i}.dll").write_bytes(damaged)
        verdicts = {each[2] for each in self.findings_in(self.folder, status=2)}
        self.assertEqual(verdicts, {"invalid", "unverifiable", "unresolved"})


if __name__ == "__main__":
    unittest.main()
