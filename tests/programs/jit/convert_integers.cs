// conv and conv.ovf from every integer on the stack, at the edges of every width.
// Each operand is tried as a constant, which an optimizing compiler folds, and then as a variable.
using System;

interface IOperand { static abstract long Value { get; } }
struct Variable : IOperand { public static long Value { get; set; } }
struct Zero : IOperand { public static long Value => 0; }
struct One : IOperand { public static long Value => 1; }
struct MinusOne : IOperand { public static long Value => -1; }
struct BelowSByte : IOperand { public static long Value => sbyte.MinValue - 1L; }
struct MinSByte : IOperand { public static long Value => sbyte.MinValue; }
struct MaxSByte : IOperand { public static long Value => sbyte.MaxValue; }
struct AboveSByte : IOperand { public static long Value => sbyte.MaxValue + 1L; }
struct BelowInt16 : IOperand { public static long Value => short.MinValue - 1L; }
struct MinInt16 : IOperand { public static long Value => short.MinValue; }
struct MaxInt16 : IOperand { public static long Value => short.MaxValue; }
struct AboveInt16 : IOperand { public static long Value => short.MaxValue + 1L; }
struct BelowInt32 : IOperand { public static long Value => int.MinValue - 1L; }
struct MinInt32 : IOperand { public static long Value => int.MinValue; }
struct MaxInt32 : IOperand { public static long Value => int.MaxValue; }
struct AboveInt32 : IOperand { public static long Value => int.MaxValue + 1L; }
struct MaxByte : IOperand { public static long Value => byte.MaxValue; }
struct AboveByte : IOperand { public static long Value => byte.MaxValue + 1L; }
struct MaxUInt16 : IOperand { public static long Value => ushort.MaxValue; }
struct AboveUInt16 : IOperand { public static long Value => ushort.MaxValue + 1L; }
struct MaxUInt32 : IOperand { public static long Value => uint.MaxValue; }
struct AboveUInt32 : IOperand { public static long Value => uint.MaxValue + 1L; }
struct MinInt64 : IOperand { public static long Value => long.MinValue; }
struct MaxInt64 : IOperand { public static long Value => long.MaxValue; }
struct JustAboveAFloatTie : IOperand { public static long Value => unchecked((long)0x8000008000000001); }

static class Program
{
    static void Show<R>(Func<R> operation)
    {
        try { Console.Write(operation() + " "); }
        catch (ArithmeticException e) { Console.Write(e is OverflowException ? "overflow " : "by-zero "); }
    }

    static int Int32<T>() where T : IOperand => (int)T.Value;

    static void FromInt32<T>() where T : IOperand
    {
        Console.Write($"int {Int32<T>()}: ");
        Show(() => (sbyte)Int32<T>()); Show(() => checked((sbyte)Int32<T>()));
        Show(() => (byte)Int32<T>()); Show(() => checked((byte)Int32<T>()));
        Show(() => (short)Int32<T>()); Show(() => checked((short)Int32<T>()));
        Show(() => (ushort)Int32<T>()); Show(() => checked((ushort)Int32<T>()));
        Show(() => (int)Int32<T>()); Show(() => checked((int)Int32<T>()));
        Show(() => (uint)Int32<T>()); Show(() => checked((uint)Int32<T>()));
        Show(() => (long)Int32<T>()); Show(() => checked((long)Int32<T>()));
        Show(() => (ulong)Int32<T>()); Show(() => checked((ulong)Int32<T>()));
        Show(() => (nint)Int32<T>()); Show(() => checked((nint)Int32<T>()));
        Show(() => (nuint)Int32<T>()); Show(() => checked((nuint)Int32<T>()));
        Show(() => (float)Int32<T>()); Show(() => (double)Int32<T>());
        Console.WriteLine();
    }

    static uint UInt32<T>() where T : IOperand => (uint)T.Value;

    static void FromUInt32<T>() where T : IOperand
    {
        Console.Write($"uint {UInt32<T>()}: ");
        Show(() => (sbyte)UInt32<T>()); Show(() => checked((sbyte)UInt32<T>()));
        Show(() => (byte)UInt32<T>()); Show(() => checked((byte)UInt32<T>()));
        Show(() => (short)UInt32<T>()); Show(() => checked((short)UInt32<T>()));
        Show(() => (ushort)UInt32<T>()); Show(() => checked((ushort)UInt32<T>()));
        Show(() => (int)UInt32<T>()); Show(() => checked((int)UInt32<T>()));
        Show(() => (uint)UInt32<T>()); Show(() => checked((uint)UInt32<T>()));
        Show(() => (long)UInt32<T>()); Show(() => checked((long)UInt32<T>()));
        Show(() => (ulong)UInt32<T>()); Show(() => checked((ulong)UInt32<T>()));
        Show(() => (nint)UInt32<T>()); Show(() => checked((nint)UInt32<T>()));
        Show(() => (nuint)UInt32<T>()); Show(() => checked((nuint)UInt32<T>()));
        Show(() => (float)UInt32<T>()); Show(() => (double)UInt32<T>());
        Console.WriteLine();
    }

    static long Int64<T>() where T : IOperand => (long)T.Value;

    static void FromInt64<T>() where T : IOperand
    {
        Console.Write($"long {Int64<T>()}: ");
        Show(() => (sbyte)Int64<T>()); Show(() => checked((sbyte)Int64<T>()));
        Show(() => (byte)Int64<T>()); Show(() => checked((byte)Int64<T>()));
        Show(() => (short)Int64<T>()); Show(() => checked((short)Int64<T>()));
        Show(() => (ushort)Int64<T>()); Show(() => checked((ushort)Int64<T>()));
        Show(() => (int)Int64<T>()); Show(() => checked((int)Int64<T>()));
        Show(() => (uint)Int64<T>()); Show(() => checked((uint)Int64<T>()));
        Show(() => (long)Int64<T>()); Show(() => checked((long)Int64<T>()));
        Show(() => (ulong)Int64<T>()); Show(() => checked((ulong)Int64<T>()));
        Show(() => (nint)Int64<T>()); Show(() => checked((nint)Int64<T>()));
        Show(() => (nuint)Int64<T>()); Show(() => checked((nuint)Int64<T>()));
        Show(() => (float)Int64<T>()); Show(() => (double)Int64<T>());
        Console.WriteLine();
    }

    static ulong UInt64<T>() where T : IOperand => (ulong)T.Value;

    static void FromUInt64<T>() where T : IOperand
    {
        Console.Write($"ulong {UInt64<T>()}: ");
        Show(() => (sbyte)UInt64<T>()); Show(() => checked((sbyte)UInt64<T>()));
        Show(() => (byte)UInt64<T>()); Show(() => checked((byte)UInt64<T>()));
        Show(() => (short)UInt64<T>()); Show(() => checked((short)UInt64<T>()));
        Show(() => (ushort)UInt64<T>()); Show(() => checked((ushort)UInt64<T>()));
        Show(() => (int)UInt64<T>()); Show(() => checked((int)UInt64<T>()));
        Show(() => (uint)UInt64<T>()); Show(() => checked((uint)UInt64<T>()));
        Show(() => (long)UInt64<T>()); Show(() => checked((long)UInt64<T>()));
        Show(() => (ulong)UInt64<T>()); Show(() => checked((ulong)UInt64<T>()));
        Show(() => (nint)UInt64<T>()); Show(() => checked((nint)UInt64<T>()));
        Show(() => (nuint)UInt64<T>()); Show(() => checked((nuint)UInt64<T>()));
        Show(() => (float)UInt64<T>()); Show(() => (double)UInt64<T>());
        Console.WriteLine();
    }

    static void Try<T>() where T : IOperand
    {
        FromInt32<T>();
        FromUInt32<T>();
        FromInt64<T>();
        FromUInt64<T>();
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
        Both<MinusOne>();
        Both<BelowSByte>();
        Both<MinSByte>();
        Both<MaxSByte>();
        Both<AboveSByte>();
        Both<BelowInt16>();
        Both<MinInt16>();
        Both<MaxInt16>();
        Both<AboveInt16>();
        Both<BelowInt32>();
        Both<MinInt32>();
        Both<MaxInt32>();
        Both<AboveInt32>();
        Both<MaxByte>();
        Both<AboveByte>();
        Both<MaxUInt16>();
        Both<AboveUInt16>();
        Both<MaxUInt32>();
        Both<AboveUInt32>();
        Both<MinInt64>();
        Both<MaxInt64>();
        Both<JustAboveAFloatTie>();
    }
}
