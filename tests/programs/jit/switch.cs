// Jump tables with holes, shared targets, a biased or negative selector, and values that flow through them.
using System;

static class Program
{
    static int Dense(int x, int carried)
    {
        switch (x)
        {
            case -2: carried += 1; break;
            case -1: case 1: case 5: carried *= 3; break;
            case 0: carried = -carried; goto case 3;
            case 3: carried += 100; break;
            case 4: break;
            default: return -1;
        }
        return carried;
    }

    static char Wide(long x) => x switch { 0 => 'a', 1 => 'b', 2 => 'c', 3 => 'd', 1L << 32 => 'e', _ => '-' };

    static int Text(string s) =>
        s switch { "a" => 1, "bb" => 2, "bc" => 3, "ccc" => 4, "" => 5, null => 6, "dd" => 7, "eeee" => 8, _ => 0 };

    static long Interpret(ReadOnlySpan<byte> code)
    {
        long a = 1, b = 2;
        for (int at = 0; ; at++)
        {
            switch (code[at])
            {
                case 0: (a, b) = (b, a); continue;
                case 1: a += b; continue;
                case 2: b *= 3; continue;
                case 3: if (a < 1000) at = -1; continue;
                default: return a * 31 + b;
            }
        }
    }

    static void Main()
    {
        foreach (int x in new[] { int.MinValue, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, int.MaxValue })
            Console.WriteLine($"{x}: {Dense(x, 7)} {Wide(x)} {Wide((1L << 32) + x)}");
        foreach (string s in new[] { "a", "bb", "bc", "bd", "ccc", "", null, "eeee" }) Console.Write(Text(s));
        Console.WriteLine($" {Dense(0, 1)} {Dense(99, 1)} {Interpret([1, 2, 0, 3, 9])}");
    }
}
