// A trace names the methods between the throw and the catch, through faults, rethrows, generics and delegates.
using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

class Box<T>
{
    [MethodImpl(NoInlining)]
    public virtual int Open<U>(T[] items, ref U unused) => items.Length;
}

static class Program
{
    [MethodImpl(NoInlining)]
    static int Descend(int depth) => depth == 0 ? throw new InvalidOperationException() : Descend(depth - 1) + 1;

    [MethodImpl(NoInlining)]
    static int Divide(int divisor) => 1 / divisor;

    [MethodImpl(NoInlining)]
    static int Dereference(int value) => new Box<int>().Open(null, ref value) + 1;

    [MethodImpl(NoInlining)]
    static int Rethrow(int depth)
    {
        try { return Descend(depth); }
        catch (InvalidOperationException) { throw; }
    }

    [MethodImpl(NoInlining)]
    static void Trace(Func<int, int> action, int argument)
    {
        try { action(argument); }
        catch (Exception e) { Console.WriteLine($"{e.GetType().Name} in {e.TargetSite.Name}\n{e.StackTrace}"); }
    }

    [MethodImpl(NoInlining)]
    static string Callers() => string.Join(" < ", new StackTrace().GetFrames().Select(f => f.GetMethod().Name));

    static void Main()
    {
        Trace(Descend, 2);
        Trace(Divide, 0);
        Trace(Dereference, 0);
        Trace(Rethrow, 0);
        Console.WriteLine(Callers());
    }
}
