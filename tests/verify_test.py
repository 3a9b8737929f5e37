#!/usr/bin/env python3
"""Tests `cilbridge verify` and `cilbridge run --verify`. CILBRIDGE_BUILD names the build folder, by default build/.

Everything in runtime/verifier/safe/ must verify. In runtime/verifier/refused/, the line of each faulty instruction
(in C#, of each faulty method) ends with `// expect VERDICT: PART OF THE MESSAGE`, and all other methods must verify.
"""

import json
import os
import random
import re
import tempfile
import unittest
from pathlib import Path

from toolchain import ROOT, Toolchain, run

SOURCES = ROOT / "tests/runtime/verifier"
EXPECTATION = re.compile(r"// expect (\w+): (.*)")
OPERAND_SIZES = {"None": 0, "Int8": 1, "UInt8": 1, "ShortVariable": 1, "ShortBranch": 1, "Variable": 2, "Int64": 8, "Float64": 8}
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
            method, offset = re.search(r" ([\w.]+)(<[\w, ]*>)?\(", line)[1], 0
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


class VerifyTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.tools = cls.enterClassContext(Toolchain(Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build"))))

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def findings_in(self, *paths):
        outcome = self.tools.run_ours("verify", "--format", "json", *paths)
        self.assertIn(outcome.status, (0, 1), outcome.stderr)
        findings = json.loads(outcome.stdout)["findings"]
        self.assertEqual(outcome.status, 1 if findings else 0)
        return [(each["method"], each["offset"], each["verdict"], each["message"]) for each in findings]

    def assemble(self, source):
        library = self.folder / f"{source.stem}.dll"
        outcome = run(["ilasm", "-quiet", "-dll", f"-output:{library}", source])
        self.assertEqual(outcome.status, 0, outcome.stdout + outcome.stderr)
        return library

    def assert_finds(self, assembly, expected):
        expected, found = list(expected), self.findings_in(assembly)
        self.assertTrue(expected, "the file expects nothing")
        for method, offset, verdict, text in expected:
            matching = [f for f in found if f[0] == method and offset in (None, f[1]) and f[2] == verdict and text in f[3]]
            with self.subTest(method=method, offset=offset, verdict=verdict, text=text):
                self.assertTrue(matching, [each for each in found if each[0] == method])
                found.remove(matching[0])
        self.assertEqual(found, [])

    def test_safe_code_verifies_and_runs(self):
        for source in sorted((SOURCES / "safe").iterdir()):
            with self.subTest(source=source.name):
                assembly = self.tools.compile(source)
                self.assertEqual(self.findings_in(assembly), [])
                got = self.tools.run_ours("run", "--verify", assembly)
                self.assertEqual((got.status, got.stdout), (0, self.tools.stock_outcome(assembly).stdout), got.stderr)

    def test_safe_code_verifies_unoptimized(self):
        for source in sorted((SOURCES / "safe").iterdir()):
            with self.subTest(source=source.name):
                self.assertEqual(self.findings_in(self.tools.compile(source, optimize=False)), [])

    def test_faulty_il_is_reported_at_its_instruction(self):
        for source in sorted(SOURCES.glob("refused/*.il")):
            with self.subTest(source=source.name):
                self.assert_finds(self.assemble(source), expected_in_il(source))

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
        outcome = self.tools.run_ours("verify", "--format", "json", self.folder)
        self.assertIn(outcome.status, (1, 2), outcome.stderr)
        verdicts = {each["verdict"] for each in json.loads(outcome.stdout)["findings"]}
        self.assertEqual(verdicts, {"invalid", "unverifiable", "unresolved"})


if __name__ == "__main__":
    unittest.main()
