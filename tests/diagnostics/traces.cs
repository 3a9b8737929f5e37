// Throws from every kind of frame, and prints each trace.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

static class Traces
{
    static int Element(int[] numbers, int index)
    {
        return numbers[index];
    }

    static int Length(string text)
    {
        return text.Length;
    }

    static int Inlined(int[] numbers, string text, int index)
    {
        int element = Element(numbers, index);
        int length = Length(text);
        return element / length;
    }

    static IEnumerable<T> Iterate<T>(T item)
    {
        yield return item;
        throw new InvalidOperationException("in an iterator");
    }

    static async Task Awaited()
    {
        await Task.CompletedTask;
        throw new InvalidOperationException("in a task");
    }

    public static void Rethrow()
    {
        try
        {
            Inlined([], "", 0);
        }
        catch (IndexOutOfRangeException)
        {
            throw;
        }
    }

    static void Print(Action action)
    {
        try
        {
            action();
        }
        catch (Exception exception)
        {
            Console.WriteLine(exception);
        }
    }

    // The copy has no file, so its symbols can come only from the bytes.
    static void ThrowInCopy(string path)
    {
        byte[] symbols = System.IO.File.ReadAllBytes(System.IO.Path.ChangeExtension(path, "pdb"));
        var copy = System.Reflection.Assembly.Load(System.IO.File.ReadAllBytes(path), symbols);
        Print(copy.GetType(nameof(Traces)).GetMethod(nameof(Rethrow)).CreateDelegate<Action>());
    }

    static void Main(string[] arguments)
    {
        foreach (string path in arguments) ThrowInCopy(path);
        Print(() => Inlined([1], "a", 1));
        Print(() => Inlined([1], null, 0));
        Print(() => Inlined([1], "", 0));
        Print(() => { foreach (int item in Iterate(1)) { } });
        Print(() => Awaited().GetAwaiter().GetResult());
        Print(Rethrow);
        Console.WriteLine(new StackTrace(fNeedFileInfo: true));
    }
}
