#!/usr/bin/env python3
"""Runs tests/programs/vectors with --no-vectors, against `dotnet` with its own vector instructions turned off."""

import argparse
import sys
from pathlib import Path

from run_programs import faults_of, report
from toolchain import ROOT, Toolchain, run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    sources = sorted((ROOT / "tests/programs/vectors").glob("*.cs"))
    failed = 0
    with Toolchain(parser.parse_args().build) as toolchain:
        for source in sources:
            assembly = toolchain.compile(source)
            want = run([toolchain.dotnet, assembly], {"DOTNET_EnableHWIntrinsic": "0"})
            assert want.status == 0 and want.stdout, "dotnet itself did not finish"
            if faults := faults_of(want, toolchain.run_ours("run", "--no-vectors", assembly), []):
                report(source, "no-vectors", faults)
                failed += 1
    print(f"{len(sources) - failed} passed, {failed} failed")
    return 0 if sources and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
