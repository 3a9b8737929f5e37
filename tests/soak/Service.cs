using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

public interface ICounter
{
    event Action<long> Changed;
    long Add(long amount);
}

public interface IService
{
    Tree Mirror(Tree tree);
    byte[] Reverse(byte[] bytes);
    int Descend(int depth, Func<int, int> back);
    ICounter NewCounter(long start);
    long AddTo(ICounter counter, long amount);
    Task<long> SumLater(Tree tree, Func<long, Task<long>> adjust);
    Task WaitForever(CancellationToken token);
    IAsyncEnumerable<int> Count(int count);
    void Throw(string message);
    string Measure();
}

public sealed class Counter(long total) : ICounter
{
    public event Action<long> Changed;

    public long Add(long amount)
    {
        total += amount;
        Changed?.Invoke(total);
        return total;
    }
}

public sealed class Service(Crew crew) : IService
{
    public Tree Mirror(Tree tree)
    {
        (tree.Left, tree.Right) = (tree.Right, tree.Left);
        return tree;
    }

    public byte[] Reverse(byte[] bytes) => [.. Enumerable.Reverse(bytes)];
    public int Descend(int depth, Func<int, int> back) => depth == 0 ? 0 : back(depth - 1) + 1;
    public ICounter NewCounter(long start) => new Counter(start);
    public long AddTo(ICounter counter, long amount) => counter.Add(amount);
    public Task WaitForever(CancellationToken token) => Task.Delay(Timeout.Infinite, token);
    public void Throw(string message) => throw new FormatException(message);

    public async Task<long> SumLater(Tree tree, Func<long, Task<long>> adjust)
    {
        await Task.Yield();
        return await adjust(tree.Verify());
    }

    public async IAsyncEnumerable<int> Count(int count)
    {
        for (int i = 0; i < count; i++)
        {
            await Task.Yield();
            yield return i;
        }
    }

    public string Measure()
    {
        string usage = null;
        crew.WhileResting(() => usage = Usage.Measure());
        return usage;
    }
}

// A client's side of each kind of call. Each returns how many calls crossed, callbacks included.
static class Conversation
{
    static readonly Func<IService, Random, int>[] Kinds = [Graph, Bytes, Nested, References, Tasks, Cancelled, Stream, Thrown];

    public static void Round(IService service, Random random) =>
        Events.Count("remote calls", Kinds[random.Next(Kinds.Length)](service, random));

    static int Graph(IService service, Random random)
    {
        Tree tree = Tree.Grow(random, random.Next(1, 7)), mirrored = service.Mirror(tree);
        Check.Equal((tree.Sum, tree.Left.Sum), (mirrored.Verify(), mirrored.Right.Sum));
        return 1;
    }

    static int Bytes(IService service, Random random)
    {
        var bytes = new byte[random.Next(1 << random.Next(19))];
        random.NextBytes(bytes);
        byte[] reversed = service.Reverse(bytes);
        Array.Reverse(bytes);
        Check.Equal(true, bytes.SequenceEqual(reversed));
        return 1;
    }

    static int Nested(IService service, Random random)
    {
        int depth = random.Next(12), thread = Environment.CurrentManagedThreadId;
        Check.Equal(depth, Down(depth));
        return 2 * depth + 1;

        int Down(int left)
        {
            Check.Equal(thread, Environment.CurrentManagedThreadId);
            return service.Descend(left, Down);
        }
    }

    static int References(IService service, Random random)
    {
        long start = random.Next(), heard = 0;
        ICounter counter = service.NewCounter(start);
        counter.Changed += total => heard = total;
        Check.Equal(start + 1, counter.Add(1));
        Check.Equal(start + 3, service.AddTo(counter, 2));
        Check.Equal(start + 3, heard);
        Check.Equal(start + 5, service.AddTo(new Counter(start), 5));
        return 8;
    }

    static int Tasks(IService service, Random random)
    {
        Tree[] trees = [.. Enumerable.Range(0, random.Next(1, 9)).Select(_ => Tree.Grow(random, 2))];
        long[] sums = Task.WhenAll(trees.Select(tree => service.SumLater(tree, Negate))).GetAwaiter().GetResult();
        Check.Equal(true, sums.SequenceEqual(trees.Select(tree => -tree.Sum)));
        return 2 * trees.Length;

        static Task<long> Negate(long sum) => Task.Run(() => -sum);
    }

    static int Cancelled(IService service, Random random)
    {
        using var source = new CancellationTokenSource();
        Task call = service.WaitForever(source.Token);
        Thread.Sleep(random.Next(2));
        source.Cancel();
        Check.Throws<OperationCanceledException>(call.GetAwaiter().GetResult);
        return 1;
    }

    static int Stream(IService service, Random random)
    {
        int count = random.Next(8);
        Check.Equal(true, service.Count(count).ToBlockingEnumerable().SequenceEqual(Enumerable.Range(0, count)));
        return count + 1;
    }

    static int Thrown(IService service, Random random)
    {
        string message = $"number {random.Next()}";
        Check.Equal(message, Check.Throws<FormatException>(() => service.Throw(message)).Message);
        return 1;
    }
}
