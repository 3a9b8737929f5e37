// The box, unbox and isinst sequences that a compiler folds in generic code, over each kind of type argument.
using System;

enum Colour { Red, Green }
interface ICounter { int Next(); }

struct Counter : ICounter
{
    int count;
    public int Next() => ++count;
    public override string ToString() => $"counted {count}";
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
    }
}
