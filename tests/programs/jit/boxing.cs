// The box, unbox and isinst sequences that a compiler folds in generic code, over each kind of type argument.
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

enum Colour { Red, Green }
interface ICounter { int Next(); }

struct Counter : ICounter
{
    int count;
    public int Next() => ++count;
    public override string ToString() => $"counted {count}";
}

interface ICell
{
    [UnscopedRef] ref int Reference();
    [UnscopedRef] Span<int> Span();
    [UnscopedRef] void Fill(out Span<int> span);
}

struct Cell(int value) : ICell
{
    int value = value;
    [UnscopedRef] public ref int Reference() => ref value;
    [UnscopedRef] public Span<int> Span() => new(ref value);
    [UnscopedRef] public void Fill(out Span<int> span) => span = new(ref value);
}

static class Program
{
    static string Cast<TFrom, TTo>(TFrom value)
    {
        try { return $"<{(TTo)(object)value}>"; }
        catch (Exception e) { return e.GetType().Name[..4]; }
    }

    static void Probe<T>(T value)
    {
        Console.Write($"{value == null} {default(T) == null} {typeof(T).IsValueType} {typeof(T) == typeof(int)} ");
        Console.Write($"{value is int} {value is int?} {value is Enum} {value is ValueType} {value is IComparable} ");
        Console.Write($"{(value is int n ? n : -1)} {value as string} {(object)value as int?} {value?.GetType()} ");
        Console.Write($"{(object)value == (object)value} {(value is ICounter c ? c.Next() : 0)} {value} ");
        Console.Write($"{Cast<T, int>(value)} {Cast<T, int?>(value)} {Cast<T, uint>(value)} {Cast<T, Colour>(value)} ");
        Console.WriteLine($"{Cast<T, Colour?>(value)} {Cast<T, string>(value)} {Cast<T, T>(value)}");
    }

    static string Mutate<T>(T counter) where T : ICounter
    {
        counter.Next();
        ((ICounter)counter).Next();
        return counter.ToString();
    }

    // These boxes outlive the call that they are made for.
    [MethodImpl(MethodImplOptions.NoInlining)] static ref int ReferenceInto(Cell cell) => ref ((ICell)cell).Reference();
    [MethodImpl(MethodImplOptions.NoInlining)] static Span<int> SpanOver(Cell cell) => ((ICell)cell).Span();
    [MethodImpl(MethodImplOptions.NoInlining)] static void Fill(Cell cell, out Span<int> span) => ((ICell)cell).Fill(out span);

    static void PointIntoBoxes()
    {
        ref int first = ref ReferenceInto(new Cell(1));
        Span<int> second = SpanOver(new Cell(2));
        Fill(new Cell(3), out Span<int> third);
        Console.WriteLine("the stack has been written over:");
        Console.WriteLine($"{first} {second[0]} {third[0]}");
    }

    static void Main()
    {
        Probe(5);
        Probe(5u);
        Probe((byte)200);
        Probe<int?>(6);
        Probe<int?>(null);
        Probe(Colour.Green);
        Probe<Colour?>(Colour.Green);
        Probe(new Counter());
        Probe<Counter?>(new Counter());
        Probe<ICounter>(new Counter());
        Probe("text");
        Probe<string>(null);
        Probe<object>(7);
        Console.WriteLine($"{Mutate(new Counter())}, {Mutate<ICounter>(new Counter())}");
        PointIntoBoxes();
    }
}
