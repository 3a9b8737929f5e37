// A custom marshaler lives as long as the module that uses it, and does not keep it loaded.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

public class Counting : ICustomMarshaler
{
    static int instances;

    public static ICustomMarshaler GetInstance(string cookie) { instances++; return new Counting(); }
    public nint MarshalManagedToNative(object text) => Marshal.StringToHGlobalAnsi((string)text);
    public object MarshalNativeToManaged(nint text) => Marshal.PtrToStringAnsi(text);
    public void CleanUpNativeData(nint text) => Marshal.FreeHGlobal(text);
    public void CleanUpManagedData(object text) { }
    public int GetNativeDataSize() => -1;

    [DllImport("libc")]
    static extern nint strlen([MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Counting))] string text);

    public static void Run()
    {
        nint first = strlen("abc");
        GC.Collect();
        Console.WriteLine($"{first} {strlen("abcde")} with {instances} instance");
    }
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference RunCopy()
    {
        var context = new AssemblyLoadContext("copy", isCollectible: true);
        context.LoadFromAssemblyPath(typeof(Program).Assembly.Location).GetType("Counting").GetMethod("Run").Invoke(null, null);
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }

    static void Main()
    {
        WeakReference context = RunCopy();
        for (int i = 0; i < 10 && context.IsAlive; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        Console.WriteLine($"still loaded: {context.IsAlive}");
    }
}
