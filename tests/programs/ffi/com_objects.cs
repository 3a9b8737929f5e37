// [GeneratedComInterface] and ComWrappers in both directions, against C++.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

[GeneratedComInterface, Guid("00000001-0002-0003-0000-000000000004")]
partial interface ICounter { int Add(int amount); }

[GeneratedComInterface, Guid("00000001-0002-0003-0000-000000000005")]
partial interface IResettable { void Reset(); }

[GeneratedComInterface, Guid("00000001-0002-0003-0000-000000000006")]
partial interface IAbsent { void Vanish(); }

[GeneratedComClass]
partial class ManagedCounter : ICounter, ICustomQueryInterface
{
    int total;

    public int Add(int amount) => amount < 0 ? throw new OverflowException() : total += amount;

    public CustomQueryInterfaceResult GetInterface(ref Guid id, out nint result)
    {
        Console.WriteLine($"asked for {id}");
        result = 0;
        return CustomQueryInterfaceResult.NotHandled;
    }
}

static partial class Program
{
    const string Library = "com_objects";

    [LibraryImport(Library)] private static partial ICounter make_counter();
    [LibraryImport(Library)] private static partial int live_counters();
    [LibraryImport(Library)] private static partial uint hold(nint unknown);
    [LibraryImport(Library)] private static partial uint let_go();
    [LibraryImport(Library)] private static partial int ask_held_for_other();
    [LibraryImport(Library)] private static partial int add_to_held(int amount, out int total);

    static void Collect()
    {
        for (int i = 0; i < 3; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void UseNativeObject()
    {
        ICounter counter = make_counter();
        Console.WriteLine($"{counter.Add(2)} {counter.Add(3)} live {live_counters()}");
        ((IResettable)counter).Reset();
        Console.WriteLine($"{counter.Add(1)} {counter is IResettable} {counter is IAbsent}");
        try { counter.Add(-1); }
        catch (Exception exception) { Console.WriteLine($"{exception.GetType().Name} {exception.HResult:X}"); }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference GiveManagedObject()
    {
        var wrappers = new StrategyBasedComWrappers();
        var counter = new ManagedCounter();
        nint unknown = wrappers.GetOrCreateComInterfaceForObject(counter, CreateComInterfaceFlags.None);
        Console.WriteLine($"references {hold(unknown)} {Marshal.Release(unknown)}");
        Console.WriteLine(ComWrappers.TryGetObject(unknown, out object back) && back == counter);
        return new WeakReference(counter);
    }

    static void Main()
    {
        UseNativeObject();
        Collect();
        Console.WriteLine($"live {live_counters()}");

        WeakReference managed = GiveManagedObject();
        Collect();
        Console.WriteLine($"alive {managed.IsAlive}");
        Console.WriteLine($"{add_to_held(7, out int total):X} {total}");
        Console.WriteLine($"{add_to_held(-1, out _):X} {ask_held_for_other():X}");
        Console.WriteLine($"references {let_go()}");
        Collect();
        Console.WriteLine($"alive {managed.IsAlive}");
    }
}
