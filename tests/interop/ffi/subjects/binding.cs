// Calls the import that its first argument names, and prints the result or the exception.
using System;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

static class Program
{
    [DllImport("ver")] static extern int version();
    [DllImport("Ver.DLL", EntryPoint = "version")] static extern int windows();
    [DllImport("libver.so.7", EntryPoint = "version")] static extern int seventh();
    [DllImport("ver")] static extern int verison();
    [DllImport("ver")] static extern int area();
    [DllImport("libdl")] static extern nint dlerror();
    [DllImport("libm")] static extern double hypot(double a, double b);
    [DllImport("sqlite3.dll")] static extern int sqlite3_threadsafe();

    static string System() => $"{dlerror() * 0} {hypot(3, 4)} {sqlite3_threadsafe() >= 0}";
    static bool TryLoad() => NativeLibrary.TryLoad("ver", typeof(Program).Assembly, null, out _);

    static int Resolved()
    {
        AssemblyLoadContext.Default.ResolvingUnmanagedDll += (_, _) => NativeLibrary.Load(AppContext.BaseDirectory + "other.so");
        return version();
    }

    static void Main(string[] arguments)
    {
        if (arguments.Length > 1) Environment.CurrentDirectory = arguments[1];
        try { Console.WriteLine(typeof(Program).GetMethod(arguments[0], BindingFlags.Static | BindingFlags.NonPublic).Invoke(null, null)); }
        catch (TargetInvocationException e) { Console.WriteLine($"{e.InnerException.GetType().Name}: {e.InnerException.Message}"); }
    }
}
