// What the tests of the C, C++ and Python APIs call.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Subject;

[Flags]
public enum Access { None = 0, Read = 1, Write = 2 }

public record struct Point(int X, int Y)
{
    public static Point operator +(Point a, Point b) => new(a.X + b.X, a.Y + b.Y);

    public static Point operator *(int factor, Point p) => new(factor * p.X, factor * p.Y);

    public void Move(int by) => X += by;
}

public sealed class OverdrawnException(long shortfall) : InvalidOperationException($"{shortfall} short")
{
    public long Shortfall { get; } = shortfall;
}

public interface IAccount
{
    string Owner { get; set; }
    event Action<long>? Changed;
    long Deposit(long amount);
    void Withdraw(long amount);
    IAccount Open(string owner);
    bool IsSame(IAccount other);
    bool TryTake(long amount, out long left);
    bool TryParse(string text, out int result);
    int Measure(Func<Point, int> function);
    bool[] Flags(int count);
    decimal Interest(decimal rate);
    Point Mirror(Point point);
    byte[] Reverse(byte[] bytes);
    Dictionary<string, int> Lengths(string[] words);
    int Apply(Func<int, int> function, int value);
    IAsyncEnumerable<int> Count(int limit);
    void Sleep(int milliseconds);
}

public class Account(string owner) : IAccount
{
    public const int Limit = 500;
    public static int Opened;
    public long Balance;

    public Account() : this("nobody") { }

    public string Owner { get; set; } = owner;

    public bool HasListeners => Changed != null;

    public event Action<long>? Changed;

    public long Deposit(long amount)
    {
        Balance += amount;
        Changed?.Invoke(Balance);
        return Balance;
    }

    public void Withdraw(long amount) => Deposit(amount <= Balance ? -amount : throw new OverdrawnException(amount - Balance));

    public IAccount Open(string owner)
    {
        Opened++;
        return new Account(owner);
    }

    public bool IsSame(IAccount other) => other == this;

    public bool TryTake(long amount, out long left) => (left = Balance - amount) >= 0;

    public bool TryParse(string text, out int result) => int.TryParse(text, out result);

    public int Measure(Func<Point, int> function) => function(new Point(3, 4));

    public bool[] Flags(int count) => new bool[count];

    public decimal Interest(decimal rate) => Balance * rate;

    public Point Mirror(Point point) => new(point.Y, point.X);

    public byte[] Reverse(byte[] bytes) => [.. Enumerable.Reverse(bytes)];

    public Dictionary<string, int> Lengths(string[] words) => words.ToDictionary(word => word, word => word.Length);

    public int Apply(Func<int, int> function, int value) => function(value);

    public async IAsyncEnumerable<int> Count(int limit)
    {
        for (int i = 0; i < limit; i++)
        {
            await Task.Yield();
            yield return i;
        }
    }

    public void Sleep(int milliseconds) => System.Threading.Thread.Sleep(milliseconds);

    public sealed class Receipt;
}

public static class Calls
{
    public static string Pick(int value) => "int";
    public static string Pick(long value) => "long";
    public static string Pick(ulong value) => "ulong";
    public static string Pick(double value) => "double";
    public static string Pick(string? value) => "string";
    public static string Pick(object? value) => "object";
    public static string Pick(Access value) => "enum";
    public static string Pick(IAccount value) => "interface";
    public static string Pick(int a, long b) => "int, long";
    public static string Pick(long a, int b) => "long, int";

    public static int Narrow(byte value) => value;
    public static T Echo<T>(T value) => value;
    public static string NameOf<T>() => typeof(T).Name;
    public static string Greet(string name, string greeting = "Hello", Access? access = Access.Read) => $"{greeting}, {name} ({access})";
    public static int Sum(params int[] values) => values.Sum();
    public static long Total(IEnumerable<long> values) => values.Sum();
    public static string Keys(IReadOnlyDictionary<string, double> map) => string.Join(",", map.Keys.Order());
    public static void Swap(ref int a, ref int b) => (a, b) = (b, a);
    public static Access Widen(Access access) => access | Access.Write;

    public static double[] Squares(int count) => [.. Enumerable.Range(0, count).Select(i => (double)i * i)];
    public static void Double(Span<int> values) { foreach (ref int value in values) value *= 2; }
    public static void Fill(byte[] bytes, byte value) => Array.Fill(bytes, value);
    public static unsafe nint AddressOf(ReadOnlySpan<byte> bytes) { fixed (byte* first = bytes) return (nint)first; }

    public static int Add(int a, int b) => a + b;
    public static double Add(double a, float b) => a + b;
    public static unsafe bool First(byte* bytes) => bytes[0] != 0;
    public static long Weigh(sbyte a, long b, float c, int d, ushort e, long f) => a + (2 * b) + (long)(3 * c) + (4 * d) + (5 * e) + (6 * f);
    public static long Weigh(long a, long b, long c, long d, long e, long f) => a + (2 * b) + (3 * c) + (4 * d) + (5 * e) + (6 * f);
    public static int Collect(int value)
    {
        string text = value.ToString();
        GC.Collect();
        return Catch(() => throw new InvalidOperationException(text)).Length;
    }
    public static Func<int, int> Adder(int amount) => value => value + amount;

    public static string Catch(Action action)
    {
        try
        {
            action();
            return "nothing";
        }
        catch (Exception exception)
        {
            return $"{exception.GetType().Name}: {exception.Message}";
        }
    }

    public static async Task<int> Later(int value)
    {
        await Task.Delay(1);
        return value >= 0 ? value : throw new ArgumentException("negative");
    }

    public static void Keep(object? value) => AppContext.SetData("kept", value);
}
