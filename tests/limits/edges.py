"""What the tests of limits share."""

import os
import subprocess
import sys
import unittest

from libraries import LibraryTest
from toolchain import ROOT, Toolchain

SOURCES = ROOT / "tests/limits"
MIB = 1 << 20

large = unittest.skipUnless("--large" in sys.argv, "needs --large")


class EdgeTest(LibraryTest):
    """A trial is named KIND-SIZE, after a method of images.cs or of subject.cs."""

    toolchain = Toolchain

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.images = cls.tools.compile(SOURCES / "images.cs")
        cls.subject = cls.tools.compile(SOURCES / "subject.cs")

    def lines(self, program, *trials):
        outcome = self.tools.run_ours("run", program, *trials, folder=self.folder)
        self.assertEqual(outcome.status, 0, outcome.stderr)
        return outcome.stdout.splitlines()

    def write_images(self, kind, *sizes):
        self.lines(self.images, "--write", *(f"{kind}-{size}" for size in sizes))
        return [self.folder / f"{kind}-{size}.dll" for size in sizes]

    def assert_edge(self, program, kind, edge, refusal, margin=0):
        """`margin` is what the runtime may use up of the limit itself."""
        with self.subTest(kind):
            within, past = self.lines(program, f"{kind}-{edge - margin}", f"{kind}-{edge + 1}")
            self.assertEqual(within, "ok")
            self.assertRegex(past, refusal)

    def assert_accepted(self, *arguments):
        outcome = self.tools.run_ours(*arguments)
        self.assertEqual(outcome.status, 0, outcome.stdout + outcome.stderr)
        return outcome.stdout

    def output(self, *arguments, status):
        outcome = self.tools.run_ours(*arguments)
        self.assertEqual(outcome.status, status, outcome.stdout + outcome.stderr)
        return outcome.stdout + outcome.stderr

    def environment(self):
        """With stored code of the test's own."""
        return {"DOTNET_ROOT": str(self.tools.root_without_coreclr), "XDG_CACHE_HOME": str(self.folder / "cache")}

    def start(self, *arguments, stdout):
        command, environment = [self.tools.cilbridge, *arguments], os.environ | self.environment()
        process = subprocess.Popen(command, env=environment, stdout=stdout, stderr=subprocess.PIPE, text=True)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def serve(self, address):
        server = self.start("serve", self.subject, "--type", "Echo", "--listen", address, stdout=subprocess.PIPE)
        self.assertIn("Serving", server.stdout.readline())
        return address
