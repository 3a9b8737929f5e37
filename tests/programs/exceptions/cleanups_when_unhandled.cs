// An unhandled exception is announced first. Its finally blocks then run, and the process aborts.
// expect stderr: Unhandled exception. System.InvalidOperationException: nobody catches this
using System;
using System.Threading;

static class Program
{
    sealed class Resource : IDisposable
    {
        public void Dispose() => Console.WriteLine("disposed");
    }

    static void Inner()
    {
        try { throw new InvalidOperationException("nobody catches this"); }
        finally { Console.WriteLine("finally"); }
    }

    static void Outer()
    {
        using var resource = new Resource();
        Inner();
    }

    static void Main()
    {
        AppDomain.CurrentDomain.UnhandledException += (_, _) => Console.WriteLine("event");
        var thread = new Thread(Outer);
        thread.Start();
        thread.Join();
        Console.WriteLine("the thread ended quietly");
    }
}
