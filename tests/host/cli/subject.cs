// What the command-line tests run: it prints its arguments, or throws if the first is "throw".
using System;
using System.Runtime.CompilerServices;

namespace Samples;

static class Subject
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Triple(int value) => value * 3;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fail() => throw new InvalidOperationException("on purpose", new FormatException("the cause"));

    static int Main(string[] arguments)
    {
        foreach (string argument in arguments) Console.WriteLine("[" + argument + "]");
        if (arguments is ["throw", ..]) Fail();
        return Triple(arguments.Length);
    }
}
