// A static readonly field may be folded only once its initializer has finished, and only the field itself.
using System;
using System.Runtime.CompilerServices;

static class Settings
{
    public static readonly sbyte Small = -5;
    public static readonly ushort Unsigned = 65535;
    public static readonly long Early, Late;
    public static readonly float Ratio = 0.1f;
    public static readonly bool Enabled = true;
    public static readonly int[] Table = [1, 2, 3];
    public static readonly object Boxed = 42, Absent = null;
    public static readonly (int Number, string Text) Pair = (7, new string('p', 2));

    static Settings()
    {
        for (int i = 0; i < 100_000; i++) Early += ReadLate();
        Late = 1L << 40;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long ReadLate() => Late;
}

static class PerType<T>
{
    public static readonly int Size = Unsafe.SizeOf<T>();
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Read() =>
        Settings.Small + Settings.Unsigned + Settings.ReadLate() + (Settings.Enabled ? 1 : 2) + Settings.Table[1] +
        Settings.Table.Length + (Settings.Boxed is int n ? n : 0) + (Settings.Absent == null ? 100 : 0) +
        Settings.Pair.Number + Settings.Pair.Text.Length + PerType<byte>.Size + PerType<Guid>.Size +
        (long)(Settings.Ratio * 1000);

    static void Main()
    {
        for (int round = 0; round < 3; round++)
        {
            long sum = 0;
            for (int i = 0; i < 50_000; i++) sum += Read();
            Console.WriteLine($"{sum} {Settings.Early}");
            Settings.Table[1] += 10;
            Unsafe.Unbox<int>(Settings.Boxed)++;
            GC.Collect();
        }
    }
}
