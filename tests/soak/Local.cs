// Work that stays in one process: threads, calls through native code, and code made at run time.
using System;
using System.Linq;
using System.Linq.Expressions;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

static class Threading
{
    [ThreadStatic] static Tree own;

    public static void Round(Random random)
    {
        PassTheTurn(random.Next(2, 5), random.Next());
        Tree[] trees = [.. Enumerable.Range(0, 8).Select(_ => Tree.Grow(random, 2))];
        Check.Equal(trees.Sum(tree => tree.Sum), Task.WhenAll(trees.Select(ThrowAndCatch)).Result.Sum());
    }

    static void PassTheTurn(int count, int seed)
    {
        const int Laps = 5;
        var gate = new object();
        int turn = 0;
        Thread[] threads = [.. Enumerable.Range(0, count).Select(index => new Thread(() => Play(index)))];
        foreach (Thread thread in threads) thread.Start();
        foreach (Thread thread in threads) thread.Join();
        Check.Equal(count * Laps, turn);
        Events.Count("threads started", count);

        void Play(int index)
        {
            Check.Equal(null, own);
            own = Tree.Grow(new Random(seed ^ index), 2);
            for (int lap = 0; lap < Laps; lap++)
            {
                lock (gate)
                {
                    while (turn % count != index) Monitor.Wait(gate);
                    turn++;
                    Monitor.PulseAll(gate);
                }
            }
            own.Verify();
        }
    }

    static async Task<long> ThrowAndCatch(Tree tree)
    {
        await Task.Yield();
        try { return tree.Left.Left.Left.Sum; }
        catch (NullReferenceException) when (tree.Verify() == tree.Sum) { return tree.Sum; }
    }
}

public static unsafe class Native
{
    delegate int Comparer(int* left, int* right);

    [DllImport("libc")] static extern void qsort(int[] items, nint count, nint size, Comparer compare);
    [DllImport("libc")] static extern int pthread_create(out nint thread, nint options, delegate* unmanaged<nint, nint> start, nint argument);
    [DllImport("libc")] static extern int pthread_join(nint thread, out nint result);

    public static void Round(Random random)
    {
        int[] items = [.. Enumerable.Range(0, 200).Select(_ => random.Next())];
        int[] sorted = [.. items.Order()];
        int calls = 0;
        qsort(items, items.Length, sizeof(int), (left, right) =>
        {
            calls++;
            return int.Parse($"{*left}").CompareTo(*right); // allocates, so that collections start under qsort
        });
        Check.Equal(true, items.SequenceEqual(sorted));

        int seed = random.Next();
        Check.Equal(0, pthread_create(out nint thread, 0, &GrowOnNativeThread, seed));
        Check.Equal(0, pthread_join(thread, out nint sum));
        Check.Equal(Tree.Grow(new Random(seed), 3).Sum, sum);
        Events.Count("calls from native code", calls + 1);
    }

    [UnmanagedCallersOnly]
    static nint GrowOnNativeThread(nint seed) => (nint)Tree.Grow(new Random((int)seed), 3).Verify();
}

static class Emitting
{
    public static void Round(Random random)
    {
        long factor = random.Next(1000);
        ParameterExpression tree = Expression.Parameter(typeof(Tree));
        Expression body = Expression.Multiply(Expression.Call(tree, nameof(Tree.Verify), null), Expression.Constant(factor));
        Func<Tree, long> scale = Expression.Lambda<Func<Tree, long>>(body, tree).Compile();
        Tree subject = Tree.Grow(random, 1);
        for (int calls = random.Next(3000); calls >= 0; calls--) Check.Equal(subject.Sum * factor, scale(subject));
        Thread.Sleep(5);
    }
}
