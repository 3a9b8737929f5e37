// What goes by reference, and keeps its identity.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Cilbridge;

public interface ICounter { int Next(); }
public interface IPinger { int Ping(IPinger other, int depth); }
public record Envelope(string Label, ICounter Counter, Func<int, int> Twice);
public delegate bool TryParse(string text, out int number);

public sealed class Till : MarshalByRefObject
{
    int cents;

    public int Cents => cents;
    public void Add(int more) => cents += more;
    public override string ToString() => $"till with {cents}";
}

public abstract class Meter : MarshalByRefObject
{
    public abstract int Read();
    [MethodImpl(MethodImplOptions.Synchronized)]
    public int ReadTwice() => Read() + Read();
}

public interface IHub : IPinger
{
    event EventHandler<string> Said;
    ICounter Shared { get; }
    Till Till { get; }
    Meter Meter { get; }
    ICounter Fresh();
    bool IsShared(ICounter counter);
    ICounter Echo(ICounter counter);
    object EchoObject(object value);
    int Open(Envelope envelope);
    int Parse(TryParse parse);
    void Say(string text);
    int Listeners { get; }
    IEnumerable<int> Lazy();
    IReadOnlyList<int> Listed();
    void Append(IList<int> list);
}

class Counter : ICounter
{
    int count;

    public int Next() => Interlocked.Increment(ref count);
}

class Dial : Meter
{
    public override int Read() => 21;
}

class Pinger : IPinger
{
    readonly object gate = new();
    public readonly HashSet<int> Threads = [];

    public int Ping(IPinger other, int depth)
    {
        lock (gate)
        {
            Threads.Add(Environment.CurrentManagedThreadId);
            return depth == 0 ? 0 : 1 + other.Ping(this, depth - 1);
        }
    }
}

class Hub : Pinger, IHub
{
    public WeakReference Last;

    public event EventHandler<string> Said;
    public ICounter Shared { get; } = new Counter();
    public Till Till { get; } = new();
    public Meter Meter { get; } = new Dial();
    public ICounter Fresh() => (ICounter)(Last = new WeakReference(new Counter())).Target ?? Fresh();
    public bool IsShared(ICounter counter) => ReferenceEquals(counter, Shared);
    public ICounter Echo(ICounter counter) => counter;
    public object EchoObject(object value) => value;
    public int Open(Envelope envelope) => envelope.Twice(envelope.Counter.Next());
    public int Parse(TryParse parse) => parse("12", out int number) ? number : -1;
    public void Say(string text) => Said?.Invoke(this, text);
    public int Listeners => Said?.GetInvocationList().Length ?? 0;
    public IEnumerable<int> Lazy() => Enumerable.Range(1, 3).Select(n => n * n);
    public IReadOnlyList<int> Listed() => new List<int> { 4, 5 };
    public void Append(IList<int> list) => list.Add(list.Count);
}

class Program
{
    static bool Eventually(Func<bool> condition) => SpinWait.SpinUntil(() =>
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        return condition();
    }, 30_000);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void UseAndDrop(IHub hub) => hub.Fresh().Next();

    static void Main()
    {
        var served = new Hub();
        using var server = Remote.Serve(served, "unix:" + Path.Combine(Path.GetTempPath(), Path.GetRandomFileName()));
        var hub = Remote.Connect<IHub>(server.Address);

        Console.WriteLine($"{hub.Shared.Next()} {hub.Shared.Next()} {served.Shared.Next()}"); // expect: 1 2 3
        Console.WriteLine($"{ReferenceEquals(hub.Shared, hub.Shared)} {hub.IsShared(hub.Shared)}"); // expect: True True
        var mine = new Counter();
        Console.WriteLine($"{ReferenceEquals(hub.Echo(mine), mine)} {hub.Echo(null) is null}"); // expect: True True
        Console.WriteLine(ReferenceEquals(hub.EchoObject(hub), hub)); // expect: True
        Console.WriteLine(hub.Open(new Envelope("fields too", mine, n => 2 * n)) + " " + mine.Next()); // expect: 2 2
        Console.WriteLine(hub.Parse(int.TryParse)); // expect: 12

        Till till = hub.Till;
        till.Add(5);
        Console.WriteLine($"{Remote.IsProxy(till)} {till.Cents} {served.Till.Cents} {till}"); // expect: True 5 5 till with 5
        Console.WriteLine($"{hub.Meter.Read()} {hub.Meter.ReadTwice()} {ReferenceEquals(till, hub.Till)}"); // expect: 21 42 True

        Console.WriteLine($"{Remote.IsProxy(hub.Lazy())} {string.Join(",", hub.Lazy())}"); // expect: True 1,4,9
        Console.WriteLine($"{Remote.IsProxy(hub.Listed())} {string.Join(",", hub.Listed())}"); // expect: False 4,5
        var list = new List<int> { 7 };
        hub.Append(list);
        Console.WriteLine(string.Join(",", list)); // expect: 7,1

        var pinger = new Pinger();
        Console.WriteLine($"{pinger.Ping(hub, 1000)} on {pinger.Threads.Count} and {served.Threads.Count}"); // expect: 1000 on 1 and 1

        void Hear(object sender, string text) => Console.WriteLine($"{text} {ReferenceEquals(sender, hub)}");
        var leaver = Remote.Connect<IHub>(server.Address);
        leaver.Said += (_, _) => { };
        hub.Said += Hear;
        hub.Say("first"); // expect: first True
        Remote.Disconnect(leaver);
        hub.Say("past a dead subscriber"); // expect: past a dead subscriber True
        Console.WriteLine(Eventually(() => hub.Listeners == 1)); // expect: True
        hub.Said -= Hear;
        Console.WriteLine(hub.Listeners); // expect: 0

        ICounter held = hub.Fresh();
        WeakReference heldThere = served.Last;
        UseAndDrop(hub);
        Console.WriteLine($"{Eventually(() => !served.Last.IsAlive)} {heldThere.IsAlive}"); // expect: True True
        Remote.Disconnect(hub);
        Console.WriteLine(Eventually(() => !heldThere.IsAlive)); // expect: True
        GC.KeepAlive(held);
    }
}
