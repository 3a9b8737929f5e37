using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

// Threads that each repeat a round of work. A round that throws ends the process.
public sealed class Crew(int seed)
{
    // All processes work in the same part of each period: they run side by side, on about one core in all.
    const int PeriodMilliseconds = 200;
    static readonly int BusyMilliseconds = PeriodMilliseconds / Environment.ProcessorCount;

    readonly ConcurrentDictionary<string, long> rounds = new();
    readonly List<Thread> workers = [];
    readonly ReaderWriterLockSlim working = new();
    readonly ManualResetEvent stopped = new(false);

    public IEnumerable<(string, long)> Rounds => rounds.Select(pair => (pair.Key, pair.Value));
    public bool HasAllWorked => rounds.Values.All(count => count > 0);

    public void Add(string name, int threads, Action<Random> round, int restMilliseconds = 0)
    {
        for (int i = 0; i < threads; i++)
        {
            string key = $"{name}#{i}";
            var random = new Random(seed * 101 + workers.Count);
            rounds[key] = 0;
            workers.Add(new Thread(() => Work(key, round, random, restMilliseconds)) { Name = key });
            workers[^1].Start();
        }
    }

    public void WhileResting(Action action)
    {
        working.EnterWriteLock();
        action();
        working.ExitWriteLock();
    }

    public void Stop()
    {
        stopped.Set();
        foreach (Thread worker in workers) worker.Join();
    }

    void Work(string key, Action<Random> round, Random random, int restMilliseconds)
    {
        while (!stopped.WaitOne(random.Next(2 * restMilliseconds)))
        {
            int phase = (int)(Environment.TickCount64 % PeriodMilliseconds);
            if (phase >= BusyMilliseconds) Thread.Sleep(PeriodMilliseconds - phase);
            working.EnterReadLock();
            round(random);
            working.ExitReadLock();
            rounds[key]++;
        }
    }
}

static class Events
{
    static readonly ConcurrentDictionary<string, long> counts = new();

    public static IEnumerable<(string, long)> Counts => counts.Select(pair => (pair.Key, pair.Value));

    public static void Count(string name, long times = 1) => counts.AddOrUpdate(name, times, (_, count) => count + times);
}

// A wrong answer ends the process, so that no handler on the way can hide it.
public static class Check
{
    public static void Equal<T>(T expected, T actual, [CallerArgumentExpression(nameof(actual))] string what = "")
    {
        if (!EqualityComparer<T>.Default.Equals(expected, actual)) Fail($"{what} is {actual}, not {expected}");
    }

    public static T Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T thrown) { return thrown; }
        Fail($"no {typeof(T).Name} was thrown");
        return null;
    }

    public static void Fail(string why) => Environment.FailFast($"Wrong answer: {why}");
}
