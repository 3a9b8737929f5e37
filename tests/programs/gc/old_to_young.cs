// Every way of storing a young object into an old one keeps it alive through minor collections.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

record struct Pair(long Number, string Text);

class Holder
{
    public string Field, ByReference, Exchanged, Compared;
    public Pair Inline;
    public readonly string[] Large = new string[20_000], Copied = new string[2], Filled = new string[2];
    public readonly Pair[] Pairs = new Pair[2];
    public readonly string[,] Grid = new string[2, 2];
}

static class Program
{
    static Pair staticPair;
    [ThreadStatic] static string perThread;

    static string Young(char letter, int round) => new(letter, round + 1);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Store<T>(ref T slot, T value) => slot = value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fill(Holder old, int round)
    {
        old.Field = Young('a', round);
        Store(ref old.ByReference, Young('b', round));
        Interlocked.Exchange(ref old.Exchanged, Young('c', round));
        Interlocked.CompareExchange(ref old.Compared, Young('d', round), old.Compared);
        old.Inline = new Pair(round, Young('e', round));
        old.Large[^1] = Young('f', round);
        Array.Copy(new[] { Young('g', round), Young('h', round) }, old.Copied, 2);
        old.Filled.AsSpan().Fill(Young('i', round));
        Store(ref old.Pairs[1], new Pair(round, Young('j', round)));
        old.Grid[1, 1] = Young('k', round);
        staticPair = new Pair(round, Young('l', round));
        perThread = Young('m', round);
    }

    static void Main()
    {
        var old = new Holder();
        GC.Collect();
        GC.Collect();
        for (int round = 0; round < 3; round++)
        {
            Fill(old, round);
            GC.Collect(0);
            for (int i = 0; i < 2000; i++) GC.KeepAlive(Young('?', 8));
            Console.WriteLine(string.Join(" ", old.Field, old.ByReference, old.Exchanged, old.Compared, old.Inline.Text,
                old.Large[^1], old.Copied[1], old.Filled[1], old.Pairs[1].Text, old.Grid[1, 1], staticPair.Text,
                perThread));
        }
    }
}
