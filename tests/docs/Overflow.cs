// The stack overflow of docs/limits.md.
using System.Runtime.CompilerServices;

class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static int Ping(int depth) => Pong(depth + 1) + 1;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Pong(int depth) => Ping(depth + 1) + 1;

    static int Main() => Ping(0);
}
