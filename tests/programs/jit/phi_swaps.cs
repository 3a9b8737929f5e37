// Variables that trade places in a loop, and values read after their successor is made.
using System;

static class Program
{
    static string Swap(int n)
    {
        int a = 1, b = 2;
        for (int i = 0; i < n; i++) { int t = a; a = b; b = t; }
        return $"{a}{b}";
    }

    static string Rotate(int n)
    {
        double a = 1, b = 2, c = 3;
        string x = "x", y = "y", z = "z";
        for (int i = 0; i < n; i++)
        {
            (a, b, c) = (b, c, a);
            if (i % 3 == 1) continue;
            (x, y, z) = (z, x, y);
        }
        return $"{a}{b}{c}{x}{y}{z}";
    }

    static int LostCopy(int n)
    {
        int current = 0, previous;
        do { previous = current; current += 2; } while (current < n);
        return previous;
    }

    static (long, long) StructSwap(int n)
    {
        (long Low, long High) pair = (0, 1);
        while (n-- > 0) pair = (pair.High, pair.Low + pair.High);
        return pair;
    }

    // The loop has two entries.
    static int Irreducible(int n, int a, int b)
    {
        if (n % 2 == 1) goto second;
    first:
        (a, b) = (b, a + 1);
    second:
        (a, b) = (b * 2, a);
        if (n-- > 0) goto first;
        return a * 1000 + b;
    }

    static void Main()
    {
        for (int n = 0; n < 8; n++)
            Console.WriteLine($"{Swap(n)} {Rotate(n)} {LostCopy(n)} {StructSwap(n * 9)} {Irreducible(n, 1, 2)}");
    }
}
