// An allocation that cannot be made throws, and the heap goes on working.
using System;

static class Program
{
    static void Try(Func<long, object> allocate, long length)
    {
        try { Console.WriteLine(allocate(length).GetType()); }
        catch (Exception e) { Console.WriteLine(e.GetType()); }
    }

    static void Main()
    {
        Try(n => new byte[(int)n], -1);
        Try(n => new byte[(int)n], int.MaxValue);
        Try(n => new long[n], 1L << 40);
        Try(n => new int[(int)n, (int)n], 1 << 20);
        Try(n => new int[1, (int)n], -1);
        Try(n => new string('x', (int)n), int.MaxValue);
        Try(n => new object[n], 100_000);
    }
}
