#!/usr/bin/env python3
"""Tries the limits of docs/limits.md at the edge and just past it. CILBRIDGE_BUILD names the build folder.

usage: limits_test.py [--large] [UNITTEST_OPTION...]      --large adds the edges that take gigabytes
"""

import sys
import unittest
from pathlib import Path

if __name__ == "__main__":
    options = [option for option in sys.argv[1:] if option != "--large"]
    folder = str(Path(__file__).with_name("limits"))
    unittest.main(module=None, argv=[sys.argv[0], "discover", "-s", folder, "-p", "*_test.py", *options])
