// System.GC beyond Collect: regions without collections, limits, generations and repeated finalization.
using System;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Threading;

static class Program
{
    const int Megabyte = 1 << 20;
    static object sink;
    static int finalized;

    class Counted { ~Counted() => finalized++; }

    static void Try(string what, Action action)
    {
        try { action(); Console.WriteLine($"{what}: done"); }
        catch (Exception error) { Console.WriteLine($"{what}: {error.GetType().Name}: {error.Message}"); }
    }

    static void Allocate(int megabytes)
    {
        for (int i = 0; i < megabytes * 1024; i++) sink = new byte[1000];
    }

    static void Regions()
    {
        Try("end without a start", GC.EndNoGCRegion);
        Try("callback without a start", () => GC.RegisterNoGCRegionCallback(1, () => { }));

        bool started = GC.TryStartNoGCRegion(64 * Megabyte);
        int before = GC.CollectionCount(0);
        Allocate(48);
        int during = GC.CollectionCount(0) - before;
        GCLatencyMode mode = GCSettings.LatencyMode;
        Try("set the latency", () => GCSettings.LatencyMode = GCLatencyMode.Batch);
        Try("end", GC.EndNoGCRegion);
        Console.WriteLine($"{started} {during} {mode} {GCSettings.LatencyMode}");

        GC.TryStartNoGCRegion(Megabyte);
        Try("start twice", () => GC.TryStartNoGCRegion(Megabyte));
        GC.Collect();
        Try("end after Collect", GC.EndNoGCRegion);

        GC.TryStartNoGCRegion(Megabyte);
        for (before = GC.CollectionCount(0); GC.CollectionCount(0) == before;) Allocate(1);
        Console.WriteLine(GCSettings.LatencyMode);
        Try("end after too much", GC.EndNoGCRegion);

        using var called = new ManualResetEventSlim();
        GC.TryStartNoGCRegion(32 * Megabyte);
        GC.RegisterNoGCRegionCallback(4 * Megabyte, called.Set);
        Try("second callback", () => GC.RegisterNoGCRegionCallback(Megabyte, () => { }));
        Console.WriteLine(called.IsSet);
        Allocate(16);
        Console.WriteLine(called.Wait(TimeSpan.FromMinutes(1)));
        Try("end", GC.EndNoGCRegion);
    }

    static void Notifications()
    {
        Console.WriteLine(GC.WaitForFullGCApproach(0));
        Try("register", () => GC.RegisterForFullGCNotification(10, 10));
        Console.WriteLine($"{GC.WaitForFullGCApproach(1)} {GC.WaitForFullGCComplete(1)}");
        GC.Collect();
        Console.WriteLine($"{GC.WaitForFullGCApproach(1)} {GC.WaitForFullGCComplete(1)}");
        Try("cancel", GC.CancelFullGCNotification);
        Console.WriteLine($"{GC.WaitForFullGCApproach(1)} {GC.WaitForFullGCComplete(1)}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Abandon(Action<object> prepare) => prepare(new Counted());

    static void CountFinalizations(string what, Action<object> prepare)
    {
        finalized = 0;
        Abandon(prepare);
        for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        Console.WriteLine($"{what}: finalized {finalized}");
    }

    static void Limits()
    {
        Try("refresh", GC.RefreshMemoryLimit);
        sink = new byte[32 * Megabyte];
        AppContext.SetData("GCHeapHardLimit", 1UL * Megabyte);
        Try("below the heap's size", GC.RefreshMemoryLimit);
        AppContext.SetData("GCHeapHardLimit", 256UL * Megabyte);
        Try("refresh", GC.RefreshMemoryLimit);
        Console.WriteLine(GC.GetGCMemoryInfo().TotalAvailableMemoryBytes / Megabyte);
        Try("past the limit", () => sink = new byte[300 * Megabyte]);
    }

    static void Main()
    {
        Regions();
        Notifications();
        CountFinalizations("registered again", GC.ReRegisterForFinalize);
        CountFinalizations("suppressed, registered", it => { GC.SuppressFinalize(it); GC.ReRegisterForFinalize(it); });
        CountFinalizations("registered, suppressed", it => { GC.ReRegisterForFinalize(it); GC.SuppressFinalize(it); });
        Try("fail point", () => new MemoryFailPoint(1).Dispose());
        Console.WriteLine($"{GC.GetGeneration(new byte[100_000])} {GC.GetGeneration(GC.AllocateArray<int>(1, pinned: true))}");
        Limits();
    }
}
