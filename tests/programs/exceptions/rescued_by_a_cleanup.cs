// A finally block replaces an unhandled exception with one that is caught, so the program goes on.
// expect stderr: Unhandled exception. System.InvalidOperationException: first
using System;

static class Program
{
    static int Main()
    {
        try
        {
            try { throw new InvalidOperationException("first"); }
            finally { throw new FormatException("second"); }
        }
        catch (FormatException exception) { Console.WriteLine(exception.Message); }
        return 3;
    }
}
