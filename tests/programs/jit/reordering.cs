// Loads, null checks and type initializers that look as if they could change places, and cannot.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Early { public static int Value = 1; }
static class Late { public static int Value; static Late() => Early.Value = 100; }

unsafe struct Wide { public fixed byte Gap[1_000_000]; public int Far; }
class Holder { public int Near; public object Item; public Wide Wide; }

unsafe static class Program
{
    [MethodImpl(NoInlining)]
    static int ReadBeforeInitializer(int rounds)
    {
        int sum = 0;
        do sum += Early.Value + Late.Value; while (--rounds > 0);
        return sum;
    }

    [MethodImpl(NoInlining)]
    static int FarThenNear(Holder holder) => holder.Wide.Far + holder.Near;

    [MethodImpl(NoInlining)]
    static int ElementThenLength(int[] array, int index) =>
        Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), index) + array.Length;

    [MethodImpl(NoInlining)]
    static bool IsCleared(Holder holder, ref nint item)
    {
        holder.Item = "set";
        item = 0;
        return holder.Item == null;
    }

    static int Second(int* numbers) => numbers[1];

    [MethodImpl(NoInlining)]
    static int SecondOfNull()
    {
        try { return Second(null); }
        catch (NullReferenceException) { return -1; }
    }

    [MethodImpl(NoInlining)]
    static int ReadUnlessNull(int* number)
    {
        try { return number != null ? *number : 0; }
        catch (NullReferenceException) { return -1; }
    }

    [MethodImpl(NoInlining)]
    static int* Next(int* number) => number + 1;

    static void ShowFailure(Func<int> read)
    {
        try { Console.WriteLine(read()); }
        catch (NullReferenceException) { Console.WriteLine("null"); }
    }

    static void Main()
    {
        Console.WriteLine(ReadBeforeInitializer(3));  // expect: 201
        var holder = new Holder();
        Console.WriteLine(IsCleared(holder, ref Unsafe.As<object, nint>(ref holder.Item)));  // expect: True
        ShowFailure(() => FarThenNear(null));  // expect: null
        ShowFailure(() => ElementThenLength(null, 1 << 20));  // expect: null
        Console.WriteLine(SecondOfNull());  // expect: -1
        Console.WriteLine(ReadUnlessNull(Next(null)));  // expect: -1
    }
}
