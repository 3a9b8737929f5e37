// Stack allocations are zeroed, aligned and distinct, and survive calls with stack arguments and exceptions.
using System;
using System.Runtime.CompilerServices;

static unsafe class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Sum(long a, long b, long c, long d, long e, long f, long g, long h) =>
        h < 0 ? throw new ArgumentException() : a + b + c + d + e + f + g + h;

    static string AcrossHandlers(int size)
    {
        byte* block = stackalloc byte[size];
        var bytes = new Span<byte>(block, size);
        bool clean = !bytes.ContainsAnyExcept((byte)0) && (nuint)block % 8 == 0;
        long total = 0;
        bytes.Fill(7);
        try
        {
            Span<long> inner = stackalloc long[size];
            inner.Fill(-1);
            total = Sum(1, 2, 3, 4, 5, 6, 7, 8);
            Sum(1, 2, 3, 4, 5, 6, 7, inner[size - 1]);
        }
        catch (ArgumentException) when (block[0] == 7) { total += Sum(1, 1, 1, 1, 1, 1, 1, block[size - 1]); }
        finally { block[0]++; }
        return $"{clean} {total} {block[0]} {bytes.Count((byte)7)}";
    }

    static int InALoop(int count)
    {
        int** blocks = stackalloc int*[count];
        for (int i = 0; i < count; i++)
        {
            int* block = stackalloc int[i + 1];
            block[i] = i * i;
            blocks[i] = block;
        }
        int sum = 0;
        for (int i = 0; i < count; i++) sum += blocks[i][i];
        return sum;
    }

    static void Main()
    {
        foreach (int size in new[] { 1, 15, 16, 17, 4096, 70000 }) Console.WriteLine(AcrossHandlers(size));
        Console.WriteLine($"{InALoop(0)} {InALoop(100)}");
    }
}
