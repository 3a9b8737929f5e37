// Whole vectors outlive polls, helpers, calls, handlers, and the move from quick code to optimized code in a loop.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Threading;

struct Mixed { public Vector256<int> Wide; public string Text; public Vector128<long> Narrow; public double Number; }

static class Late
{
    public static readonly Vector256<int> Value = Vector256.Create(new int[] { 9, 8, 7, 6, 5, 4, 3, 2 }) * 3;
}

static class Program
{
    static volatile bool done;
    static object kept;

    [DllImport("libc")] static extern nint strlen(string text);

    // Allocation and polls take their slow paths with the vectors in registers, and class-library code runs meanwhile.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    static Vector256<int> AcrossHelpers(Vector256<int> step)
    {
        Vector256<int> sum = step, mixed = ~step;
        for (int i = 0; i < 300_000; i++)
        {
            kept = new long[i & 63];
            sum += mixed ^ step;
            mixed = (mixed << 3) - (sum >>> 5) + (i == 1000 ? Late.Value : step);
        }
        return sum + mixed;
    }

    static Vector256<long> AcrossTiers(Vector256<long> a, Vector128<float> b)
    {
        Vector256<long> c = Vector256<long>.Indices;
        for (int i = 0; i < 100_000; i++)
        {
            (a, c) = (c * 3 + Vector256.Create((long)i), a);
            b += Vector128<float>.One;
        }
        return a - c + Vector256.Create(b, b).AsInt64();
    }

    static Vector256<int> AcrossHandlers(Vector256<int> value)
    {
        for (int i = 0; i < 4; i++)
        {
            try
            {
                value += value;
                value += Vector256.Create(100 / (i & 1));
            }
            catch (DivideByZeroException) when (value[7] != 0) { value -= Vector256<int>.Indices; }
            finally { value ^= Vector256.Create((int)strlen(value.ToString())); }
        }
        return value;
    }

    // More vectors than there are registers for arguments.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Mixed Many(Vector256<int> a, float b, Vector256<int> c, Vector128<long> d, Vector256<int> e, Vector256<int> f,
        Vector256<int> g, Mixed h, Vector256<int> i, Vector128<long> j, Vector256<int> k, int depth)
    {
        if (depth > 0) return Many(k, b + 1, a, j, c, e, f, h, g + a, d, i, depth - 1);
        return new() { Wide = a + c * e - f * g + i * k + h.Wide, Text = h.Text, Narrow = d - j * h.Narrow, Number = b };
    }

    static void Main()
    {
        var collector = new Thread(() => { while (!done) { GC.Collect(0); Thread.Sleep(1); } });
        collector.Start();
        Vector256<int> v = Vector256.Create(1, -2, 3, -4, 5, -6, 7, -8);
        Console.WriteLine(AcrossHelpers(v));
        Console.WriteLine(AcrossTiers(v.AsInt64(), Vector128.Create(1f, 2, 3, 4)));
        done = true;
        collector.Join();
        Console.WriteLine(AcrossHandlers(v));

        var start = new Mixed { Wide = v, Text = "text", Narrow = Vector128.Create(3L, 5) };
        Mixed end = Many(v, 1, v + v, start.Narrow, -v, Late.Value, v * v, start, Vector256.Create(4),
            Vector128.Create(7L, 9), Vector256<int>.Zero, 5);
        Console.WriteLine($"{end.Wide} {end.Text} {end.Narrow} {end.Number}");

        Func<Vector256<int>, Vector256<int>, Vector256<int>> max = Vector256.Max;
        object boxed = max(v, -v);
        Console.WriteLine($"{boxed} {new[] { v, (Vector256<int>)boxed }[1] == Vector256.Abs(v)}");
        Console.WriteLine(Vector512.Create(v, Late.Value) + Vector512<int>.Indices);
        Console.WriteLine(Vector.Sum(new Vector<int>(2) * Vector<int>.Indices));

        Vector3 point = new(1, 2, 3), axis = Vector3.Cross(point, Vector3.UnitY) * 2 + point;
        Matrix4x4 matrix = Matrix4x4.CreateScale(axis) * Matrix4x4.CreateTranslation(point);
        Vector4 moved = Vector4.Transform(new Vector4(point, 1), matrix);
        moved.Z += new Vector2(3, 4).Length();
        Console.WriteLine($"{axis} {moved} {new Quaternion(point, 4) * Quaternion.Identity} {new Plane(moved).Normal}");
    }
}
