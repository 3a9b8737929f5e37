using System.Globalization;
using System.Numerics;

namespace Cilbridge.Hosting;

// A host's number has no type of its own. It converts to any that can hold its value.
internal static unsafe class Numbers
{
    private sealed record Target(Type Type, long Min, ulong Max, Converter Convert);

    // In order of preference.
    private static readonly Target[] IntegerTargets =
    [
        new(typeof(int), int.MinValue, int.MaxValue, v => (int)v->Integer),
        new(typeof(long), long.MinValue, long.MaxValue, v => v->Integer),
        new(typeof(uint), 0, uint.MaxValue, v => (uint)v->Integer),
        new(typeof(ulong), 0, ulong.MaxValue, v => (ulong)v->Integer),
        new(typeof(nint), long.MinValue, long.MaxValue, v => (nint)v->Integer),
        new(typeof(nuint), 0, ulong.MaxValue, v => (nuint)v->Integer),
        new(typeof(short), short.MinValue, (ulong)short.MaxValue, v => (short)v->Integer),
        new(typeof(ushort), 0, ushort.MaxValue, v => (ushort)v->Integer),
        new(typeof(sbyte), sbyte.MinValue, (ulong)sbyte.MaxValue, v => (sbyte)v->Integer),
        new(typeof(byte), 0, byte.MaxValue, v => (byte)v->Integer),
        new(typeof(double), long.MinValue, ulong.MaxValue, v => IsNegative(v) ? v->Integer : (double)(ulong)v->Integer),
        new(typeof(decimal), long.MinValue, ulong.MaxValue, v => IsNegative(v) ? v->Integer : (decimal)(ulong)v->Integer),
        new(typeof(float), long.MinValue, ulong.MaxValue, v => IsNegative(v) ? v->Integer : (float)(ulong)v->Integer),
    ];

    private static readonly Type[] Widening = [typeof(int), typeof(long), typeof(double)];

    public static Conversion? Find(Value* value, Type type)
    {
        if (value->Kind == Kind.Float)
        {
            return type == typeof(double) ? new(0, v => v->Real)
                : type == typeof(float) ? new(1, v => (float)v->Real)
                : type == typeof(decimal) ? new(2, v => (decimal)v->Real)
                : null;
        }
        if (value->Kind == Kind.Decimal)
        {
            return type == typeof(decimal) ? new(0, v => DecimalOf(v)) : type == typeof(double) ? new(1, v => (double)DecimalOf(v)) : null;
        }
        Type wanted = type.IsPointer || type.IsFunctionPointer ? typeof(nint) : type;
        int cost = Array.FindIndex(IntegerTargets, target => target.Type == wanted);
        return cost >= 0 && Fits(value, IntegerTargets[cost]) ? new(cost, IntegerTargets[cost].Convert) : null;
    }

    // Equal for two integers only if the same types hold them: it counts whole bytes, and tells whether the last is full.
    public static int RangeOf(Value* value)
    {
        ulong magnitude = (ulong)(IsNegative(value) ? ~value->Integer : value->Integer);
        int bits = 64 - BitOperations.LeadingZeroCount(magnitude | 1);
        int range = (bits / 8 * 2) + (bits % 8 == 0 ? 0 : 1);
        return IsNegative(value) ? -range : range;
    }

    public static Type NaturalTypeOf(Value* value) =>
        Fits(value, IntegerTargets[0]) ? typeof(int) : Fits(value, IntegerTargets[1]) ? typeof(long) : typeof(ulong);

    // Of two natural types. Null unless both are numbers.
    public static Type? WiderOf(Type one, Type other)
    {
        int first = Array.IndexOf(Widening, one), second = Array.IndexOf(Widening, other);
        return first < 0 || second < 0 ? null : Widening[Math.Max(first, second)];
    }

    private static decimal DecimalOf(Value* value) => decimal.Parse(value->Bytes, NumberStyles.Float, CultureInfo.InvariantCulture);

    private static bool IsNegative(Value* value) => value->Integer < 0 && value->Kind == Kind.Int;

    private static bool Fits(Value* value, Target target) =>
        IsNegative(value) ? value->Integer >= target.Min : (ulong)value->Integer <= target.Max;
}
