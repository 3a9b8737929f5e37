"""Compiles the tests' own programs and libraries, and copies the small ones into a folder.

usage: seed_assemblies.py BUILD FOLDER
"""

import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from toolchain import ROOT, Toolchain

FOLDERS = (
    "cls-checker/cases",
    "inspector",
    "runtime/verifier",
    "programs/core",
    "programs/exceptions",
    "programs/types",
)
LARGEST_SEED = 6144  # mutations of a larger one are slow to run, and seldom hit what matters


def main(build, seeds):
    sources = [
        path for folder in FOLDERS for path in (ROOT / "tests" / folder).rglob("*") if path.suffix in (".cs", ".il")
    ]
    with Toolchain(build) as tools:
        for source in sources:
            assembly = tools.compile(source)
            if assembly.stat().st_size <= LARGEST_SEED:
                shutil.copy(assembly, seeds / "-".join(source.relative_to(ROOT / "tests").parts))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
