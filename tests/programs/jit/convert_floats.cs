// conv and conv.ovf from float and double, at the edges of every width: conv saturates, conv.ovf throws.
// Each operand is tried as a constant, which an optimizing compiler folds, and then as a variable.
using System;

interface IOperand { static abstract double Value { get; } }
struct Variable : IOperand { public static double Value { get; set; } }
struct NaN : IOperand { public static double Value => double.NaN; }
struct Infinity : IOperand { public static double Value => double.PositiveInfinity; }
struct MinusInfinity : IOperand { public static double Value => double.NegativeInfinity; }
struct MinusZero : IOperand { public static double Value => -0.0; }
struct AboveMinusOne : IOperand { public static double Value => -0.9; }
struct MinusOne : IOperand { public static double Value => -1; }
struct TopOfSByte : IOperand { public static double Value => 127.9; }
struct BottomOfSByte : IOperand { public static double Value => -128.9; }
struct BelowSByte : IOperand { public static double Value => -129; }
struct TopOfByte : IOperand { public static double Value => 255.9; }
struct AboveByte : IOperand { public static double Value => 256; }
struct AboveInt16 : IOperand { public static double Value => 32768; }
struct AboveUInt16 : IOperand { public static double Value => 65536; }
struct TopOfInt32 : IOperand { public static double Value => 2147483647.9; }
struct AboveInt32 : IOperand { public static double Value => 2147483648; }
struct BottomOfInt32 : IOperand { public static double Value => -2147483648.9; }
struct BelowInt32 : IOperand { public static double Value => -2147483649; }
struct TopOfUInt32 : IOperand { public static double Value => 4294967295.9; }
struct AboveUInt32 : IOperand { public static double Value => 4294967296; }
struct TopOfInt64 : IOperand { public static double Value => 9223372036854774784.0; }
struct AboveInt64 : IOperand { public static double Value => 9223372036854775808.0; }
struct BottomOfInt64 : IOperand { public static double Value => -9223372036854775808.0; }
struct BelowInt64 : IOperand { public static double Value => -9223372036854777856.0; }
struct TopOfUInt64 : IOperand { public static double Value => 18446744073709549568.0; }
struct AboveUInt64 : IOperand { public static double Value => 18446744073709551616.0; }

static class Program
{
    static void Show<R>(Func<R> operation)
    {
        try { Console.Write(operation() + " "); }
        catch (ArithmeticException e) { Console.Write(e is OverflowException ? "overflow " : "by-zero "); }
    }

    static float Single<T>() where T : IOperand => (float)T.Value;

    static void FromSingle<T>() where T : IOperand
    {
        Console.Write($"float {Single<T>()}: ");
        Show(() => (sbyte)Single<T>()); Show(() => checked((sbyte)Single<T>()));
        Show(() => (byte)Single<T>()); Show(() => checked((byte)Single<T>()));
        Show(() => (short)Single<T>()); Show(() => checked((short)Single<T>()));
        Show(() => (ushort)Single<T>()); Show(() => checked((ushort)Single<T>()));
        Show(() => (int)Single<T>()); Show(() => checked((int)Single<T>()));
        Show(() => (uint)Single<T>()); Show(() => checked((uint)Single<T>()));
        Show(() => (long)Single<T>()); Show(() => checked((long)Single<T>()));
        Show(() => (ulong)Single<T>()); Show(() => checked((ulong)Single<T>()));
        Show(() => (nint)Single<T>()); Show(() => checked((nint)Single<T>()));
        Show(() => (nuint)Single<T>()); Show(() => checked((nuint)Single<T>()));
        Show(() => (float)Single<T>()); Show(() => (double)Single<T>());
        Console.WriteLine();
    }

    static double Double<T>() where T : IOperand => (double)T.Value;

    static void FromDouble<T>() where T : IOperand
    {
        Console.Write($"double {Double<T>()}: ");
        Show(() => (sbyte)Double<T>()); Show(() => checked((sbyte)Double<T>()));
        Show(() => (byte)Double<T>()); Show(() => checked((byte)Double<T>()));
        Show(() => (short)Double<T>()); Show(() => checked((short)Double<T>()));
        Show(() => (ushort)Double<T>()); Show(() => checked((ushort)Double<T>()));
        Show(() => (int)Double<T>()); Show(() => checked((int)Double<T>()));
        Show(() => (uint)Double<T>()); Show(() => checked((uint)Double<T>()));
        Show(() => (long)Double<T>()); Show(() => checked((long)Double<T>()));
        Show(() => (ulong)Double<T>()); Show(() => checked((ulong)Double<T>()));
        Show(() => (nint)Double<T>()); Show(() => checked((nint)Double<T>()));
        Show(() => (nuint)Double<T>()); Show(() => checked((nuint)Double<T>()));
        Show(() => (float)Double<T>()); Show(() => (double)Double<T>());
        Console.WriteLine();
    }

    static void Try<T>() where T : IOperand
    {
        FromSingle<T>();
        FromDouble<T>();
    }

    static void Both<T>() where T : IOperand
    {
        Variable.Value = T.Value;
        Try<T>();
        Try<Variable>();
    }

    static void Main()
    {
        Both<NaN>();
        Both<Infinity>();
        Both<MinusInfinity>();
        Both<MinusZero>();
        Both<AboveMinusOne>();
        Both<MinusOne>();
        Both<TopOfSByte>();
        Both<BottomOfSByte>();
        Both<BelowSByte>();
        Both<TopOfByte>();
        Both<AboveByte>();
        Both<AboveInt16>();
        Both<AboveUInt16>();
        Both<TopOfInt32>();
        Both<AboveInt32>();
        Both<BottomOfInt32>();
        Both<BelowInt32>();
        Both<TopOfUInt32>();
        Both<AboveUInt32>();
        Both<TopOfInt64>();
        Both<AboveInt64>();
        Both<BottomOfInt64>();
        Both<BelowInt64>();
        Both<TopOfUInt64>();
        Both<AboveUInt64>();
    }
}
