using System;
using System.IO;
using System.Threading;
using Cilbridge;

public interface IWork
{
    string[] Pair(int number, string text);
    void Block();
    void Unblock();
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
    }
}
