using System;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Cilbridge;

public interface IWork
{
    string[] Pair(int number, string text);
    void Block();
    void Unblock();
    Task Doze(int milliseconds);
}

class Work : IWork
{
    public readonly ManualResetEventSlim Blocked = new();
    readonly ManualResetEventSlim released = new();

    public string[] Pair(int number, string text)
    {
        if (number % 100 == 0) GC.Collect(); // while other threads wait for replies
        return [number.ToString(), text];
    }

    public void Block()
    {
        Blocked.Set();
        released.Wait();
    }

    public Task Doze(int milliseconds)
    {
        Thread.Sleep(milliseconds);
        return Task.CompletedTask;
    }

    public void Unblock() => released.Set();
}

class Program
{
    static void Main()
    {
        var work = new Work();
        using var server = Remote.Serve(work, "unix:" + Path.Combine(Path.GetTempPath(), Path.GetRandomFileName()));
        var remote = Remote.Connect<IWork>(server.Address);
        var slow = new Thread(remote.Block);
        slow.Start();
        work.Blocked.Wait();

        int right = 0;
        var callers = new Thread[4];
        for (int i = 0; i < callers.Length; i++)
        {
            string name = "caller " + i;
            callers[i] = new Thread(() =>
            {
                for (int number = 0; number < 250; number++)
                {
                    string[] pair = remote.Pair(number, name);
                    if (pair[0] == number.ToString() && pair[1] == name) Interlocked.Increment(ref right);
                }
            });
            callers[i].Start();
        }
        foreach (Thread caller in callers) caller.Join();
        Console.WriteLine(right); // expect: 1000

        remote.Unblock();
        slow.Join();
        Console.WriteLine("the slow call returned"); // expect: the slow call returned

        // More than may hold a thread: the rest wait their turn, unless the first are stuck.
        Task.WaitAll(Enumerable.Range(0, 300).Select(_ => remote.Doze(500)));
        Task[] stuck = [.. Enumerable.Range(0, 300).Select(_ => remote.Doze(Timeout.Infinite))];
        Console.WriteLine(Task.WhenAny(stuck).Result.Exception.InnerException.Message);
        // expect: IWork::Doze failed: more than 256 calls in flight hold a thread
        Environment.Exit(0);
    }
}
