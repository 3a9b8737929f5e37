// With no argument, lists the operations. With one, prints its best time in nanoseconds, and its result.
using System;
using System.Buffers;
using System.Buffers.Text;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Numerics;
using System.Text;

static class Program
{
    const int Length = 4096, CallsInBatch = 200;
    static readonly TimeSpan Duration = TimeSpan.FromSeconds(0.5);

    static readonly string text = new string(new Random(1).GetItems<char>("abcdefghij klm", Length - 3)) + "xyz";
    static readonly string upper = text.ToUpperInvariant();
    static readonly byte[] bytes = Encoding.UTF8.GetBytes(text), same = [.. bytes], byteBuffer = new byte[2 * Length];
    static readonly char[] charBuffer = new char[Length];
    static readonly int[] numbers = [.. bytes.Select(item => (int)item)];
    static readonly float[] floats = [.. bytes.Select(item => (float)(item & 3))];
    static readonly SearchValues<char> wanted = SearchValues.Create("<>&\"'zq");

    static int Dot()
    {
        Vector<float> sum = default;
        for (int i = 0; i < floats.Length; i += Vector<float>.Count) sum += new Vector<float>(floats, i) * new Vector<float>(floats, i);
        return (int)Vector.Sum(sum);
    }

    static int Transform()
    {
        Matrix4x4 turn = Matrix4x4.CreateRotationZ(MathF.PI / 2);
        Vector3 point = new(100, 20, 3), sum = default;
        for (int i = 0; i < 256; i++) sum += Vector3.Abs(point = Vector3.Transform(point, turn));
        return (int)MathF.Round(sum.X / 100);
    }

    static readonly Dictionary<string, Func<int>> operations = new()
    {
        ["IndexOf a byte"] = () => bytes.AsSpan().IndexOf((byte)'z'),
        ["IndexOf a char"] = () => text.IndexOf('z'),
        ["IndexOf a string"] = () => text.IndexOf("xyz", StringComparison.Ordinal),
        ["IndexOfAny with SearchValues"] = () => text.AsSpan().IndexOfAny(wanted),
        ["Count"] = () => text.AsSpan().Count(' '),
        ["SequenceEqual"] = () => bytes.AsSpan().SequenceEqual(same) ? 1 : 0,
        ["Equals, ignoring case"] = () => text.Equals(upper, StringComparison.OrdinalIgnoreCase) ? 1 : 0,
        ["Fill"] = () => { charBuffer.AsSpan().Fill('x'); return charBuffer[^1]; },
        ["Reverse, twice"] = () => { same.AsSpan().Reverse(); same.AsSpan().Reverse(); return same[0]; },
        ["UTF-16 to UTF-8"] = () => Encoding.UTF8.GetBytes(text, byteBuffer),
        ["UTF-8 to UTF-16"] = () => Encoding.UTF8.GetChars(bytes, charBuffer),
        ["Base64"] = () => { Base64.EncodeToUtf8(bytes, byteBuffer, out _, out int written); return written; },
        ["Enumerable.Max"] = () => numbers.Max(),
        ["A dot product with Vector&lt;T&gt;"] = Dot,
        ["Vector3.Transform, 256 times"] = Transform,
    };

    static void Main(string[] arguments)
    {
        if (arguments.Length == 0)
        {
            foreach (string name in operations.Keys) Console.WriteLine(name);
            return;
        }
        Func<int> operation = operations[arguments[0]];
        long best = long.MaxValue;
        for (Stopwatch whole = Stopwatch.StartNew(); whole.Elapsed < Duration;)
        {
            long start = Stopwatch.GetTimestamp();
            for (int i = 0; i < CallsInBatch; i++) operation();
            best = Math.Min(best, Stopwatch.GetTimestamp() - start);
        }
        Console.WriteLine($"{best * 1e9 / Stopwatch.Frequency / CallsInBatch:F1} {operation()}");
    }
}
