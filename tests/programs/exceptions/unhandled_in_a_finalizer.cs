// An exception that leaves a finalizer ends the process.
// expect stderr: Unhandled exception. System.FormatException: in a finalizer
using System;
using System.Runtime.CompilerServices;

class Faulty
{
    ~Faulty() => throw new FormatException("in a finalizer");

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Abandon() => GC.KeepAlive(new Faulty());

    static void Main()
    {
        Console.WriteLine("collecting");
        Abandon();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine("survived");
    }
}
