// Memory stays flat over many unloads and dynamic methods. Arguments: how many of each. The figures go to stderr.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

public unsafe class Plugin : IComparable<int>
{
    struct Item { public int Number; public string Text; }
    class Failure(int number) : Exception { public int Number => number; }
    interface IUnknownToHost { }
    delegate int Comparison(int* left, int* right);

    static readonly List<Item> items = [];
    static long total;
    [ThreadStatic] static Plugin current;

    [DllImport("libc")] static extern int abs(int number);
    [DllImport("libc")] static extern void qsort(int* items, nint count, nint size, Comparison compare);
    [DllImport("libc")] static extern void qsort(int* items, nint count, nint size, delegate* unmanaged<int*, int*, int> compare);
    [UnmanagedCallersOnly] static int Descending(int* left, int* right) => *right - *left;

    public int CompareTo(int seed)
    {
        current = this;
        items.Add(new Item { Number = seed, Text = "item" });
        Func<int, int> twice = number => 2 * number;
        try { throw new Failure(twice(seed)); } catch (Failure failure) { total += failure.Number; }
        int* numbers = stackalloc[] { 2, 3, 1 };
        qsort(numbers, 3, sizeof(int), (left, right) => *left - *right);
        total += numbers[0];
        qsort(numbers, 3, sizeof(int), &Descending);
        total += numbers[0];
        return (int)total + abs(-items[0].Number) + ((object)items[0].Text is IUnknownToHost || current != this ? 1 : 0);
    }
}

static class Program
{
    const long Tolerance = 4 << 20;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool UnloadOnce(int seed)
    {
        AssemblyLoadContext first = new("first", isCollectible: true), second = new("second", isCollectible: true);
        Type Load(AssemblyLoadContext context) =>
            context.LoadFromAssemblyPath(typeof(Plugin).Assembly.Location).GetType("Plugin");
        Type plugin = Load(first);
        object pair = Activator.CreateInstance(typeof(KeyValuePair<,>).MakeGenericType(plugin, Load(second)));
        int result = ((IComparable<int>)Activator.CreateInstance(plugin)).CompareTo(seed);
        first.Unload();
        second.Unload();
        return result == 3 * seed + 4 && pair.GetType().IsCollectible;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool GenerateOnce(int seed)
    {
        var method = new DynamicMethod("Text", typeof(string), []);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldstr, "literal " + seed);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<string>>()() == "literal " + seed;
    }

    static long ResidentBytes()
    {
        for (int i = 0; i < 2; i++)
        {
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
            GC.WaitForPendingFinalizers();
        }
        return long.Parse(File.ReadAllText("/proc/self/statm").Split(' ')[1], CultureInfo.InvariantCulture) *
            Environment.SystemPageSize;
    }

    // The first two fifths warm up.
    static string Measure(string what, int count, Func<int, bool> step)
    {
        var resident = new long[5];
        for (int fifth = 0, seed = 0; fifth < resident.Length; fifth++)
        {
            for (int i = 0; i < count / resident.Length; i++)
            {
                if (!step(seed++)) return $"{what}: wrong result at {seed}";
            }
            resident[fifth] = ResidentBytes();
        }
        Console.Error.WriteLine($"{count} {what}, KiB resident: {string.Join(' ', Array.ConvertAll(resident, r => r >> 10))}");
        return $"{what}: {(resident[^1] - resident[1] < Tolerance ? "flat" : "growing")}";
    }

    static void Main(string[] arguments)
    {
        int Count(int index, int usual) => arguments.Length > index ? int.Parse(arguments[index]) : usual;
        Console.WriteLine(Measure("unloads", Count(0, 50), UnloadOnce));  // expect: unloads: flat
        Console.WriteLine(Measure("dynamic methods", Count(1, 1500), GenerateOnce));  // expect: dynamic methods: flat
    }
}
