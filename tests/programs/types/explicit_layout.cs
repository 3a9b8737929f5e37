// Explicit offsets, packing and sizes are honoured, and a reference may overlap only another reference.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[StructLayout(LayoutKind.Explicit)]
struct Overlay
{
    [FieldOffset(0)] public double Real;
    [FieldOffset(0)] public ulong Bits;
    [FieldOffset(4)] public int High;
    [FieldOffset(7)] public sbyte Top;
}

[StructLayout(LayoutKind.Explicit)]
class Aliases
{
    [FieldOffset(0)] public long Tag;
    [FieldOffset(8)] public string Text;
    [FieldOffset(8)] public object Same;
}

[StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { public byte A; public long B; public short C; }
[StructLayout(LayoutKind.Explicit, Size = 21)] struct Sized { [FieldOffset(3)] public int A; }
[StructLayout(LayoutKind.Explicit)] struct Forged { [FieldOffset(0)] public object A; [FieldOffset(0)] public long B; }
[StructLayout(LayoutKind.Explicit)] struct Misaligned { [FieldOffset(4)] public object A; }

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static Type LoadForged() => typeof(Forged);
    [MethodImpl(MethodImplOptions.NoInlining)] static Type LoadMisaligned() => typeof(Misaligned);

    static void Main()
    {
        var overlay = new Overlay { Real = -1.5 };
        Console.WriteLine($"{overlay.Bits:x} {overlay.High:x} {overlay.Top}");
        overlay.Top &= 0x7f;
        Console.WriteLine(overlay.Real);

        var aliases = new Aliases { Tag = 1, Text = new string('a', 3) };
        GC.Collect();
        Console.WriteLine($"{aliases.Same} {ReferenceEquals(aliases.Same, aliases.Text)} {aliases.Tag}");

        Packed[] packed = [new() { A = 1, B = -2, C = 3 }, new() { A = 4, B = 5, C = 6 }];
        Console.WriteLine(Convert.ToHexString(MemoryMarshal.AsBytes(packed.AsSpan())));
        Console.WriteLine($"{Unsafe.SizeOf<Overlay>()} {Unsafe.SizeOf<Packed>()} {Unsafe.SizeOf<Sized>()}");

        foreach (Func<Type> load in new[] { LoadForged, LoadMisaligned })
        {
            try { Console.WriteLine(load()); }
            catch (TypeLoadException) { Console.WriteLine("refused"); }
        }
    }
}
