// Native code calls delegates that the program has dropped.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Program
{
    delegate int Callback(int value);

    [DllImport("dropped_delegates")] static extern void keep(int index, Callback callback);
    [DllImport("dropped_delegates")] static extern int call_kept(int index, int value);

    sealed class Stateless { public int Negate(int value) => -value; }
    sealed class Adder(int amount) { public int Add(int value) => value + amount; }

    static int Twice(int value) => 2 * value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference Register()
    {
        var twice = new Callback(Twice);
        keep(0, twice);
        keep(1, new Stateless().Negate);
        keep(2, value => value + 1);
        keep(3, new Adder(10).Add);
        return new WeakReference(twice);
    }

    static void Main()
    {
        WeakReference twice = Register();
        for (int i = 0; i < 1000; i++)
        {
            if (i % 250 == 0) GC.Collect();
            keep(4, new Adder(i).Add);
            keep(5, new Callback(Twice));
        }
        Console.WriteLine(twice.IsAlive);     // expect: False
        Console.WriteLine(call_kept(0, 21));  // expect: 42
        Console.WriteLine(call_kept(1, 5));   // expect: -5
        Console.WriteLine(call_kept(2, 5));   // expect: 6
        Console.WriteLine(call_kept(3, 5));
        // expect exit: -6
        // expect stderr: Adder::Add after it was collected
        // expect stderr: Program::keep
    }
}
