// The component. It uses each kind of thing that ties a context to the rest of the runtime.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

public sealed unsafe class Plugin : IPlugin
{
    interface IShape { long Area { get; } }
    sealed record Strip(long Length) : IShape { public long Area => Length; }
    readonly record struct Flag(long Length, long Side) : IShape { public long Area => Length + Side * Side; }

    sealed class Kept(Tree tree)
    {
        ~Kept() => tree.Verify();
        public long Sum => tree.Verify();
    }

    sealed class OwnCounter(long total) : ICounter
    {
        public event Action<long> Changed { add { } remove { } }
        public long Add(long amount) => total += amount;
    }

    delegate int Comparer(int* left, int* right);

    static readonly Dictionary<Flag, Kept> shared = [];
    [ThreadStatic] static Kept own;

    [DllImport("libc")] static extern void qsort(int[] items, nint count, nint size, Comparer compare);

    // The second half has another shape, which fails the guards that the first half's profile suggests.
    public long SumOfAreas(int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += AreaOf(i < count - count / 2 ? new Strip(i) : new Flag(i, 2));
        return sum;
    }

    public int Sort(int seed)
    {
        int[] items = new Random(seed).GetItems<int>([.. Enumerable.Range(0, 1000)], 50);
        qsort(items, items.Length, sizeof(int), (left, right) => new Strip(*left).Area.CompareTo(*right));
        return items[0];
    }

    public long Keep(Tree tree)
    {
        shared[new Flag(1, 2)] = new Kept(tree);
        own = new Kept(tree);
        return Math.Min(own.Sum, shared.Values.Single().Sum);
    }

    public ICounter NewCounter(long start) => new OwnCounter(start);

    public void Throw(string message) => throw new FormatException(message);

    static long AreaOf(IShape shape) => shape.Area;
}
