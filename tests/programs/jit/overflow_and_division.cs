// add.ovf, sub.ovf, mul.ovf, div and rem, signed and unsigned, at the edges of both widths.
// Each operand is tried as a constant, which an optimizing compiler folds, and then as a variable.
using System;

interface IOperand { static abstract long Value { get; } }
struct Variable : IOperand { public static long Value { get; set; } }
struct Zero : IOperand { public static long Value => 0; }
struct One : IOperand { public static long Value => 1; }
struct Two : IOperand { public static long Value => 2; }
struct MinusOne : IOperand { public static long Value => -1; }
struct MinInt32 : IOperand { public static long Value => int.MinValue; }
struct MaxInt32 : IOperand { public static long Value => int.MaxValue; }
struct AboveUInt32 : IOperand { public static long Value => 1L << 32; }
struct MinInt64 : IOperand { public static long Value => long.MinValue; }
struct MaxInt64 : IOperand { public static long Value => long.MaxValue; }

static class Program
{
    static void Show<R>(Func<R> operation)
    {
        try { Console.Write(operation() + " "); }
        catch (ArithmeticException e) { Console.Write(e is OverflowException ? "overflow " : "by-zero "); }
    }

    static void AsInt32<L, R>() where L : IOperand where R : IOperand
    {
        Console.Write($"int {(int)L.Value}, {(int)R.Value}: ");
        Show(() => checked(unchecked((int)L.Value) + unchecked((int)R.Value)));
        Show(() => checked(unchecked((int)L.Value) - unchecked((int)R.Value)));
        Show(() => checked(unchecked((int)L.Value) * unchecked((int)R.Value)));
        Show(() => (int)L.Value * (int)R.Value);
        Show(() => (int)L.Value / (int)R.Value);
        Show(() => (int)L.Value % (int)R.Value);
        Console.WriteLine();
    }

    static void AsUInt32<L, R>() where L : IOperand where R : IOperand
    {
        Console.Write($"uint {(uint)L.Value}, {(uint)R.Value}: ");
        Show(() => checked(unchecked((uint)L.Value) + unchecked((uint)R.Value)));
        Show(() => checked(unchecked((uint)L.Value) - unchecked((uint)R.Value)));
        Show(() => checked(unchecked((uint)L.Value) * unchecked((uint)R.Value)));
        Show(() => (uint)L.Value * (uint)R.Value);
        Show(() => (uint)L.Value / (uint)R.Value);
        Show(() => (uint)L.Value % (uint)R.Value);
        Console.WriteLine();
    }

    static void AsInt64<L, R>() where L : IOperand where R : IOperand
    {
        Console.Write($"long {(long)L.Value}, {(long)R.Value}: ");
        Show(() => checked(unchecked((long)L.Value) + unchecked((long)R.Value)));
        Show(() => checked(unchecked((long)L.Value) - unchecked((long)R.Value)));
        Show(() => checked(unchecked((long)L.Value) * unchecked((long)R.Value)));
        Show(() => (long)L.Value * (long)R.Value);
        Show(() => (long)L.Value / (long)R.Value);
        Show(() => (long)L.Value % (long)R.Value);
        Console.WriteLine();
    }

    static void AsUInt64<L, R>() where L : IOperand where R : IOperand
    {
        Console.Write($"ulong {(ulong)L.Value}, {(ulong)R.Value}: ");
        Show(() => checked(unchecked((ulong)L.Value) + unchecked((ulong)R.Value)));
        Show(() => checked(unchecked((ulong)L.Value) - unchecked((ulong)R.Value)));
        Show(() => checked(unchecked((ulong)L.Value) * unchecked((ulong)R.Value)));
        Show(() => (ulong)L.Value * (ulong)R.Value);
        Show(() => (ulong)L.Value / (ulong)R.Value);
        Show(() => (ulong)L.Value % (ulong)R.Value);
        Console.WriteLine();
    }

    static void Pair<L, R>() where L : IOperand where R : IOperand
    {
        AsInt32<L, R>();
        AsUInt32<L, R>();
        AsInt64<L, R>();
        AsUInt64<L, R>();
    }

    struct Other : IOperand { public static long Value { get; set; } }

    static void Try<T>() where T : IOperand
    {
        foreach (long other in new[] { 0, -1, 2, int.MinValue, int.MaxValue, long.MinValue, long.MaxValue })
        {
            Other.Value = other;
            Pair<Other, T>();
        }
        Pair<T, MinusOne>();
        Pair<T, T>();
    }

    static void Both<T>() where T : IOperand
    {
        Variable.Value = T.Value;
        Try<T>();
        Try<Variable>();
    }

    static void Main()
    {
        Both<Zero>();
        Both<One>();
        Both<Two>();
        Both<MinusOne>();
        Both<MinInt32>();
        Both<MaxInt32>();
        Both<AboveUInt32>();
        Both<MinInt64>();
        Both<MaxInt64>();
    }
}
