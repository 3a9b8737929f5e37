// AsAny, LPStruct, packed structs, converting function pointers, SuppressGCTransition and LibraryImport's output.
#pragma warning disable CS0618
using System;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Text;

static unsafe partial class Program
{
    const string Library = "rare_forms";

    [StructLayout(LayoutKind.Sequential)] class Pair { public int A; public bool B; }
    [StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { [MarshalAs(UnmanagedType.U1)] public bool Flag; public int Count; }
    delegate Packed PackedCallback(Packed value, int extra);

    [DllImport(Library)] static extern int sum_ints([In, Out, MarshalAs(UnmanagedType.AsAny)] object items, int count);
    [DllImport("libc")] static extern nint strlen([MarshalAs(UnmanagedType.AsAny)] object text);
    [DllImport(Library)] static extern int first_of_guid([MarshalAs(UnmanagedType.LPStruct)] ref Guid value);
    [DllImport(Library)] [return: MarshalAs(UnmanagedType.LPStruct)] static extern Guid some_guid();
    [DllImport(Library)] static extern Packed add_packed(int a, Packed p, double d, Packed q, int b);
    [DllImport(Library)] static extern int call_packed(PackedCallback callback);
    [DllImport(Library), SuppressGCTransition] static extern int is_even(int value);

    [LibraryImport(Library, SetLastError = true)] private static partial int fail_with(int code);
    [LibraryImport(Library, EntryPoint = "sum_ints")] private static partial int SumSpan(Span<int> items, int count);
    [LibraryImport(Library, EntryPoint = "is_even")] [return: MarshalAs(UnmanagedType.Bool)] private static partial bool IsEven(int value);
    [LibraryImport("libc", StringMarshalling = StringMarshalling.Utf8)] private static partial string strdup(string text);

    static nint CallFromDynamicMethod(nint function, string text)
    {
        var method = new DynamicMethod("Call", typeof(nint), [typeof(string), typeof(nint)]);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Ldarg_1);
        il.EmitCalli(OpCodes.Calli, CallingConvention.Cdecl, typeof(nint), [typeof(string)]);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<string, nint, nint>>()(text, function);
    }

    static void Main()
    {
        int[] numbers = [1, 2, 3];
        bool[] flags = [true, false, true];
        var pair = new Pair { A = 5, B = false };
        Console.WriteLine($"{sum_ints(numbers, 3)} {string.Join(',', numbers)} {sum_ints(flags, 2)} {string.Join(',', flags)}");
        Console.WriteLine($"{sum_ints(pair, 2)} {pair.A} {pair.B} {sum_ints(null, 0)}");
        Console.WriteLine($"{strlen("héllo")} {strlen(new StringBuilder("abc"))} {strlen(new[] { 'a', 'b', '\0' })}");
        Console.WriteLine($"{Marshal.ReadInt32(numbers, 4)} {Marshal.ReadInt32(pair, 4)}");
        try { strlen(new object()); }
        catch (ArgumentException) { Console.WriteLine("no layout"); }

        var guid = new Guid(33, 0, 0, new byte[8]);
        Console.WriteLine($"{first_of_guid(ref guid)} {guid} {some_guid()}");

        Packed sum = add_packed(1, new Packed { Flag = true, Count = 20 }, 300, new Packed { Flag = true, Count = 4000 }, 50000);
        Console.WriteLine($"{sum.Flag} {sum.Count} {call_packed((value, extra) => value with { Count = value.Count + extra })}");

        nint library = NativeLibrary.Load(Library, typeof(Program).Assembly, null);
        var isEven = (delegate* unmanaged<int, bool>)NativeLibrary.GetExport(library, "is_even");
        var sumArray = (delegate* unmanaged<int[], int, int>)NativeLibrary.GetExport(library, "sum_ints");
        var sumOne = (delegate* unmanaged<ref int, int, int>)NativeLibrary.GetExport(library, "sum_ints");
        var length = (delegate* unmanaged<string, nint>)NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "strlen");
        Console.WriteLine($"{isEven(4)} {isEven(5)} {sumArray(numbers, 3)} {sumOne(ref numbers[1], 1)} {numbers[1]} {length("héllo")}");
        Console.WriteLine(CallFromDynamicMethod((nint)length, "wörld"));

        var isEvenQuickly = (delegate* unmanaged[SuppressGCTransition]<int, int>)isEven;
        long total = 0;
        for (int i = 0; i < 50_000; i++) total += is_even(i) + isEvenQuickly(i);
        Console.WriteLine(total);

        Console.WriteLine($"{fail_with(13)} {Marshal.GetLastPInvokeError()} {SumSpan(numbers, 3)} {IsEven(2)} {strdup("wörld")}");
    }
}
