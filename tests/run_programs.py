#!/usr/bin/env python3
"""Runs the managed test programs under cilbridge, in every setting.

A test is one .cs, .vb, .fs or .il file in tests/programs/ or in a programs/ folder under tests/interop/. NAME.c or
NAME.cpp beside it becomes libNAME.so. Its stdout and exit status must equal those under `dotnet`, unless comments say
what to expect:

  // expect: TEXT           the next line of stdout; `dotnet` is then not asked
  // expect exit: NUMBER    the exit status that goes with those lines (0 if not given; -6 is SIGABRT)
  // expect stderr: TEXT    stderr must contain this

Visual Basic writes ' for //.
"""

import argparse
import itertools
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from toolchain import ROOT, SOURCE_SUFFIXES, TIMEOUT_SECONDS, CompileError, Outcome, Toolchain

TESTS = ROOT / "tests"
SETTINGS = {
    "tiered": ["--check-ir", "--jit=tiered"],
    "quick": ["--check-ir", "--jit=quick"],
    "optimized": ["--check-ir", "--jit=optimized"],
    "gc-stress": ["--check-ir", "--gc-stress"],
    "prejit": [],  # the defaults, after `cilbridge prejit`
}
STOCK = "dotnet"  # not a setting of ours: it tries a new test on the oracle
SHOWN_STDERR_LINES = 12


def all_programs():
    files = [*TESTS.glob("programs/**/*"), *TESTS.glob("interop/**/programs/**/*")]
    return sorted(file for file in files if file.suffix in SOURCE_SUFFIXES)


def is_named(source, name):
    """A name is any run of whole parts of the path, such as `jit`, `jit/switch` or `switch.cs`."""
    path = source.relative_to(ROOT)
    return any(f"/{name.strip('/')}/" in f"/{form}/" for form in (path, path.with_suffix("")))


def expectations(source, kind):
    marker = "'" if source.suffix == ".vb" else "//"
    return re.findall(rf"{marker} {kind}: ?(.*)", source.read_text(encoding="utf-8-sig"))


def wanted_outcome(toolchain, source, assembly):
    lines, statuses = expectations(source, "expect"), expectations(source, "expect exit")
    if lines or statuses:
        return Outcome(int(statuses[0]) if statuses else 0, "".join(f"{line}\n" for line in lines), "")
    return toolchain.stock_outcome(assembly)


def first_difference(want, got):
    pairs = itertools.zip_longest(want.splitlines(keepends=True), got.splitlines(keepends=True))
    number, wanted, gotten = next((n, a, b) for n, (a, b) in enumerate(pairs, 1) if a != b)
    return f"stdout line {number}: want {wanted or '<end>'!r}, got {gotten or '<end>'!r}"


def faults_of(want, got, stderr_parts):
    faults = []
    if got.status is None:
        faults.append("timed out")
    elif got.status != want.status:
        faults.append(f"exit status: want {want.status}, got {got.status}")
    if got.stdout != want.stdout:
        faults.append(first_difference(want.stdout, got.stdout))
    faults += [f"stderr lacks {part!r}" for part in stderr_parts if part not in got.stderr]
    if faults:
        faults += [f"| {line}" for line in got.stderr.splitlines()[:SHOWN_STDERR_LINES]]
    return faults


def report(source, setting, details):
    print("\n    ".join([f"FAIL {source.relative_to(ROOT)} [{setting}]", *details]) + "\n", end="", flush=True)


def test_program(toolchain, source, settings, timeout):
    """Returns the number of settings in which the program passes."""
    try:
        assembly = toolchain.compile(source)
    except CompileError as error:
        report(source, "compiling", str(error).splitlines())
        return 0

    want = wanted_outcome(toolchain, source, assembly)
    stderr_parts = expectations(source, "expect stderr")
    if want.status is None or not (want.stdout or stderr_parts or expectations(source, "expect exit")):
        reason = "timed out" if want.status is None else "prints nothing, and the program expects nothing"
        report(source, STOCK, [reason, *want.stderr.splitlines()[:SHOWN_STDERR_LINES]])
        return 0

    passed = 0
    for setting in settings:
        if setting == STOCK:
            command, got = [toolchain.dotnet, assembly], toolchain.run_stock(assembly)
        else:
            command = [toolchain.cilbridge, "prejit", assembly]
            got = toolchain.run_ours(*command[1:]) if setting == "prejit" else None
            if got is None or got.status == 0:
                command = [toolchain.cilbridge, "run", *SETTINGS[setting], assembly]
                got = toolchain.run_ours(*command[1:], timeout=timeout)
        if faults := faults_of(want, got, stderr_parts):
            report(source, setting, [*faults, "$ " + " ".join(map(str, command))])
        else:
            passed += 1
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a program or a folder: switch, jit, core/arrays")
    parser.add_argument("-s", "--setting", action="append", choices=[*SETTINGS, STOCK], help="may be repeated")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=float, default=TIMEOUT_SECONDS, help="seconds for one run")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    options = parser.parse_args()

    settings = options.setting or list(SETTINGS)
    sources = all_programs()
    for name in options.names:
        if not any(is_named(source, name) for source in sources):
            parser.error(f"there is no program or folder named {name}")
    if options.names:
        sources = [source for source in sources if any(is_named(source, name) for name in options.names)]
    if settings != [STOCK] and not (options.build / "bin/cilbridge").exists():
        parser.error(f"cilbridge is not built in {options.build}")

    with Toolchain(options.build) as toolchain, ThreadPoolExecutor(options.jobs) as pool:
        passed = sum(pool.map(lambda source: test_program(toolchain, source, settings, options.timeout), sources))
    failed = len(sources) * len(settings) - passed
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
