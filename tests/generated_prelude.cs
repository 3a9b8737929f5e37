// What the methods of generated_programs.py build on.
#pragma warning disable CS0162, CS0168, CS0219, CS0649, CS0652, CS0675, CS1717, CS1718, CS8321
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Threading;

struct Pair { public int A; public byte B; public double D; public void Bump() { A += B; B++; } }
struct Big { public long A, B; public int C; public string Text; public Pair Pair; }

[StructLayout(LayoutKind.Explicit)]
struct Union { [FieldOffset(0)] public long Whole; [FieldOffset(0)] public int Low; }

interface IStep { int Step(int n); }

class Node : IStep
{
    public Node Next;
    public int Value;
    public Pair Pair;
    public Big Big;
    public Vector128<int> Half;
    public virtual int Get(int n) => Value + n;
    public int Step(int n) => Value ^= n;
}

sealed class Leaf : Node, IStep
{
    public override int Get(int n) => n * 3;
    int IStep.Step(int n) => Value -= n;
}

static class State
{
    public static int Number;
    [ThreadStatic] public static long PerThread;
}

static partial class Program
{
    const int RunsToReachEveryTier = 1200;

    static T Id<T>(T value) => value;
    [MethodImpl(MethodImplOptions.NoInlining)] static T Opaque<T>(T value) => value;
    static void Swap<T>(ref T a, ref T b) => (a, b) = (b, a);
    static Pair Turn(Pair p) => new() { A = p.B, B = (byte)p.A, D = p.D + 1 };
    static Big Turn(Big b, Pair p) { b.A += b.B; b.B = p.A; b.Pair.Bump(); return b; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Many(int a, double b, long c, byte d, int e, double f, long g, byte h, int i, double j, long k, byte l,
        Big big, Pair pair) => Mix(Mix(Mix(Mix(Mix(a + c + d - e + g * h + i - k + l, b), f), j), big), pair);

    static long Mix(long h, long value) => h * 31 + value;
    static long Mix(long h, int value) => Mix(h, (long)value);
    static long Mix(long h, uint value) => Mix(h, (long)value);
    static long Mix(long h, ulong value) => Mix(h, (long)value);
    // The bits of a NaN depend on the order of operands.
    static long Mix(long h, double value) => Mix(h, double.IsNaN(value) ? 1 : BitConverter.DoubleToInt64Bits(value));
    static long Mix(long h, Vector128<int> v) => Mix(Mix(h, v.AsInt64()[0]), v.AsInt64()[1]);
    static long Mix(long h, Vector256<int> v) => Mix(Mix(h, v.GetLower()), v.GetUpper());
    static long Mix(long h, Pair p) => Mix(Mix(Mix(h, p.A), p.B), p.D);
    static long Mix(long h, Big b) => Mix(Mix(Mix(Mix(Mix(h, b.A), b.B), b.C), b.Text?.Length ?? -1), b.Pair);
    static long Mix(long h, Node n) => Mix(Mix(Mix(h, n.Value), n.Pair), n.Big);

    static void Run(int seed, Func<int, long> method)
    {
        State.Number = 0;
        State.PerThread = 0;
        try { Console.WriteLine($"{seed} {HashOfRuns(method)}"); }
        catch (InvalidProgramException) { Console.WriteLine($"{seed} refused"); }
    }

    static long HashOfRuns(Func<int, long> method)
    {
        long h = 0;
        for (int n = 0; n < RunsToReachEveryTier; n++)
        {
            if (n == RunsToReachEveryTier - 150) Thread.Sleep(20);  // optimizing goes on in the background
            h = Mix(h, method(n * n - 5000));
        }
        return h;
    }
}
