"""Runs clang-tidy on the project's C++, a folder at a time.

Most of clang-tidy's time goes into the library headers, so the files of a folder are checked as one translation unit.
Names in anonymous namespaces must therefore be unique within a folder.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# For the programs that scripts build, and CMake does not: demos, benchmarks and the tests' native libraries.
STANDALONE_FLAGS = ("-std=c++20", f"-I{ROOT}/host/include")


@dataclass
class Unit:
    flags: tuple[str, ...]
    sources: list[Path]

    def size(self) -> int:
        return sum(source.stat().st_size for source in self.sources)


def flags_of(command: str) -> tuple[str, ...]:
    """CMake ends every command with `-o OBJECT -c SOURCE`."""
    words = shlex.split(command)
    return tuple(words[1 : words.index("-o")])


def sources_in(file: Path) -> list[Path]:
    """In a unity build, the compiled file is a batch that CMake wrote."""
    if file.parent.name != "Unity":
        return [file.resolve()]
    names = re.findall(r'^#include "(.*)"', file.read_text(encoding="utf-8"), re.MULTILINE)
    return [(file.parent / name).resolve() for name in names]


def tracked_sources(folders: list[Path]) -> list[Path]:
    names = subprocess.check_output(["git", "ls-files", "-z", "--", *folders], cwd=ROOT, encoding="utf-8")
    return [ROOT / name for name in names.split("\0") if name.endswith(".cpp") and (ROOT / name).exists()]


def find_units(build: Path, folders: list[Path]) -> list[Unit]:
    groups: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        for source in sources_in(Path(entry["file"])):
            if source.suffix == ".cpp" and any(source.is_relative_to(ROOT / folder) for folder in folders):
                groups[source.parent, flags_of(entry["command"])].append(source)
    units = [Unit(flags, sorted(sources)) for (_, flags), sources in groups.items()]
    built = {source for unit in units for source in unit.sources}
    return units + [Unit(STANDALONE_FLAGS, [source]) for source in tracked_sources(folders) if source not in built]


def header_filter(folders: list[Path]) -> str:
    """Libraries' headers are system headers, and so are left out. Ours are also reached through build/views."""
    if Path() in folders:
        return ".*"
    names = "|".join(re.escape(str(folder)) for folder in folders)
    return f"({re.escape(str(ROOT))}|/views/[^/]+)/({names})(/|$)"


def check(unit: Unit, path: Path, headers: str) -> subprocess.CompletedProcess[str]:
    includes = [f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n' for source in unit.sources]
    path.write_text("".join(includes), encoding="utf-8")
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", f"--header-filter={headers}", str(path)]
    # The flags are gcc's, and the compiler's own warnings are the build's business.
    flags = [*unit.flags, "-w", "-Qunused-arguments"]
    return subprocess.run([*command, "--", *flags], capture_output=True, encoding="utf-8", errors="replace")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with compile_commands.json")
    parser.add_argument("folders", type=Path, nargs="*", default=[Path()], help="named from the project's root")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    folders = [(ROOT / folder).resolve().relative_to(ROOT) for folder in options.folders]
    units = sorted(find_units(options.build, folders), key=Unit.size, reverse=True)
    scratch = options.build / "tidy"
    scratch.mkdir(exist_ok=True)

    def check_unit(unit: Unit) -> bool:
        first = unit.sources[0].relative_to(ROOT)
        result = check(unit, scratch / "-".join(first.parts), header_filter(folders))
        verdict = f"failed\n{result.stdout}{result.stderr}" if result.returncode else "clean"
        print(f"{first.parent}/ ({len(unit.sources)} files): {verdict}", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = list(pool.map(check_unit, units))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
