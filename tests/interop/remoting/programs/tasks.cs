// Tasks, cancellation, deadlines and streams.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Cilbridge;

public interface IJobs
{
    Task<int> Square(int number);
    ValueTask<(string, decimal)> Pair();
    ValueTask Nothing();
    Task Fail();
    Task Gated();
    Task Forever(CancellationToken token);
    void BlockForever(CancellationToken token);
    IAsyncEnumerable<int> Count(int limit, CancellationToken token = default);
    Task<int> Sum(IAsyncEnumerable<int> numbers);
    Task<string> Ask(Func<string, Task<string>> question);
}

class Jobs : IJobs
{
    public readonly SemaphoreSlim Started = new(0), Ended = new(0);
    public readonly TaskCompletionSource Gate = new();

    public async Task<int> Square(int number)
    {
        if (number % 2 == 0) await Task.Yield();
        return number * number;
    }

    public ValueTask<(string, decimal)> Pair() => new(("price", 1.50m));
    public async ValueTask Nothing() => await Task.Yield();
    public Task Gated() => Gate.Task;

    public async Task Fail()
    {
        await Task.Yield();
        throw new FormatException("later");
    }

    public async Task Forever(CancellationToken token)
    {
        Started.Release();
        await Task.Delay(-1, token).ContinueWith(_ => Ended.Release());
    }

    public void BlockForever(CancellationToken token) => Forever(token).Wait();

    public async IAsyncEnumerable<int> Count(int limit, [EnumeratorCancellation] CancellationToken token)
    {
        try
        {
            for (int i = 1; i <= limit; i++) yield return i;
            if (limit == 1) await Task.Delay(-1, token);
            if (limit == 2) throw new InvalidDataException("mid-stream");
        }
        finally
        {
            Ended.Release();
        }
    }

    public async Task<int> Sum(IAsyncEnumerable<int> numbers)
    {
        int sum = 0;
        await foreach (int number in numbers) sum += number;
        return sum;
    }

    public async Task<string> Ask(Func<string, Task<string>> question) => await question("why") + "!";
}

class Program
{
    static async Task Show(Func<Task> action)
    {
        try
        {
            await action();
            Console.WriteLine("done");
        }
        catch (Exception e)
        {
            Console.WriteLine(e is OperationCanceledException ? "cancelled" : e.GetType().Name);
        }
    }

    static async Task Main()
    {
        var served = new Jobs();
        using var server = Remote.Serve(served, "unix:" + Path.Combine(Path.GetTempPath(), Path.GetRandomFileName()));
        var jobs = Remote.Connect<IJobs>(server.Address);

        Task gated = jobs.Gated();
        Console.WriteLine((await Task.WhenAll(Enumerable.Range(0, 500).Select(jobs.Square))).Sum()); // expect: 41541750
        Console.WriteLine(gated.IsCompleted); // expect: False
        served.Gate.SetResult();
        await gated;
        await jobs.Nothing();
        Console.WriteLine(await jobs.Pair()); // expect: (price, 1.50)
        await Show(jobs.Fail); // expect: FormatException
        Console.WriteLine(await jobs.Ask(async text => { await Task.Yield(); return text + " not"; })); // expect: why not!

        // Each way of giving up reaches the method's token.
        async Task GiveUp(Func<CancellationToken, Task> call, Action<CancellationTokenSource> how)
        {
            var source = new CancellationTokenSource();
            Task running = call(source.Token);
            await served.Started.WaitAsync();
            how(source);
            await Show(() => running);
            await served.Ended.WaitAsync();
        }
        await GiveUp(jobs.Forever, source => source.Cancel()); // expect: cancelled
        await GiveUp(token => Task.Run(() => jobs.BlockForever(token)), source => source.Cancel()); // expect: cancelled
        IJobs hasty = Remote.WithTimeout(jobs, TimeSpan.FromMilliseconds(50));
        await GiveUp(hasty.Forever, _ => { }); // expect: TimeoutException
        await GiveUp(_ => Task.Run(() => hasty.BlockForever(default)), _ => { }); // expect: TimeoutException
        var other = Remote.Connect<IJobs>(server.Address);
        await GiveUp(other.Forever, _ => Remote.Disconnect(other)); // expect: RemoteConnectionException
        await Show(() => jobs.Forever(new CancellationToken(true))); // expect: cancelled

        Console.WriteLine(await jobs.Sum(jobs.Count(4))); // expect: 10
        await served.Ended.WaitAsync();
        await Show(() => jobs.Sum(jobs.Count(2))); // expect: InvalidDataException
        await served.Ended.WaitAsync();
        await foreach (int number in jobs.Count(int.MaxValue))
        {
            if (number == 3) break;
        }
        Console.WriteLine(served.Ended.Wait(0)); // expect: True
        var stop = new CancellationTokenSource();
        await Show(async () =>
        {
            await foreach (int number in jobs.Count(1, stop.Token)) stop.CancelAfter(20);
        }); // expect: cancelled
        Console.WriteLine(await served.Ended.WaitAsync(30_000)); // expect: True
    }
}
