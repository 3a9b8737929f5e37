// An interior pointer alone keeps its object alive and follows it, even from just past an array's end.
using System;
using System.Runtime.CompilerServices;

class Cell { public long Padding; public (int Number, string Text) Value; }

static unsafe class Program
{
    static void Churn()
    {
        for (int i = 0; i < 1000; i++) GC.KeepAlive(new byte[i % 90]);
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ref (int Number, string Text) IntoObject() => ref new Cell { Value = (5, new string('t', 2)) }.Value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Span<long> IntoArray(int length) => new long[length].AsSpan(length - 2);

    static void Main()
    {
        ref var field = ref IntoObject();
        Span<long> small = IntoArray(4), large = IntoArray(50_000);
        ReadOnlySpan<char> letters = string.Concat("abc", 123.ToString()).AsSpan(2, 3);
        ref long end = ref Unsafe.Add(ref IntoArray(3)[1], 1);
        small[1] = 11;
        large[1] = 12;
        Unsafe.Subtract(ref end, 1) = 13;
        Churn();
        field.Number++;
        Churn();
        Console.WriteLine($"{field} {small[1]} {large[1]} {letters} {Unsafe.Subtract(ref end, 1)}");

        var bytes = new byte[16];
        fixed (byte* pinned = &bytes[3])
        {
            Churn();
            *pinned = 14;
            Console.WriteLine($"{bytes[3]} {pinned == Unsafe.AsPointer(ref bytes[3])}");
        }
    }
}
