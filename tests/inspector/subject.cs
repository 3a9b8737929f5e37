// Uses much of what IL can say, so that a faithful disassembly prints the same when it is assembled again.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

namespace Sample;

public enum Level : byte { Low, High = 200 }
public record Person(string Name, Level Level);

[StructLayout(LayoutKind.Explicit, Size = 16)]
public struct Bits
{
    [FieldOffset(0)] public double Real;
    [FieldOffset(0)] public long Whole;
}

public interface IMaker<out T> { T Make<U>(U seed); }

public class Shelf<T> : IMaker<T>, IDisposable where T : class, new()
{
    public const double Tiny = 1e-300;
    public const string Label = "shelf \"é\"\n";
    public volatile int value;
    public event Action<T> Made;
    public int this[int row, int column] => row * column;

    T IMaker<T>.Make<U>(U seed) { var made = new T(); Made?.Invoke(made); return made; }
    void IDisposable.Dispose() => Console.WriteLine("disposed");

    public class Slot<V> { public KeyValuePair<T, V> Pair; }
}

public static class Program
{
    [DllImport("libc", EntryPoint = "strlen", SetLastError = true)]
    static extern nuint Length([MarshalAs(UnmanagedType.LPStr)] string text);

    static IEnumerable<int> Squares(int count = 4) { for (int i = 0; i < count; i++) yield return i * i; }
    static async Task<int> Later(int n) { await Task.Yield(); return n; }
    static int Twice(int n) => 2 * n;

    static string Name(int n)
    {
        switch (n) { case 0: return "zero\t\\"; case 1: return "один\0"; case 2: return ""; default: return "many"; }
    }

    static void Guarded(int n)
    {
        try
        {
            try { Console.WriteLine(checked(int.MaxValue + n) / n); }
            catch (DivideByZeroException) { Console.WriteLine("caught"); }
            finally { Console.WriteLine("finally"); }
        }
        catch (Exception e) when (e is OverflowException) { Console.WriteLine("filtered"); }
    }

    public static unsafe void Main()
    {
        foreach (int n in Squares()) Console.WriteLine(Name(n));
        Guarded(0);
        Guarded(1);
        double[] reals = [0.1, -0.0, 1e300, double.NaN, 3];
        Console.WriteLine(string.Join(" ", reals.Select(r => new Bits { Real = r * -0.0 + 1e300 }.Whole)));
        Console.WriteLine($"{0.1f} {float.NegativeInfinity} {0.3} {long.MinValue} {(sbyte)-100} {Later(3).Result}");
        Console.WriteLine(new Person("Ada", Level.High) with { Name = "Bo" });
        Console.WriteLine(Length("four"));

        using var shelf = new Shelf<List<int>>();
        shelf.Made += list => list.Add(shelf[2, 3] + shelf.value);
        Console.WriteLine(((IMaker<List<int>>)shelf).Make('x')[0]);
        Console.WriteLine(typeof(Shelf<>.Slot<>));
        Console.WriteLine(typeof(Shelf<>).GetField("Tiny").GetRawConstantValue());
        Console.WriteLine(typeof(Shelf<>).GetField("Label").GetRawConstantValue());

        var grid = new int[2, 3];
        grid[1, 2] = 7;
        fixed (int* cells = grid) Console.WriteLine(cells[5]);
        delegate*<int, int> twice = &Twice;
        Console.WriteLine(twice(sizeof(Bits)));
    }
}
