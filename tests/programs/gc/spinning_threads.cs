// Collections go ahead while other threads spin without calls or allocate, and those threads' roots are updated.
using System;
using System.Linq;
using System.Threading;

record Link(int Value, Link Next);

static class Program
{
    static volatile bool stop;

    static int Spin(int[] cells)
    {
        while (!stop) cells[1] = cells[0];
        return cells[0];
    }

    static int Build(int length)
    {
        Link head = null;
        for (int i = 1; i <= length; i++) head = new Link(i, head);
        int sum = 0;
        for (; head != null; head = head.Next) sum += head.Value;
        return sum;
    }

    static void Main()
    {
        var results = new int[4];
        Thread[] threads = Enumerable.Range(0, results.Length)
            .Select(n => new Thread(() => results[n] = n == 0 ? Spin([42, 0]) : Build(n * 10_000)))
            .ToArray();
        foreach (Thread thread in threads) thread.Start();
        for (int i = 0; i < 10; i++)
        {
            GC.Collect(i % 3);
            Thread.Sleep(1);
        }
        stop = true;
        foreach (Thread thread in threads) thread.Join();
        Console.WriteLine(string.Join(" ", results));
    }
}
