"""Compiles the tests' own programs and libraries, and copies the small ones into a folder.

usage: seed_assemblies.py BUILD FOLDER
"""

import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from libraries import LibraryToolchain
from toolchain import ROOT, Toolchain

FOLDERS = {
    LibraryToolchain: ("cls-checker/cases", "inspector", "runtime/verifier/refused"),
    Toolchain: ("programs/core", "programs/exceptions", "programs/types", "runtime/verifier/safe"),
}
LARGEST_SEED = 6144  # mutations of a larger one are slow to run, and seldom hit what matters


def sources_in(folders):
    return [path for name in folders for path in (ROOT / "tests" / name).iterdir() if path.suffix in (".cs", ".il")]


def main(build, seeds):
    for toolchain, folders in FOLDERS.items():
        with toolchain(build) as tools:
            for source in sources_in(folders):
                assembly = tools.compile(source)
                if assembly.stat().st_size <= LARGEST_SEED:
                    shutil.copy(assembly, seeds / "-".join(source.relative_to(ROOT / "tests").parts))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
