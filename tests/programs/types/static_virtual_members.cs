// Static abstract and static virtual members resolve through the type argument, its bases and its interfaces.
using System;

interface IUnit
{
    static abstract string Symbol { get; }
    static virtual int Scale() => 1;
    static virtual string Tag<T>() => "any " + typeof(T).Name;
}

interface IKilo : IUnit { static int IUnit.Scale() => 1000; }
interface IFrom<TSelf, TSource> { static abstract TSelf From(TSource source); }

struct Metre : IUnit { public static string Symbol => "m"; }
class Kilogram : IKilo { static string IUnit.Symbol => "kg"; }
class Inherits : Kilogram;
class Restates : Kilogram, IUnit { public static string Symbol => "t"; public static int Scale() => 1000000; }

struct Per<T> : IUnit where T : IUnit
{
    public static string Symbol => "1/" + T.Symbol;
    public static string Tag<U>() => "per " + T.Tag<U[]>();
}

record Length(int Value) : IFrom<Length, int>, IFrom<Length, string>
{
    public static Length From(int source) => new(source);
    public static Length From(string source) => new(source.Length);
}

static class Program
{
    static void Show<T>() where T : IUnit =>
        Console.WriteLine($"{T.Symbol} {T.Scale()} {T.Tag<byte>()} {new Func<int>(T.Scale)()}");

    static T Make<T, TSource>(TSource source) where T : IFrom<T, TSource> => T.From(source);

    static void Main()
    {
        Show<Metre>();
        Show<Kilogram>();
        Show<Inherits>();
        Show<Restates>();
        Show<Per<Per<Kilogram>>>();
        Console.WriteLine($"{Make<Length, int>(7)} {Make<Length, string>("abc")}");
    }
}
