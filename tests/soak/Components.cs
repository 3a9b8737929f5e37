using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Cilbridge;

public interface IPlugin
{
    long SumOfAreas(int count);
    int Sort(int seed);
    long Keep(Tree tree);
    ICounter NewCounter(long start);
    void Throw(string message);
}

// Each load brings new code, which starts quick, is optimized when it gets hot, and may be unloaded at any stage.
sealed class Components(string path, Peers peers)
{
    const int CollectionsToFree = 100;

    readonly ConcurrentQueue<WeakReference> disposed = new();

    public void InContext(Random random)
    {
        Component component = Component.Load(path, Isolation.Context);
        bool isLent = random.Next(4) == 0;
        disposed.Enqueue(UseInContext(component, isLent, random));
        // Unload forces a full collection, which abandons a marking cycle, so it is the rarer way.
        if (!isLent && random.Next(50) == 0) component.Unload();
        else component.Dispose();
    }

    public void InChild(Random random)
    {
        using Component component = Component.Load(path, Isolation.Process);
        IPlugin plugin = component.Create<IPlugin>("Plugin");
        Use(plugin, random);
        if (random.Next(2) == 0) return;

        using Process child = Process.GetProcessById(component.ProcessId);
        int delay = random.Next(20);
        var killer = new Thread(() => { Thread.Sleep(delay); child.Kill(); });
        killer.Start();
        Check.Throws<RemoteConnectionException>(() => { while (true) Use(plugin, random); });
        killer.Join();
        Events.Count("children killed");
    }

    // The steady peer lets go of what it was lent when it collects, and its word of that takes a moment to arrive.
    public void CheckFreed()
    {
        for (int i = 0; disposed.Any(type => type.IsAlive); i++)
        {
            if (i == CollectionsToFree) Check.Fail($"{disposed.Count(type => type.IsAlive)} contexts are never freed");
            peers.Steady.Measure();
            Thread.Sleep(i);
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        Events.Count("contexts freed", disposed.Count);
        disposed.Clear();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    WeakReference UseInContext(Component component, bool isLent, Random random)
    {
        IPlugin plugin = component.Create<IPlugin>("Plugin");
        Use(plugin, random);
        if (isLent) Check.Equal(9, peers.Steady.AddTo(plugin.NewCounter(4), 5));
        return new WeakReference(plugin.GetType(), trackResurrection: true);
    }

    static void Use(IPlugin plugin, Random random)
    {
        long count = random.Next(1 << random.Next(4, 18)), squares = count / 2;
        Check.Equal(count * (count - 1) / 2 + squares * 4, plugin.SumOfAreas((int)count));
        int seed = random.Next();
        Check.Equal(new Random(seed).GetItems<int>([.. Enumerable.Range(0, 1000)], 50).Min(), plugin.Sort(seed));
        Tree tree = Tree.Grow(random, 3);
        Check.Equal(tree.Sum, plugin.Keep(tree));
        Check.Equal(true, Check.Throws<FormatException>(() => plugin.Throw("no")).StackTrace.Contains("Plugin.Throw"));
    }
}
