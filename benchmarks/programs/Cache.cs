// A cache of small linked objects, a tenth of which is replaced each second, in random places.
// Arguments: megabytes, seconds, and the mean number of objects in an entry. Prints "name nanoseconds checksum" a line.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;

static class Cache
{
    const int NodeBytes = 48;
    const int EntriesPerBatch = 64;

    sealed class Node
    {
        public Node Next;
        public long Key, Version, Value;
    }

    static Node[] entries;
    static int meanLength;
    static ulong seed = 1;

    static int Below(int bound)
    {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        return (int)((seed >> 32) * (ulong)bound >> 32);
    }

    static void Fill(int key, long version)
    {
        Node head = null;
        for (int left = 1 + Below(2 * meanLength - 1); left > 0; left--)
            head = new Node { Next = head, Key = key, Version = version, Value = left };
        entries[key] = head;
    }

    static long Checksum()
    {
        long total = 0;
        foreach (Node head in entries)
            for (Node node = head; node != null; node = node.Next) total = total * 31 + node.Key + node.Version + node.Value;
        return total;
    }

    // Milliseconds for which a collection stopped this batch, or zero.
    static double ReplaceBatch(long version)
    {
#if MONO
        // Mono does not report its pauses, but a batch itself takes only microseconds.
        int collections = GC.CollectionCount(0) + GC.CollectionCount(1);
        long start = Stopwatch.GetTimestamp();
        for (int i = 0; i < EntriesPerBatch; i++) Fill(Below(entries.Length), version);
        if (GC.CollectionCount(0) + GC.CollectionCount(1) == collections) return 0;
        return (Stopwatch.GetTimestamp() - start) * 1e3 / Stopwatch.Frequency;
#else
        for (int i = 0; i < EntriesPerBatch; i++) Fill(Below(entries.Length), version);
        TimeSpan earlier = pausedSoFar;
        pausedSoFar = GC.GetTotalPauseDuration();
        return (pausedSoFar - earlier).TotalMilliseconds;
#endif
    }

#if !MONO
    static TimeSpan pausedSoFar;
#endif

    static List<double> Churn(int seconds)
    {
        var pauses = new List<double>();
        double batchesPerMillisecond = entries.Length / 10.0 / EntriesPerBatch / 1000;
        ReplaceBatch(1); // takes the pauses of filling off the count
        var clock = Stopwatch.StartNew();
        for (long batch = 0; batch < batchesPerMillisecond * seconds * 1000; batch++)
        {
            while (batch > batchesPerMillisecond * clock.ElapsedMilliseconds) Thread.Sleep(1);
            double pause = ReplaceBatch(batch);
            if (pause > 0) pauses.Add(pause);
        }
        return pauses;
    }

    static void Main(string[] arguments)
    {
        meanLength = int.Parse(arguments[2]);
        entries = new Node[(long.Parse(arguments[0]) << 20) / (meanLength * NodeBytes + 8)];
        for (int key = 0; key < entries.Length; key++) Fill(key, 0);

        List<double> pauses = Churn(int.Parse(arguments[1]));
        pauses.Sort();
        var watch = Stopwatch.StartNew();
        GC.Collect();
        double forced = watch.Elapsed.TotalMilliseconds;

        long checksum = Checksum();
        void Print(string name, double milliseconds) => Console.WriteLine($"{name} {milliseconds * 1e6:F0} {checksum}");
        Print("p99", pauses.ElementAtOrDefault((int)Math.Ceiling(pauses.Count * 0.99) - 1));
        Print("longest", pauses.LastOrDefault());
        Print("total", pauses.Sum());
        Print("forced", forced);
    }
}
