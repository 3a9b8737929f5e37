#!/usr/bin/env python3
"""Tests `cilbridge inspect`. Its IL is judged by assembling it again and running that."""

import unittest

from libraries import LibraryTest
from toolchain import ROOT, Toolchain, runtime_config


class InspectTest(LibraryTest):
    toolchain = Toolchain

    def setUp(self):
        super().setUp()
        self.subject = self.tools.compile(ROOT / "tests/inspector/subject.cs")

    def inspect(self, *arguments):
        outcome = self.tools.run_ours("inspect", *arguments)
        self.assertEqual((outcome.status, outcome.stderr), (0, ""))
        return outcome.stdout

    def test_disassembly_assembles_to_a_program_that_does_the_same(self):
        copy = self.assemble("subject", self.inspect("--il", self.subject), "-exe")
        copy.with_suffix(".runtimeconfig.json").write_text(runtime_config())
        want = self.tools.stock_outcome(self.subject)
        self.assertEqual(want.status, 0, want.stderr)
        self.assertEqual(self.tools.run_stock(copy), want)

    def test_disassembly_of_a_real_library_assembles(self):
        source = self.inspect(self.tools.sdk / "Newtonsoft.Json.dll", "--il")
        again = self.inspect(self.assemble("Newtonsoft.Json", source), "--il")
        self.assertEqual(again.count("IL_"), source.count("IL_"))

    def test_one_method(self):
        for name in "Sample.Program::Twice", "Program.Twice", "Twice":
            lines = [line.strip() for line in self.inspect(self.subject, "--il", name).splitlines()]
            self.assertEqual(
                lines[-8:],
                [
                    ".method private hidebysig static int32 Twice(int32 'n') cil managed {",
                    ".maxstack 8",
                    "IL_0000: ldc.i4.2",
                    "IL_0001: ldarg.0",
                    "IL_0002: mul",
                    "IL_0003: ret",
                    "}",
                    "}",
                ],
            )
        self.assert_refused(["inspect", self.subject, "--il", "Program::Thrice"], "Program::Thrice")

    def test_summary(self):
        text = self.inspect(self.subject)
        for part in [
            "assembly     subject, Version=0.0.0.0",
            "entry point  void Sample.Program::Main()",
            "RuntimeCompatibilityAttribute(WrapNonExceptionThrows = true)",
            "assembly     System.Linq, Version=10.0.0.0",
            "module       libc",
            ".field public static literal valuetype Sample.Level High = uint8(200)",
            ".property instance int32 Item(int32, int32)",
        ]:
            self.assertIn(part, text)
        self.assertNotIn("Person", self.inspect(self.subject, "--type", "Shelf+Slot"))

    def test_json(self):
        [shown] = self.report("inspect", self.subject, status=0)["assemblies"]
        self.assertEqual(shown["manifest"]["entryPoint"], "void Sample.Program::Main()")
        self.assertEqual((shown["references"]["modules"], shown["resources"]), (["libc"], []))
        [level] = [each for each in shown["types"] if each["name"] == "Sample.Level"]
        declaration = ".field public static literal valuetype Sample.Level High = uint8(200)"
        self.assertIn({"kind": "field", "name": "High", "declaration": declaration}, level["members"])

        options = "--table=ModuleRef", "--il=Twice"
        first, _ = self.report("inspect", self.subject, self.subject, *options, status=0)["assemblies"]
        self.assertEqual(first["tables"], [{"name": "ModuleRef", "columns": ["Name"], "rows": [["libc"]]}])
        self.assertEqual(first["il"], self.inspect(self.subject, "--il=Twice"))
        self.assertEqual(self.report("inspect", self.folder / "absent.dll", status=2), {"assemblies": []})
        self.assert_refused(["inspect", self.subject, "--format", "sarif"], "not text or json")

    def test_resources_and_forwarders(self):
        resources = self.inspect(self.tools.framework / "System.Private.CoreLib.dll", "--resources")
        self.assertRegex(resources, r"System.Private.CoreLib.Strings.resources: public, \d+ bytes")
        types = self.inspect(self.tools.framework / "System.Runtime.dll", "--types")
        self.assertIn("System.Object is in assembly System.Private.CoreLib", types)

    def test_raw_tables(self):
        self.assertEqual(
            self.inspect(self.subject, "--table", "moduleref"), 'Table ModuleRef, 1 row: Name\n  1: "libc"\n'
        )
        self.assertRegex(self.inspect("--tables", self.subject), r'"Level" "Sample" TypeRef\[\d+\] Field\[\d+\]')
        self.assert_refused(["inspect", self.subject, "--table", "Nonsense"], "no table called 'Nonsense'")


if __name__ == "__main__":
    unittest.main()
