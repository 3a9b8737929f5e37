// [DisableRuntimeMarshalling]: values pass as they lie in memory, and a refusal names the parameter.
#pragma warning disable CA1420
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: DisableRuntimeMarshalling]

static unsafe class Program
{
    record struct Flags(bool First, bool Second, char Letter);
    delegate int Comparison(bool* left, bool* right);

    [DllImport("libc")] static extern char abs(char letter);
    [DllImport("libc")] static extern int abs(Flags flags);
    [DllImport("libc")] static extern Flags abs(int bits);
    [DllImport("libc")] static extern void qsort(bool* items, nint count, nint size, nint comparison);
    [DllImport("libc")] static extern nint strlen(string text);
    [DllImport("libc")] static extern nint time(out long seconds);
    [DllImport("libc", SetLastError = true)] static extern int getpid();

    static void Try(Action action)
    {
        try { action(); }
        catch (MarshalDirectiveException exception) { Console.WriteLine(exception.Message.Split(": ")[0]); }
    }

    static void Main()
    {
        Console.WriteLine(abs('李'));                              // expect: 李
        Console.WriteLine($"{abs(new Flags(false, true, 'Ω')):X}");  // expect: 3A90100
        Console.WriteLine(abs(0x3A90001));                         // expect: Flags { First = True, Second = False, Letter = Ω }

        bool* items = stackalloc[] { true, false };
        Comparison compare = (left, right) => left->CompareTo(*right);
        qsort(items, 2, 1, Marshal.GetFunctionPointerForDelegate(compare));
        GC.KeepAlive(compare);
        Console.WriteLine($"{items[0]} {items[1]}");  // expect: False True

        Try(() => strlen("text"));  // expect: Cannot marshal parameter 'text' of Program::strlen
        Try(() => time(out _));     // expect: Cannot marshal parameter 'seconds' of Program::time
        Try(() => getpid());        // expect: Cannot marshal Program::getpid
    }
}
