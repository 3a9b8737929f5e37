// Narrow characters as UTF-8 text, ArraySubTypes that do not fit, and a structure that fails halfway.
using System;
using System.Linq;
using System.Runtime.InteropServices;

static class Program
{
    struct Pair { public short A, B; }
    struct Label { [MarshalAs(UnmanagedType.ByValArray, SizeConst = 6)] public char[] Text; }
    struct Mistyped
    {
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3, ArraySubType = UnmanagedType.U4)] public byte[] Bytes;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2, ArraySubType = UnmanagedType.U2)] public bool[] Flags;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2, ArraySubType = UnmanagedType.U2)] public char[] Wide;
    }
    struct Doomed { public string Text; [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)] public int[] TooShort; }
    [StructLayout(LayoutKind.Explicit, Size = 80)]
    struct MallocTotals { [FieldOffset(32)] public long Mapped; [FieldOffset(56)] public long InUse; }

    delegate int Comparer([MarshalAs(UnmanagedType.LPArray, SizeConst = 4)] char[] key, nint item);

    [DllImport("libc")] static extern nint memcpy(byte[] to, char[] from, nint size);
    [DllImport("libc")] static extern nint memcpy([Out] char[] to, byte[] from, nint size);
    [DllImport("libc")] static extern nint memcpy(out Label to, byte[] from, nint size);
    [DllImport("libc")] static extern nint memcpy(byte[] to, in Label from, nint size);
    [DllImport("libc")] static extern nint memcpy(byte[] to, [MarshalAs(UnmanagedType.LPArray, ArraySubType = UnmanagedType.LPStruct)] Pair[] from, nint size);
    [DllImport("libc")] static extern nint memcpy(byte[] to, [MarshalAs(UnmanagedType.LPArray, ArraySubType = UnmanagedType.LPStr)] nint[] from, nint size);
    [DllImport("libc")] static extern nint memcpy(byte[] to, [MarshalAs(UnmanagedType.LPArray, ArraySubType = UnmanagedType.I1)] int[] from, nint size);
    [DllImport("libc")] static extern nint bsearch(byte[] key, byte[] items, nint count, nint size, Comparer compare);
    [DllImport("libc")] static extern MallocTotals mallinfo2();

    static void Show(char[] text) => Console.WriteLine(string.Join(" ", text.Select(c => (int)c)));

    static void Show(int size, Action<byte[]> fill)
    {
        var bytes = new byte[size];
        fill(bytes);
        Console.WriteLine(Convert.ToHexString(bytes));
    }

    static void Text()
    {
        Show(10, bytes => memcpy(bytes, "é€😀a".ToCharArray(), 10));
        Show(0, bytes => memcpy(bytes, Array.Empty<char>(), 0));
        Show(6, bytes => memcpy(bytes, new Label { Text = "abc\0\0\0".ToCharArray() }, 6));

        var buffer = new char[8];
        memcpy(buffer, "é😀a\0"u8.ToArray(), 8);
        Show(buffer);
        memcpy(out Label label, "€uro"u8.ToArray(), 6);
        Show(label.Text);
        bsearch("aéb"u8.ToArray(), [0], 1, 1, (key, _) => { Show(key); return 0; });
    }

    static void SubTypes()
    {
        Show(8, bytes => memcpy(bytes, new Pair[] { new() { A = 1, B = 2 }, new() { A = 3, B = 4 } }, 8));
        Show(8, bytes => memcpy(bytes, new nint[] { 0x1234 }, 8));
        Show(8, bytes => memcpy(bytes, new int[] { 0x100, 0x200 }, 8));
        Console.WriteLine($"{Marshal.OffsetOf<Mistyped>("Flags")} {Marshal.OffsetOf<Mistyped>("Wide")} {Marshal.SizeOf<Mistyped>()}");
    }

    static void FailedStructure()
    {
        const int Rounds = 8, Length = 8 << 20;
        static long Allocated() { MallocTotals totals = mallinfo2(); return totals.Mapped + totals.InUse; }
        var doomed = new Doomed { Text = new string('x', Length), TooShort = [1] };
        nint block = Marshal.AllocHGlobal(Marshal.SizeOf<Doomed>());
        long before = Allocated();
        int failures = 0;
        for (int i = 0; i < Rounds; i++)
        {
            try { Marshal.StructureToPtr(doomed, block, false); } catch (ArgumentException) { failures++; }
        }
        Console.WriteLine($"{failures} failures, leaked: {Allocated() - before > Rounds * Length / 2}");
    }

    static void Main()
    {
        Text();
        SubTypes();
        FailedStructure();
    }
}
