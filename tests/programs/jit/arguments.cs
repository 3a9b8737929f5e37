// More arguments than registers, and structs of each class passed and returned by value.
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

record struct Odd(byte A, byte B, byte C);
record struct Floats(float X, float Y, float Z);
record struct Mixed(double Real, int Whole);
record struct Named(string Name, float Weight);
record struct Big(long A, string B, double C, Odd D, object E, decimal F);

static class Program
{
    [MethodImpl(NoInlining)]
    static string Scalars(sbyte a, double b, ushort c, float d, long e, double f, string g, float h, int i, double j,
        byte k, float l, short m, double n, bool o, float p, char q, double r, string s, float t) =>
        string.Join(" ", a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t);

    // Only one integer register is left for the struct.
    [MethodImpl(NoInlining)]
    static T Crowded<T>(long a, long b, long c, long d, long e, T value, long f, T other)
    {
        GC.Collect(0);
        return a + b + c + d + e + f == 21 ? value : other;
    }

    [MethodImpl(NoInlining)]
    static T Overwrite<T>(T value)
    {
        T original = value;
        Clear(ref value);
        return original;
    }

    [MethodImpl(NoInlining)]
    static void Clear<T>(ref T value) => value = default;

    [MethodImpl(NoInlining)]
    static Big Mirror(in Big big) => new((long)big.C, (string)big.E, big.A, big.D, big.B, big.F);

    [MethodImpl(NoInlining)]
    static string Rotate(int depth, int a, int b, int c, int d, int e, int f, int g) =>
        depth == 0 ? $"{a}{b}{c}{d}{e}{f}{g}" : Rotate(depth - 1, g, a, b, c, d, e, f) + ".";

    static void Pass<T>(T value)
    {
        Func<T, T> indirect = Overwrite;
        Console.WriteLine($"{Crowded(1, 2, 3, 4, 5, value, 6, default)} {Overwrite(value)} {indirect(value)} {value}");
    }

    static void Main()
    {
        Console.WriteLine(Scalars(-1, 2, 65535, 4, -5, 6, "g", 8, 9, 10, 255, 12, -13, 14, true, 16, 'q', 18, "s", 20));
        Pass(new Odd(1, 2, 3));
        Pass(new Floats(1.5f, 2.5f, 3.5f));
        Pass(new Mixed(0.25, -7));
        Pass(new Named(new string('n', 3), 9));
        Pass(Int128.MinValue + 5);
        var big = new Big(1, new string('b', 2), 3, new Odd(4, 5, 6), new string('e', 2), 7.5m);
        Pass(big);
        big = Mirror(in big);
        Console.WriteLine(big);
        Console.WriteLine(Rotate(3, 1, 2, 3, 4, 5, 6, 7));
    }
}
