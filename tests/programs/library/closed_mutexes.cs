// A mutex that is closed while a thread owns it is freed then, not when that thread ends.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class Program
{
    [InlineArray(10)]
    struct MallocTotals
    {
        public const int BytesInUse = 7;
        long first;
    }

    [DllImport("libc")]
    static extern MallocTotals mallinfo2();

    static long BytesInUseAfter(int mutexes)
    {
        for (int i = 0; i < mutexes; i++) new Mutex(initiallyOwned: true).Dispose();
        GC.Collect();
        MallocTotals totals = mallinfo2();
        return totals[MallocTotals.BytesInUse];
    }

    static void Main()
    {
        const int Count = 40_000;
        long before = BytesInUseAfter(Count);
        Console.WriteLine((BytesInUseAfter(Count) - before) / Count < 50); // expect: True
    }
}
