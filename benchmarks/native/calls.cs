// Times one kind of native call, named by the argument, and prints its nanoseconds and a checksum.
// With no argument, lists the kinds.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Numerics;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

static unsafe partial class Program
{
    const string Library = "calls";
    const string Path = "/usr/share/dictionaries/english/words.txt";
    const int Count = 100_000;

    delegate long Step(long state, int index);

    [DllImport(Library)] static extern long scale(long value, int factor);
    [DllImport(Library, EntryPoint = "scale", SetLastError = true)] static extern long ScaleWithErrno(long value, int factor);
    [DllImport(Library)] static extern Vector3 shift(Vector3 vector, float by);
    [DllImport(Library)] static extern long measure(string text);
    [DllImport(Library)] static extern double last(double[] items, int count);
    [DllImport(Library)] static extern long identify(SafeFileHandle handle);
    [DllImport(Library)] static extern long fold(Step step, int count);
    [DllImport(Library)] static extern long fold(delegate* unmanaged<long, int, long> step, int count);

    [LibraryImport(Library, EntryPoint = "measure", StringMarshalling = StringMarshalling.Utf8)]
    private static partial long MeasureGenerated(string text);

    [UnmanagedCallersOnly] static long Mix(long state, int index) => state ^ index;

    static readonly double[] Items = [1, 2, 3, 4];
    static readonly SafeFileHandle Handle = new(7, ownsHandle: false);

    static readonly Dictionary<string, Func<long>> Kinds = new()
    {
        ["integers"] = () => { long sum = 0; for (int i = 0; i < Count; i++) sum += scale(i, 3); return sum; },
        ["SetLastError"] = () => { long sum = 0; for (int i = 0; i < Count; i++) sum += ScaleWithErrno(i, 3); return sum; },
        ["struct"] = () => { long sum = 0; for (int i = 0; i < Count; i++) sum += (long)shift(new(i, 1, 2), 1).X; return sum; },
        ["string"] = () => { long sum = 0; for (int i = 0; i < Count; i++) sum += measure(Path); return sum; },
        ["string, LibraryImport"] = () => { long sum = 0; for (int i = 0; i < Count; i++) sum += MeasureGenerated(Path); return sum; },
        ["array"] = () => { long sum = 0; for (int i = 0; i < Count; i++) sum += (long)last(Items, 4); return sum; },
        ["SafeHandle"] = () => { long sum = 0; for (int i = 0; i < Count; i++) sum += identify(Handle); return sum; },
        ["callback, delegate"] = () => fold((state, index) => state ^ index, Count),
        ["callback, UnmanagedCallersOnly"] = () => fold(&Mix, Count),
    };

    static void Main(string[] arguments)
    {
        if (arguments.Length == 0)
        {
            Console.WriteLine(string.Join('\n', Kinds.Keys));
            return;
        }
        long checksum = 0;
        TimeSpan best = TimeSpan.MaxValue;
        for (var whole = Stopwatch.StartNew(); whole.ElapsedMilliseconds < 700;)
        {
            long start = Stopwatch.GetTimestamp();
            checksum = Kinds[arguments[0]]();
            TimeSpan taken = Stopwatch.GetElapsedTime(start);
            if (taken < best) best = taken;
        }
        Console.WriteLine($"{best.TotalNanoseconds / Count} {checksum}");
    }
}
