// A finalizer can revive its object: short weak references are cleared by then, long and dependent ones are not.
using System;
using System.Runtime.CompilerServices;

class Phoenix
{
    public static Phoenix Revived;
    public static int Deaths;

    ~Phoenix()
    {
        if (++Deaths == 1) Revived = this;
    }
}

static class Program
{
    static readonly ConditionalWeakTable<Phoenix, string> notes = new();
    static WeakReference shortLived, tracking;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Hatch()
    {
        var phoenix = new Phoenix();
        shortLived = new WeakReference(phoenix);
        tracking = new WeakReference(phoenix, trackResurrection: true);
        notes.Add(phoenix, new string('n', 4));
        GC.SuppressFinalize(new Phoenix());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Release()
    {
        Console.WriteLine(notes.TryGetValue(Phoenix.Revived, out string note) ? note : "lost");
        GC.ReRegisterForFinalize(Phoenix.Revived);
        Phoenix.Revived = null;
    }

    static void CollectAndShow()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect();
        Console.WriteLine($"{Phoenix.Deaths} {shortLived.IsAlive} {tracking.IsAlive}");
    }

    static void Main()
    {
        Hatch();
        CollectAndShow();
        Release();
        CollectAndShow();
    }
}
