"""libcilbridge.so exports the C API and nothing else. CILBRIDGE_BUILD names the build folder."""

import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build"))


class ExportsTest(unittest.TestCase):
    def test_only_the_api_is_exported(self):
        listing = subprocess.check_output(
            ["nm", "--dynamic", "--defined-only", BUILD / "lib/libcilbridge.so"], text=True
        )
        exported = set(re.findall(r" [^A] (\w+)", listing))
        header = (ROOT / "host/include/cilbridge.h").read_text(encoding="utf-8")
        self.assertEqual(exported, set(re.findall(r"^CILBRIDGE_\w+ .*?(cilbridge_\w+)\(", header, re.MULTILINE)))


if __name__ == "__main__":
    unittest.main()
