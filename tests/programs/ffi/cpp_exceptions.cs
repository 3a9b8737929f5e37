// Exceptions cross between C++ and managed code, in both directions.
using System;
using System.Runtime.InteropServices;
using Cilbridge;

static unsafe partial class Program
{
    const string Library = "cpp_exceptions";

    delegate int Callback(int value);

    [DllImport(Library)] static extern int destroyed_guards();
    [DllImport(Library)] static extern int parse(string text, long a, long b, long c, long d, long e, long f, long g);
    [DllImport(Library), SuppressGCTransition] static extern void always_throws();
    [DllImport(Library), MayUnwind] static extern int visit(Callback callback, int value);
    [DllImport(Library), MayUnwind] static extern int visit_and_catch(Callback callback);
    [DllImport(Library, EntryPoint = "visit")] static extern int visit_unmarked(Callback callback, int value);

    [LibraryImport(Library, EntryPoint = "visit"), MayUnwind]
    private static partial int VisitGenerated(delegate* unmanaged<int, int> callback, int value);

    static int Parse(string text) => parse(text, 1, 2, 3, 4, 5, 6, 7);

    static void Try(Action action)
    {
        try { action(); }
        catch (Exception exception) { Console.WriteLine($"{exception.GetType().Name}: {exception.Message}"); }
    }

    static int Refuse(int value) => throw new InvalidOperationException($"refused {value}");

    [UnmanagedCallersOnly] static int RefuseDirectly(int value) => Refuse(value);

    static int Descend(int depth)
    {
        try { return depth == 0 ? Refuse(depth) : visit(Descend, depth - 1); }
        finally { GC.Collect(); Console.Write(depth); }
    }

    static void Main()
    {
        Try(() => Parse("empty input"));  // expect: ExternalException: empty input
        Try(() => Parse("int"));          // expect: ExternalException: Native code threw a C++ exception of type int.
        Try(() => Parse("unusual"));      // expect: ExternalException: Native code threw a C++ exception of type (anonymous namespace)::Unusual.
        Try(always_throws);               // expect: ExternalException: without a transition
        Console.WriteLine(destroyed_guards());  // expect: 3

        // Often enough for the loop to be optimized, with the import inlined.
        int sum = 0, caught = 0;
        for (int i = 0; i < 30_000; i++)
        {
            try { sum += Parse(i % 1000 == 0 ? "e" : "fine"); }
            catch (ExternalException) { caught++; }
        }
        Console.WriteLine($"{sum} {caught}");  // expect: 209790 30

        int before = destroyed_guards();
        Try(() => Descend(3));                                // expect: 0123InvalidOperationException: refused 0
        Console.WriteLine(destroyed_guards() - before);       // expect: 3
        Try(() => VisitGenerated(&RefuseDirectly, 8));        // expect: InvalidOperationException: refused 8
        Try(() => visit(value => Parse("echo"), 0));          // expect: ExternalException: echo
        Console.WriteLine(visit_and_catch(Refuse));           // expect: System.InvalidOperationException: refused 0
                                                              // expect: -1

        // Past the calls that go through libffi.
        var thrown = new FormatException();
        caught = 0;
        for (int i = 0; i < 40; i++)
        {
            try { visit(value => throw thrown, i); }
            catch (FormatException exception) when (exception == thrown) { caught++; }
        }
        Console.WriteLine(caught);  // expect: 40

        Try(() => visit_unmarked(Refuse, 9));
        // expect exit: -6
        // expect stderr: the callback Program::Refuse
        // expect stderr: the import Program::visit_unmarked
        // expect stderr: Unhandled exception. System.InvalidOperationException: refused 9
    }
}
