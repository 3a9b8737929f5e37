// An exception from a filter counts as false; one from a catch or a finally replaces the one in flight.
using System;

static class Program
{
    static bool Throw(string message) => throw new Exception(message);

    static void Show(Action action)
    {
        try { action(); }
        catch (Exception e) { Console.WriteLine("escaped: " + e.Message); }
    }

    static void Main()
    {
        Show(() =>
        {
            try { Throw("original"); }
            catch (Exception) when (Throw("from the filter")) { Console.WriteLine("wrongly caught"); }
        });
        Show(() =>
        {
            try { Throw("original"); }
            catch (Exception) { Throw("from the catch"); }
            finally { Console.WriteLine("finally"); }
        });
        Show(() =>
        {
            try { Throw("original"); }
            finally { Throw("from the finally"); }
        });
        Show(() =>
        {
            try { Throw("original"); }
            finally { Show(() => Throw("handled within the finally")); GC.Collect(); }
        });
        Show(() =>
        {
            try { Throw("original"); }
            catch (Exception) { Show(() => Throw("handled within the catch")); GC.Collect(); throw; }
        });
    }
}
