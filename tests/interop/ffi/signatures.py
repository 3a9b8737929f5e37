#!/usr/bin/env python3
"""Generates native signatures and structs from a seed, and checks calls and callbacks against gcc's code for them.

Each side of a call compares every scalar that it receives with the value that the other is known to send. Calls go
through libffi under --jit=quick and directly under --jit=optimized; a callback is called until it has taken both paths.
"""

import argparse
import os
import random
import sys
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from toolchain import ROOT, Toolchain

CALLBACK_CALLS = 18  # more than ThunkPool::kCallsThroughLibffi
SIGNATURES_PER_STRUCT = 4
SECONDS_PER_BATCH = 900


@dataclass
class Scalar:
    c: str
    managed: str
    bits: int = 0  # of an integer
    attribute: str = ""
    depth = 0

    @property
    def is_blittable(self):
        return self.managed != "bool"

    def leaves(self, path, rng):
        """(path, C literal, C# literal) for each scalar of a new random value."""
        if self.managed == "bool":
            value = rng.choice(["true", "false"])
            return [(path, value, value)]
        if not self.bits:
            value = rng.randint(-40000, 40000) / 8
            return [(path, f"{value}", f"{value}f" if self.managed == "float" else f"{value}")]
        value = rng.getrandbits(self.bits)
        return [(path, f"({self.c}){value}ull", f"unchecked(({self.managed}){value}UL)")]


INTEGERS = [
    Scalar(f"{sign}int{bits}_t", name, bits)
    for bits, names in {8: "sbyte byte", 16: "short ushort", 32: "int uint", 64: "long ulong"}.items()
    for sign, name in zip(["", "u"], names.split(), strict=True)
]
FLOATS = [Scalar("float", "float"), Scalar("double", "double")]
BOOLS = [Scalar("bool", "bool", attribute="MarshalAs(UnmanagedType.U1)"), Scalar("int32_t", "bool")]
SCALARS = INTEGERS + FLOATS * 4 + BOOLS


class Struct:
    def __init__(self, name, rng, earlier):
        self.c = self.managed = name
        self.attribute = ""
        self.is_union = rng.random() < 0.15
        self.pack = rng.choice([0, 0, 0, 0, 1, 2, 4])
        nestable = [struct for struct in earlier[-20:] if struct.depth < 2]
        self.fields = []  # (type, array length or 0)
        for _ in range(rng.choice([1, 2, 2, 3, 3, 4, 6])):
            kind = rng.choice(nestable if nestable and rng.random() < 0.2 else SCALARS)
            if self.is_union and not kind.is_blittable:
                kind = rng.choice(FLOATS)
            is_array = isinstance(kind, Scalar) and kind.is_blittable and rng.random() < 0.15
            self.fields.append((kind, rng.randint(1, 4) if is_array else 0))
        self.depth = 1 + max(kind.depth for kind, _ in self.fields)
        self.is_blittable = all(kind.is_blittable for kind, _ in self.fields)

    def leaves(self, path, rng):
        fields = list(enumerate(self.fields))
        found = []
        for index, (kind, length) in [rng.choice(fields)] if self.is_union else fields:
            for suffix in [f"[{item}]" for item in range(length)] or [""]:
                found += kind.leaves(f"{path}.f{index}{suffix}", rng)
        return found

    def c_declaration(self):
        fields = " ".join(
            f"{kind.c} f{i}{f'[{length}]' if length else ''};" for i, (kind, length) in enumerate(self.fields)
        )
        keyword = "union" if self.is_union else "struct"
        return f"#pragma pack({self.pack or ''})\ntypedef {keyword} {{ {fields} }} {self.c};"

    def managed_declaration(self):
        offset = "[FieldOffset(0)] " if self.is_union else ""
        fields = " ".join(
            f"{offset}public fixed {kind.managed} f{i}[{length}];"
            if length
            else f"{offset}{marked(kind)}public {kind.managed} f{i};"
            for i, (kind, length) in enumerate(self.fields)
        )
        layout = "Explicit" if self.is_union else "Sequential"
        return f"[StructLayout(LayoutKind.{layout}, Pack = {self.pack})] unsafe struct {self.managed} {{ {fields} }}"


def marked(kind, target=""):
    return f"[{target}{kind.attribute}] " if kind.attribute else ""


class Language:
    """Writes statements about leaves, in C (1) or in C# (2)."""

    def __init__(self, column):
        self.column = column

    def assign(self, leaves):
        return " ".join(f"{leaf[0]} = {leaf[self.column]};" for leaf in leaves)

    def differs(self, leaves):
        return " | ".join(f"({leaf[0]} != {leaf[self.column]})" for leaf in leaves) or "false"


C, MANAGED = Language(1), Language(2)


class Signature:
    def __init__(self, number, rng, structs):
        def pick():
            return rng.choice(structs if rng.random() < 0.45 else SCALARS)

        self.number = number
        self.parameters = [pick() for _ in range(rng.choice([0, 1, 2, 3, 5, 7, 9, 12]))]
        self.result = pick()
        self.sent = [leaf for i, kind in enumerate(self.parameters) for leaf in kind.leaves(f"a{i}", rng)]
        self.returned = self.result.leaves("r", rng)
        self.arguments = ", ".join(f"a{i}" for i in range(len(self.parameters)))

    def c_functions(self):
        result = self.result.c
        parameters = ", ".join(f"{kind.c} a{i}" for i, kind in enumerate(self.parameters)) or "void"
        variables = " ".join(f"{kind.c} a{i};" for i, kind in enumerate(self.parameters))
        return f"""
{result} call{self.number}({parameters}) {{
  faults += {C.differs(self.sent)}; {result} r; {C.assign(self.returned)} return r;
}}
void drive{self.number}({result} (*callback)({parameters})) {{
  {variables} {C.assign(self.sent)}
  for (int i = 0; i < {CALLBACK_CALLS}; i++) {{
    {result} r = callback({self.arguments}); faults += {C.differs(self.returned)};
  }}
}}"""

    def managed_class(self, library):
        result, mark = self.result.managed, marked(self.result, "return: ")
        parameters = ", ".join(f"{marked(kind)}{kind.managed} a{i}" for i, kind in enumerate(self.parameters))
        variables = " ".join(f"{kind.managed} a{i} = default;" for i, kind in enumerate(self.parameters))
        return f"""
static unsafe class Case{self.number} {{
  {mark}delegate {result} Callback({parameters});
  [DllImport("{library}")] {mark}static extern {result} call{self.number}({parameters});
  [DllImport("{library}")] static extern void drive{self.number}(Callback callback);
  static {result} Answer({parameters}) {{
    Program.Note({MANAGED.differs(self.sent)}); {result} r = default; {MANAGED.assign(self.returned)} return r;
  }}
  public static void Run() {{
    {variables} {MANAGED.assign(self.sent)}
    var r = call{self.number}({self.arguments}); Program.Note({MANAGED.differs(self.returned)});
    Program.Finish("call{self.number}", 1);
    drive{self.number}(Answer);
    Program.Finish("drive{self.number}", {CALLBACK_CALLS});
  }}
}}"""


def write_batch(source, seed, count):
    rng = random.Random(seed)
    structs = []
    for number in range(count // SIGNATURES_PER_STRUCT + 1):
        structs.append(Struct(f"S{number}", rng, structs))
    signatures = [Signature(number, rng, structs) for number in range(count)]

    c_head = """#include <stdbool.h>
#include <stdint.h>
static int faults;
int take_faults(void) { int taken = faults; faults = 0; return taken; }"""
    c_parts = [c_head, *(each.c_declaration() for each in structs), *(each.c_functions() for each in signatures)]
    source.with_suffix(".c").write_text("\n".join(c_parts) + "\n")

    managed_head = f"""using System;
using System.Runtime.InteropServices;
static class Program {{
  [DllImport("{source.stem}")] static extern int take_faults();
  static int checks, faults, passed;
  public static void Note(bool differs) {{ checks++; if (differs) faults++; }}
  public static void Finish(string name, int wantedChecks) {{
    if (take_faults() + faults == 0 && checks == wantedChecks) passed++; else Console.WriteLine($"{{name}} differs");
    checks = faults = 0;
  }}
  static void Main() {{ {" ".join(f"Case{number}.Run();" for number in range(count))} Console.WriteLine(passed); }}
}}"""
    classes = (each.managed_class(source.stem) for each in signatures)
    source.write_text("\n".join([managed_head, *(each.managed_declaration() for each in structs), *classes]) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the first batch")
    parser.add_argument("--count", type=int, default=300, help="signatures in a batch")
    parser.add_argument("--batches", type=int, default=1)
    options = parser.parse_args()

    failures = 0
    with Toolchain(Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build"))) as toolchain:
        source = toolchain.build / "generated/signatures.cs"
        source.parent.mkdir(exist_ok=True)
        for seed in range(options.seed, options.seed + options.batches):
            write_batch(source, seed, options.count)
            # The convention is the same at every level, and gcc is several times faster at this one.
            assembly = toolchain.compile(source, native_options=["-O0"])
            for setting in ["quick", "optimized"]:
                got = toolchain.run_ours("run", f"--jit={setting}", assembly, timeout=SECONDS_PER_BATCH)
                agrees = (got.status, got.stdout) == (0, f"{2 * options.count}\n")
                failures += not agrees
                verdict = f"{options.count} signatures agree" if agrees else f"FAIL\n{got.stdout}{got.stderr}"
                print(f"seed {seed}, {setting}: {verdict}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
