"""What the tests of the commands that read libraries share."""

import json
import os
import tempfile
import unittest
from pathlib import Path

from toolchain import ROOT, Toolchain, run


class LibraryToolchain(Toolchain):
    """Compiles to libraries, with a portable PDB beside each, or inside if the source's name says `embedded`."""

    def _compile_command(self, source, assembly):
        command = super()._compile_command(source, assembly)
        if source.suffix == ".il":
            return ["-dll" if word == "-exe" else word for word in command]
        if "embedded" in source.stem:
            command.append(f"-pathmap:{ROOT}=/_")  # as builds in CI do
        return [*command, "-target:library", "-debug:embedded" if "embedded" in source.stem else "-debug:portable"]


class LibraryTest(unittest.TestCase):
    """CILBRIDGE_BUILD names the build folder, by default build/."""

    toolchain = LibraryToolchain

    @classmethod
    def setUpClass(cls):
        cls.tools = cls.enterClassContext(cls.toolchain(Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build"))))

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assemble(self, name, text, kind="-dll"):
        source, assembly = self.folder / f"{name}.il", self.folder / f"{name}.dll"
        source.write_text(text)
        outcome = run(["ilasm", "-quiet", kind, f"-output:{assembly}", source])
        self.assertEqual(outcome.status, 0, outcome.stdout + outcome.stderr)
        return assembly

    def report(self, verb, *arguments, status):
        outcome = self.tools.run_ours(verb, "--format", "json", *arguments)
        self.assertEqual(outcome.status, status, outcome.stdout + outcome.stderr)
        return json.loads(outcome.stdout)

    def assert_refused(self, arguments, *parts):
        outcome = self.tools.run_ours(*arguments)
        self.assertEqual(outcome.status, 2, outcome.stdout + outcome.stderr)
        for part in parts:
            self.assertIn(str(part), outcome.stderr)
