// Floating-point compares as values, branches and choices, and arithmetic, with NaN, infinities and signed zeros.
// Each operand is tried as a constant, which an optimizing compiler folds, and then as a variable.
using System;

interface IOperand { static abstract double Value { get; } }
struct Variable : IOperand { public static double Value { get; set; } }
struct NaN : IOperand { public static double Value => double.NaN; }
struct Zero : IOperand { public static double Value => 0; }
struct MinusZero : IOperand { public static double Value => -0.0; }
struct One : IOperand { public static double Value => 1; }
struct Infinity : IOperand { public static double Value => double.PositiveInfinity; }

static class Program
{
    static void Show<R>(Func<R> operation)
    {
        try { Console.Write(operation() + " "); }
        catch (ArithmeticException e) { Console.Write(e is OverflowException ? "overflow " : "by-zero "); }
    }

    static void CompareSingle<T>(float left) where T : IOperand
    {
        float right = (float)T.Value;
        Console.Write($"{left}, {right}: ");
        Value(left < right); if (left < right) Console.Write('y'); if (!(left < right)) Console.Write('n');
        Value(left <= right); if (left <= right) Console.Write('y'); if (!(left <= right)) Console.Write('n');
        Value(left > right); if (left > right) Console.Write('y'); if (!(left > right)) Console.Write('n');
        Value(left >= right); if (left >= right) Console.Write('y'); if (!(left >= right)) Console.Write('n');
        Value(left == right); if (left == right) Console.Write('y'); if (!(left == right)) Console.Write('n');
        Value(left != right); if (left != right) Console.Write('y'); if (!(left != right)) Console.Write('n');
        Console.Write($"{Math.Max(0u, left == right ? 1u : 0u)}{Math.Max(0u, left != right ? 1u : 0u)} ");
        Show(() => left + right); Show(() => left - right); Show(() => left * right); Show(() => left / right);
        Show(() => left % right); Show(() => -left); Show(() => Math.Min(left, right)); Show(() => Math.Max(left, right));
        Console.WriteLine();
    }

    static void CompareDouble<T>(double left) where T : IOperand
    {
        double right = (double)T.Value;
        Console.Write($"{left}, {right}: ");
        Value(left < right); if (left < right) Console.Write('y'); if (!(left < right)) Console.Write('n');
        Value(left <= right); if (left <= right) Console.Write('y'); if (!(left <= right)) Console.Write('n');
        Value(left > right); if (left > right) Console.Write('y'); if (!(left > right)) Console.Write('n');
        Value(left >= right); if (left >= right) Console.Write('y'); if (!(left >= right)) Console.Write('n');
        Value(left == right); if (left == right) Console.Write('y'); if (!(left == right)) Console.Write('n');
        Value(left != right); if (left != right) Console.Write('y'); if (!(left != right)) Console.Write('n');
        Console.Write($"{Math.Max(0u, left == right ? 1u : 0u)}{Math.Max(0u, left != right ? 1u : 0u)} ");
        Show(() => left + right); Show(() => left - right); Show(() => left * right); Show(() => left / right);
        Show(() => left % right); Show(() => -left); Show(() => Math.Min(left, right)); Show(() => Math.Max(left, right));
        Console.WriteLine();
    }

    static void Value(bool value) => Console.Write(value ? 1 : 0);

    static void Try<T>() where T : IOperand
    {
        foreach (double left in new[] { double.NaN, 0, -0.0, 1, -2.5, double.NegativeInfinity })
        {
            CompareSingle<T>((float)left);
            CompareDouble<T>(left);
        }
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
        Both<Zero>();
        Both<MinusZero>();
        Both<One>();
        Both<Infinity>();
    }
}
