// What only the whole process shows: crashes, resident memory and mappings.
using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;

static class Program
{
    delegate int Callback(int value);

    [DllImport("process")] static extern int crash_on_null();
    [DllImport("process")] static extern int crash_on_abort();
    [DllImport("process")] static extern int crash_on_division(int zero);
    [DllImport("process")] static extern void crash_on_own_thread(nint aborts);
    [DllImport("process")] static extern int call(Callback callback, int value);
    [DllImport("process")] static extern int call(nint callback, int value);

    static Callback Adding(int amount) => value => value + amount;
    static int Crashing(int value) => crash_on_null();

    // Prints the peak of resident memory, in KiB, after each half.
    static string PeakKibibytes() => File.ReadLines("/proc/self/status").First(line => line.StartsWith("VmHWM"))[6..^2];

    static void MakeLambdas(int count)
    {
        string halfway = PeakKibibytes(); // the first reading loads code, which must not count as growth
        nint first = Marshal.GetFunctionPointerForDelegate(Adding(0));
        for (int i = 1; i <= count; i++)
        {
            Callback callback = Adding(i);
            if (call(callback, 1) != i + 2) throw new InvalidOperationException("a thunk reached another delegate");
            if (Marshal.GetFunctionPointerForDelegate(callback) == first) throw new InvalidOperationException("an address was reused");
            if (i == count / 2) halfway = PeakKibibytes();
        }
        string end = PeakKibibytes();
        Console.WriteLine($"{halfway} {end}");
        call(first, 0);
    }

    static void Main(string[] arguments)
    {
        switch (arguments[0])
        {
            case "null": call(Crashing, 0); break;
            case "abort": crash_on_abort(); break;
            case "division": crash_on_division(0); break;
            case "thread": crash_on_own_thread(0); break;
            case "thread abort": crash_on_own_thread(1); break;
            case "null function": call(0, 0); break;
            case "lambdas": MakeLambdas(int.Parse(arguments[1])); break;
            case "maps":
                for (int i = 0; i < 5000; i++) call(Adding(i), i);
                Console.Write(File.ReadAllText("/proc/self/maps"));
                break;
        }
    }
}
