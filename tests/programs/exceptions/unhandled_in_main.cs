// With no handler, filters run, the UnhandledException event is raised, and the process aborts.
// expect stderr: Unhandled exception. System.InvalidOperationException: nobody catches this
// expect stderr: at Program.Main()
using System;

static class Program
{
    static bool Decline()
    {
        Console.WriteLine("filter");
        return false;
    }

    static void Main()
    {
        AppDomain.CurrentDomain.UnhandledException += (_, e) => Console.WriteLine($"event {e.IsTerminating}");
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("exit");
        try { throw new InvalidOperationException("nobody catches this"); }
        catch (Exception) when (Decline()) { Console.WriteLine("caught"); }
    }
}
