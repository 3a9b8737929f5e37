"""Writes an IL program that times the first call of methods of given sizes, which is the time to compile them."""

from collections.abc import Sequence

LOCALS = 16
STEP_INSTRUCTIONS = 20
WARM_UP_INSTRUCTIONS = 200

HEADER = """
.assembly extern mscorlib { .ver 4:0:0:0 .publickeytoken = (B7 7A 5C 56 19 34 E0 89) }
.assembly extern System { .ver 4:0:0:0 .publickeytoken = (B7 7A 5C 56 19 34 E0 89) }
.assembly MethodSize {}
.class Program extends [mscorlib]System.Object {
.method static int32 Mix(int32) noinlining { ldarg.0 ldc.i4.7 xor ret }
"""


def step(number: int) -> str:
    """An array read, a branch around a call, and an array write."""
    first, second, third = number % LOCALS, (number * 3 + 1) % LOCALS, (number * 5 + 2) % LOCALS
    return f"""
      ldloc {first} ldarg.0 ldc.i4 {number % 64} ldelem.i4 add stloc {second}
      ldloc {second} ldloc {third} blt Skip{number}
      ldloc {second} ldc.i4 {number} add call int32 Program::Mix(int32) stloc {third}
      Skip{number}: ldarg.0 ldc.i4 {number * 7 % 64} ldloc {first} ldloc {third} xor stelem.i4"""


def method(instructions: int) -> str:
    steps = "".join(map(step, range(instructions // STEP_INSTRUCTIONS)))
    variables = ", ".join(["int32"] * LOCALS)
    return f""".method static int32 Of{instructions}(int32[]) noinlining {{
      .locals init ({variables}) {steps}
      ldloc.0 ret }}\n"""


def timed_call(instructions: int) -> str:
    """Prints the size, the nanoseconds and the result."""
    return f"""
      call class [System]System.Diagnostics.Stopwatch [System]System.Diagnostics.Stopwatch::StartNew() stloc.0
      ldc.i4 64 newarr [mscorlib]System.Int32 call int32 Program::Of{instructions}(int32[]) stloc.1
      ldloc.0 callvirt instance valuetype [mscorlib]System.TimeSpan [System]System.Diagnostics.Stopwatch::get_Elapsed()
      stloc.2 ldstr "{instructions} {{0}} {{1}}"
      ldloca 2 call instance int64 [mscorlib]System.TimeSpan::get_Ticks() ldc.i8 100 mul box [mscorlib]System.Int64
      ldloc.1 box [mscorlib]System.Int32
      call void [mscorlib]System.Console::WriteLine(string, object, object)"""


def program(sizes: Sequence[int]) -> str:
    sizes = [WARM_UP_INSTRUCTIONS, *sizes]
    return f"""{HEADER}{"".join(map(method, sizes))}
    .method static void Main() {{ .entrypoint
      .locals init (class [System]System.Diagnostics.Stopwatch, int32, valuetype [mscorlib]System.TimeSpan)
      {"".join(map(timed_call, sizes))}
      ret }} }}\n"""
