#!/usr/bin/env python3
"""Compares cilbridge with `dotnet` on random C# methods, in every setting.

A seed makes one method, which mixes arithmetic of all widths, vectors, structs, arrays, spans, loops, exceptions,
generics, virtual calls and closures, and prints a hash of all that it computed. One assembly holds many, to spare the
compilers. Each method runs often enough to pass through every tier. A failure prints the smallest method that still
differs.
"""

import argparse
import random
import sys
from pathlib import Path

import run_programs
from toolchain import ROOT, CompileError, Toolchain

SETTINGS = run_programs.SETTINGS | {"no-vectors": ["--check-ir", "--no-vectors"]}
METHODS_IN_ASSEMBLY = 100
INTEGERS = ["sbyte", "byte", "short", "ushort", "int", "uint", "long", "ulong"]
NUMBERS = [*INTEGERS, "int", "int", "long", "float", "double"]
EDGES = [0, 1, -1, 2, 3, 7, 8, 10, 31, 32, 63, 127, 128, 255, 1000, 65535, 2**31 - 1, -(2**31), 2**32, 2**63 - 1]
VARIABLES_OF_TYPE = 2
FIELDS = {
    "int": ["pair.A", "big.C", "node.Value", "node.Pair.A", "State.Number", "pairs[1].A", "union.Low", "alias"],
    "long": ["big.A", "big.B", "node.Big.A", "union.Whole", "captured", "State.PerThread"],
    "byte": ["pair.B", "big.Pair.B", "pairs[0].B"],
    "double": ["pair.D", "big.Pair.D"],
}
VECTORS = {128: ["half0", "half1", "node.Half"], 256: ["whole0", "whole1", "whole2", "both.Item2"]}  # of int
VECTOR_METHODS = ["Min", "Max", "AndNot", "Equals", "LessThan", "GreaterThanOrEqual", "AddSaturate"]
STRUCT_STATEMENTS = [
    "pair = Turn(pair);",
    "big = Turn(big, pair);",
    "big.Pair = pair;",
    "pair = node.Pair;",
    "node.Big = big;",
    "big = Id(node.Big);",
    "Swap(ref pairs[0], ref pair);",
    "pair = (Pair)Id((object)pair);",
    "pair.Bump();",
    "node = new Node { Next = node, Value = pair.A, Pair = pair };",
    "node = node.Next ?? node;",
    "node = new Leaf { Next = node.Next, Big = big };",
    "big.Text = pair.B.ToString();",
    "items = new int[pair.B & 7];",
    "alias = ref node.Value;",
    "alias = ref pair.A;",
    "{ var fresh = new Node { Value = alias }; fresh.Pair = pair; alias += fresh.Value + fresh.Pair.B; }",
    "foreach (int item in items) h = Mix(h, item);",
    "foreach (ref int item in items.AsSpan()) item += pair.A;",
]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.loops = 0

    def pick(self, options):
        return self.random.choice(options)

    def place(self, kind):
        if kind == "int" and self.random.random() < 0.1:
            return self.pick([f"items[{self.expression('int', 0)} & 7]", "grid[int0 & 1, int1 & 1]"])
        return self.pick([f"{kind}{i}" for i in range(VARIABLES_OF_TYPE)] * 3 + FIELDS.get(kind, []))

    def constant(self, kind, nonzero=False):
        number = self.pick([edge for edge in EDGES if not nonzero or edge % 256])
        return f"({kind})({number}L)" + ("" if kind in INTEGERS else f" / ({kind})4")

    def expression(self, kind, depth):
        if depth == 0:
            return self.place(kind)

        def inner(of=kind):
            return self.expression(of, self.random.randrange(depth))

        forms = [
            lambda: f"{inner()} {self.pick('+-*')} {inner()}",
            lambda: f"{inner()} {self.pick('+-*')} ({self.constant(kind)})",
            lambda: f"{self.condition(depth - 1)} ? {inner()} : {self.pick([inner(), self.constant(kind)])}",
            lambda: self.conversion(kind, inner),
            lambda: f"{self.pick(['Id', 'Opaque'])}({inner()})",
            lambda: f"Math.{self.pick(['Min', 'Max'])}({inner()}, {inner()})",
            lambda: f"({kind})(object){inner()}",
        ]
        if kind in INTEGERS:
            forms += [
                lambda: f"{inner()} {self.pick('&|^')} {inner()}",
                lambda: f"{inner()} {self.pick(['<<', '>>', '>>>'])} {self.pick([inner('int'), 1, 5, 33])}",
                lambda: f"{inner()} {self.pick('/%')} {self.constant(kind, nonzero=True)}",
                lambda: f"{inner()} {self.pick('/%')} ({kind})({inner()} | 1)",
                lambda: f"node.Get({inner('int')}) + ((IStep)node).Step({inner('int')})",
                lambda: f"step({inner('long')})",
                lambda: self.reduction(kind, depth - 1),
                lambda: f"Many({', '.join(self.place(k) for k in ['int', 'double', 'long', 'byte'] * 3)}, big, pair)",
            ]
        else:
            forms.append(lambda: f"{inner()} / {inner()}")
        return f"(({kind})({self.pick(forms)()}))"

    def vector(self, bits, depth):
        if depth == 0:
            return self.pick(VECTORS[bits])
        lane, owner = self.pick(INTEGERS), f"Vector{bits}"

        def inner(of=lane, size=bits):
            return f"{self.vector(size, self.random.randrange(depth))}.As<int, {of}>()"

        indices = ", ".join(str(self.random.randrange(bits // 32 + 1)) for _ in range(bits // 32))
        forms = [
            lambda: f"{inner()} {self.pick('+-*&|^')} {inner()}",
            lambda: f"{inner()} {self.pick(['<<', '>>', '>>>'])} {self.pick([self.place('int'), 3, 33])}",
            lambda: f"{owner}.{self.pick(VECTOR_METHODS)}({inner()}, {inner()})",
            lambda: f"{owner}.Create({self.pick([self.expression(lane, depth - 1), self.constant(lane)])})",
            lambda: f"{owner}.Shuffle({inner('int')}, {owner}.Create({indices}))",
            lambda: f"{owner}.ConvertToInt32({owner}.ConvertToSingle({inner('int')}) * {self.place('float')})",
            lambda: f"{inner()}.WithElement({self.random.randrange(2)}, {self.place(lane)})",
            lambda: f"{self.condition(depth - 1)} ? {inner()} : {inner()}",
            lambda: f"{self.pick(['Id', 'Opaque'])}({inner()})",
            lambda: (
                f"{inner(size=256)}.Get{self.pick(['Lower', 'Upper'])}()"
                if bits == 128
                else f"Vector256.Create({inner(size=128)}, {inner(size=128)})"
            ),
        ]
        return f"({self.pick(forms)()}).AsInt32()"

    def reduction(self, lane, depth):
        bits = self.pick(list(VECTORS))
        a, b = (f"{self.vector(bits, depth)}.As<int, {lane}>()" for _ in range(2))
        tests = [f"{a} == {b}", f"Vector{bits}.LessThanAny({a}, {b})"]
        return self.pick(
            [f"Vector{bits}.Sum({a})", f"{a}.ExtractMostSignificantBits()", f"{a}[1]", f"{self.pick(tests)} ? 3 : 5"]
        )

    def conversion(self, kind, inner):
        source = self.pick(NUMBERS)
        # .NET leaves open what a float out of range becomes as a small integer.
        return f"(int){inner(source)}" if kind in INTEGERS[:4] and source not in INTEGERS else inner(source)

    def condition(self, depth):
        kind = self.pick(NUMBERS)
        right = self.pick([self.expression(kind, depth), self.constant(kind)])
        test = f"({self.expression(kind, depth)} {self.pick(['<', '<=', '==', '!=', '>', '>='])} {right})"
        if depth > 0 and self.random.random() < 0.3:
            return f"({test} {self.pick(['&&', '||'])} {self.pick([self.condition(depth - 1), 'node is Leaf'])})"
        return test

    def block(self, depth):
        return [line for _ in range(self.random.randint(1, 4)) for line in self.statement(depth)]

    def statement(self, depth):
        """Lines of code. Each line is a whole statement or part of a frame, so that the reducer can drop lines."""
        kind = self.pick(NUMBERS)
        choice = self.random.random()
        if choice < 0.08:
            bits = self.pick(list(VECTORS))
            return [f"{self.vector(bits, 0)} = {self.vector(bits, 3)};"]
        if depth == 0 or choice < 0.45:
            return [f"{self.place(kind)} = {self.expression(kind, 3)};"]
        if choice < 0.6:
            return [self.pick(STRUCT_STATEMENTS)]
        if choice < 0.7:
            return [f"if {self.condition(2)} {{", *self.block(depth - 1), "} else {", *self.block(depth - 1), "}"]
        if choice < 0.85:
            return self.loop(depth)
        if choice < 0.89:
            cases = [[f"case {i}: {{", *self.block(depth - 1), "} break;"] for i in range(self.random.randint(2, 5))]
            return [f"switch ({self.place('int')} & 7) {{", *(line for case in cases for line in case), "}"]
        return self.protected(depth)

    def loop(self, depth):
        self.loops += 1
        i = f"i{self.loops}"
        head = self.pick(
            [
                f"int {i} = 0; {i} < items.Length; {i}++",
                f"int {i} = items.Length - 1; {i} >= 0; {i}--",
                f"int {i} = {self.place('int')} & 3; {i} < 5; {i} += {self.pick([1, 1, 2])}",
            ]
        )
        use = self.pick([f"items[{i}] ^= {self.place('int')};", f"h = Mix(h, items[{i}]);", f"int0 += {i};"])
        leave = [f"if {self.condition(1)} {self.pick(['break', 'continue'])};"] if self.random.random() < 0.3 else []
        return [f"for ({head}) {{", use, *leave, *self.block(depth - 1), "}"]

    def protected(self, depth):
        kind = self.pick(INTEGERS)
        risky = self.pick(
            [
                f"{kind}0 = checked(({kind})({self.place(kind)} {self.pick('+-*')} {self.place(kind)}));",
                f"{kind}0 = checked(({kind}){self.place(self.pick(NUMBERS))});",
                f"int0 /= {self.place('int')} & 1;",
                "int1 = node.Next.Next.Value;",
                "int1 = ((Leaf)node).Value;",
            ]
        )
        handler = self.pick(
            [
                "} catch (Exception) {",
                "} catch (ArithmeticException) {",
                f"}} catch (Exception) when {self.condition(1)} {{",
                "} finally {",
            ]
        )
        return ["try {", *self.block(depth - 1), risky, *self.block(depth - 1), handler, *self.block(depth - 1), "}"]

    def body(self):
        return [line for _ in range(3) for line in self.block(3)]


def method(name, body):
    variables = [(kind, f"{kind}{i}") for kind in dict.fromkeys(NUMBERS) for i in range(VARIABLES_OF_TYPE)]
    declarations = [f"{kind} {name} = ({kind})(n * {3 + 7 * i} - {i});" for i, (kind, name) in enumerate(variables)]
    results = [f"h = Mix(h, {name});" for _, name in variables]
    results += [f"h = Mix(h, {name});" for names in VECTORS.values() for name in names]
    return "\n".join(
        [
            f"static long {name}(int n) {{ unchecked {{",
            *declarations,
            "long h = 0, captured = n; Func<long, long> step = x => captured += x;",
            "var pair = new Pair { A = n, B = 3, D = 0.5 }; var big = new Big { A = n }; var union = new Union();",
            "var node = new Node(); var items = new int[8]; var pairs = new Pair[2]; var grid = new int[2, 2];",
            "Vector128<int> half0 = Vector128.Create(n, -n, 3, n * n), half1 = default;",
            "Vector256<int> whole0 = Vector256<int>.Indices * n, whole1 = ~whole0, whole2 = default;",
            "var both = (node, whole0);",
            "scoped ref int alias = ref items[0];",
            "try {",
            *body,
            "} catch (Exception e) { h = Mix(h, e.GetType().Name.Length); }",
            *results,
            "return Mix(Mix(Mix(h, pair), big), node) + captured + union.Whole + alias + grid[1, 1] + items.Length;",
            "} }",
        ]
    )


def differences(toolchain, bodies, settings):
    """The seeds whose methods behave otherwise than under `dotnet`, with a setting that shows it."""
    source = toolchain.build / "generated/Generated.cs"
    source.parent.mkdir(exist_ok=True)
    calls = "".join(f"Run({seed}, M{seed});" for seed in bodies)
    methods = "\n".join(method(f"M{seed}", body) for seed, body in bodies.items())
    prelude = (ROOT / "tests/generated_prelude.cs").read_text()
    source.write_text(f"{prelude}static partial class Program {{\nstatic void Main() {{ {calls} }}\n{methods}\n}}\n")
    assembly = toolchain.compile(source)
    wanted = toolchain.stock_outcome(assembly).stdout.splitlines()
    assert len(wanted) == len(bodies), "dotnet itself did not finish"

    found = {}
    for setting in settings:
        if setting == "prejit":
            assert toolchain.run_ours("prejit", assembly).status == 0
        outcome = toolchain.run_ours("run", *SETTINGS[setting], assembly)
        got = outcome.stdout.splitlines()
        # After a crash, the methods that never ran are not to blame.
        for seed, want, line in zip(bodies, wanted, [*got, outcome.stderr], strict=False):
            # The JIT of `dotnet` refuses a valid method now and then.
            if want not in (line, f"{seed} refused"):
                found.setdefault(seed, setting)
    return found


def reduce(toolchain, seed, body, setting):
    """Drops statements, many candidates to an assembly, for as long as the difference stays."""
    while True:
        removable = [i for i, line in enumerate(body) if line.endswith(";") and not line.startswith("}")]
        sizes = {max(len(removable) >> shift, 1) for shift in (1, 2, 3, 4, 30)}
        chunks = [set(removable[i : i + size]) for size in sorted(sizes)[::-1] for i in range(0, len(removable), size)]
        candidates = [[line for i, line in enumerate(body) if i not in chunk] for chunk in chunks]
        failing = differences(toolchain, dict(enumerate(candidates)), [setting]) if candidates else {}
        if not failing:
            return method(f"M{seed}", body)
        body = candidates[min(failing)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=60)
    options = parser.parse_args()

    seeds = range(options.first, options.first + options.count)
    failures = {}
    with Toolchain(options.build) as toolchain:
        for start in range(0, len(seeds), METHODS_IN_ASSEMBLY):
            bodies = {seed: Generator(seed).body() for seed in seeds[start : start + METHODS_IN_ASSEMBLY]}
            failures |= differences(toolchain, bodies, SETTINGS)
        for seed, setting in failures.items():
            print(f"seed {seed} differs with {setting}", flush=True)
        for seed, setting in list(failures.items())[:1]:
            print(reduce(toolchain, seed, Generator(seed).body(), setting))
    print(f"{len(seeds) - len(failures)} passed, {len(failures)} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CompileError as error:
        sys.exit(f"a generated program does not compile:\n{error}")
