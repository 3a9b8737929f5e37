// Shifts and rotations of every width, by counts at and past the width.
// Each operand is tried as a constant, which an optimizing compiler folds, and then as a variable.
using System;

interface IOperand { static abstract int Value { get; } }
struct Variable : IOperand { public static int Value { get; set; } }
struct Zero : IOperand { public static int Value => 0; }
struct One : IOperand { public static int Value => 1; }
struct ThirtyOne : IOperand { public static int Value => 31; }
struct ThirtyTwo : IOperand { public static int Value => 32; }
struct ThirtyThree : IOperand { public static int Value => 33; }
struct SixtyThree : IOperand { public static int Value => 63; }
struct SixtyFour : IOperand { public static int Value => 64; }
struct MinusOne : IOperand { public static int Value => -1; }

static class Program
{
    static void Show<R>(Func<R> operation)
    {
        try { Console.Write(operation() + " "); }
        catch (ArithmeticException e) { Console.Write(e is OverflowException ? "overflow " : "by-zero "); }
    }

    static void Shift<T>(long wide) where T : IOperand
    {
        int narrow = (int)wide;
        Console.Write($"{wide:x} by {T.Value}: ");
        Show(() => narrow << T.Value); Show(() => narrow >> T.Value); Show(() => narrow >>> T.Value);
        Show(() => wide << T.Value); Show(() => wide >> T.Value); Show(() => wide >>> T.Value);
        Show(() => (sbyte)narrow >> T.Value); Show(() => (byte)(narrow << T.Value));
        Show(() => (short)narrow >>> T.Value); Show(() => (nuint)wide >> T.Value);
        Show(() => narrow << T.Value | narrow >>> 32 - T.Value); Show(() => wide >>> T.Value | wide << 64 - T.Value);
        Show(() => -5 >> T.Value); Show(() => 1L << T.Value); Show(() => T.Value << T.Value);
        Console.WriteLine();
    }

    static void Try<T>() where T : IOperand
    {
        foreach (long value in new[] { 1, -1, int.MinValue, long.MinValue, 0x0123456789abcdef }) Shift<T>(value);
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
        Both<ThirtyOne>();
        Both<ThirtyTwo>();
        Both<ThirtyThree>();
        Both<SixtyThree>();
        Both<SixtyFour>();
        Both<MinusOne>();
    }
}
