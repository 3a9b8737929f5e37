// Uses what stored code must find again in each process. Its last line is how many methods were compiled.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime;

static class Subject
{
    [ThreadStatic] static int calls;
    static readonly int[,] Grid = { { 1, 2 }, { 3, 4 } };

    static T Last<T>(IEnumerable<T> items) { calls++; return items.Last(); }

    static void Main(string[] arguments)
    {
        var shapes = new List<Shape> { new Shape(3, 4), new Shape(5, 6) };
        Console.WriteLine($"{Last(shapes).Height} {Last(new[] { 1.5, 2.5 })} {Grid[1, 0]} {calls}");
        try { _ = (IDisposable)(object)shapes[0]; }
        catch (InvalidCastException) { Console.WriteLine("not disposable"); }
        long sum = 0;
        for (int i = 0; i < (arguments.Length > 0 ? 100000 : 0); i++) sum += shapes[i % 2].Height;
        Console.WriteLine(sum);
        Console.WriteLine(JitInfo.GetCompiledMethodCount(currentThread: true));
    }
}
