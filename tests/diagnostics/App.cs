// The App.dll of docs/diagnosis.md. The test finds lines by the comments at their ends.
using System;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;
using System.Threading.Tasks;
using Cilbridge;

public interface IVault
{
    int Count();
    Task<int> CountLater();
    void Open(string reason);
}

class Vault : IVault
{
    public int Count() => 1;
    public Task<int> CountLater() => Task.FromResult(2);
    public void Open(string reason) => throw new InvalidOperationException(reason);
}

public static unsafe class App
{
    const string Hostile = "\u001b[2J\n[0.0 bind] forged";
    const int Rounds = 20_000_000;

    [DllImport("libc")] static extern int getpid();
    [DllImport("libc")] static extern void abort();
    [DllImport("libc")] static extern void qsort(int* items, nuint count, nuint size, delegate* unmanaged<int*, int*, int> compare);
    [DllImport("absent")] static extern void Absent();

    [MethodImpl(MethodImplOptions.AggressiveOptimization | MethodImplOptions.NoInlining)]
    public static long Spin()
    {
        long state = 1;
        for (int round = 0; round < Rounds; round++) state = state * 31 % 1_000_003 + 7;
        return state;
    }

    static long Inlined() => Spin() + 1;

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    static void Work() => Console.WriteLine(Inlined());

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void SpinUnder(string name)
    {
        var method = new DynamicMethod(name, typeof(long), null, typeof(App).Module);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Call, typeof(App).GetMethod(nameof(Spin)));
        il.Emit(OpCodes.Ldc_I8, 1L);
        il.Emit(OpCodes.Add);
        il.Emit(OpCodes.Ret);
        method.CreateDelegate<Func<long>>()();
    }

    static void Fail(Action action)
    {
        try { action(); }
        catch (Exception exception) { Console.WriteLine(exception.GetType().Name); }
    }

    static void Bind()
    {
        getpid();
        Fail(Absent);
        Fail(() => Assembly.Load(new AssemblyName { Name = "Missing" + Hostile }));
        new AssemblyLoadContext("plug-ins").LoadFromAssemblyPath(typeof(App).Assembly.Location);
    }

    static void CallRemotely()
    {
        string address = "unix:" + Path.GetFullPath("vault.sock");
        using var server = Remote.Serve(new Vault(), address);
        IVault vault = Remote.Connect<IVault>(address);
        vault.Count();
        vault.CountLater().Wait();
        Fail(() => vault.Open("locked" + Hostile));
    }

    static void GiveUp()
    {
        abort(); // abort
        Console.WriteLine();
    }

    [UnmanagedCallersOnly]
    static int Compare(int* left, int* right)
    {
        Check(*left); // check
        return *left - *right;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    static void Check(int item)
    {
        if (item > 0) GiveUp(); // give up
    }

    static void Main(string[] arguments)
    {
        switch (arguments is [string mode] ? mode : "")
        {
            case "crash":
                int* items = stackalloc int[] { 2, 1 };
                qsort(items, 2, sizeof(int), &Compare); // sort
                break;
            case "work":
                var worker = new Thread(Work);
                worker.Start();
                foreach (string name in new[] { "First", "Second" })
                {
                    SpinUnder(name);
                    GC.Collect();
                    GC.WaitForPendingFinalizers();
                    GC.Collect();
                }
                worker.Join();
                Environment.Exit(0);
                break;
            default:
                Bind();
                CallRemotely();
                GC.Collect();
                Console.WriteLine($"{GC.CollectionCount(2)} full");
                break;
        }
    }
}
