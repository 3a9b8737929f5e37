// Thirty values of each register class stay live across loops, calls, collections and fixed-register instructions.
using System;
using System.Runtime.CompilerServices;

class Node(int value)
{
    public int Value = value;
    public override string ToString() => Value.ToString();
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Mix(int value) => value * 31 + 7;

    static void Print(params object[] values) => Console.WriteLine(string.Join(" ", values));

    static void Integers(int seed)
    {
        int i0 = seed + 0; int i1 = seed + 1; int i2 = seed + 2; int i3 = seed + 3;
        int i4 = seed + 4; int i5 = seed + 5; int i6 = seed + 6; int i7 = seed + 7;
        int i8 = seed + 8; int i9 = seed + 9; int i10 = seed + 10; int i11 = seed + 11;
        int i12 = seed + 12; int i13 = seed + 13; int i14 = seed + 14; int i15 = seed + 15;
        int i16 = seed + 16; int i17 = seed + 17; int i18 = seed + 18; int i19 = seed + 19;
        int i20 = seed + 20; int i21 = seed + 21; int i22 = seed + 22; int i23 = seed + 23;
        int i24 = seed + 24; int i25 = seed + 25; int i26 = seed + 26; int i27 = seed + 27;
        int i28 = seed + 28; int i29 = seed + 29;
        for (int round = 0; round < 50; round++)
        {
            i0 += i7; i1 ^= i4 << i10; i2 -= i13 / (i3 & 63 | 1); i3 += Mix(i8);
            i4 *= i17 | 1; i5 += i12; i6 ^= i9 << i15; i7 -= i18 / (i8 & 63 | 1);
            i8 += Mix(i13); i9 *= i22 | 1; i10 += i17; i11 ^= i14 << i20;
            i12 -= i23 / (i13 & 63 | 1); i13 += Mix(i18); i14 *= i27 | 1; i15 += i22;
            i16 ^= i19 << i25; i17 -= i28 / (i18 & 63 | 1); i18 += Mix(i23); i19 *= i2 | 1;
            i20 += i27; i21 ^= i24 << i0; i22 -= i3 / (i23 & 63 | 1); i23 += Mix(i28);
            i24 *= i7 | 1; i25 += i2; i26 ^= i29 << i5; i27 -= i8 / (i28 & 63 | 1);
            i28 += Mix(i3); i29 *= i12 | 1;
            if (round % 7 == 0) i0 = Mix(i29);
        }
        Print(
            i0, i1, i2, i3, i4, i5, i6, i7, i8, i9, i10, i11, i12, i13, i14,
            i15, i16, i17, i18, i19, i20, i21, i22, i23, i24, i25, i26, i27, i28, i29);
    }

    static void Doubles(int seed)
    {
        double d0 = seed + 0.5; double d1 = seed + 1.5; double d2 = seed + 2.5; double d3 = seed + 3.5;
        double d4 = seed + 4.5; double d5 = seed + 5.5; double d6 = seed + 6.5; double d7 = seed + 7.5;
        double d8 = seed + 8.5; double d9 = seed + 9.5; double d10 = seed + 10.5; double d11 = seed + 11.5;
        double d12 = seed + 12.5; double d13 = seed + 13.5; double d14 = seed + 14.5; double d15 = seed + 15.5;
        double d16 = seed + 16.5; double d17 = seed + 17.5; double d18 = seed + 18.5; double d19 = seed + 19.5;
        double d20 = seed + 20.5; double d21 = seed + 21.5; double d22 = seed + 22.5; double d23 = seed + 23.5;
        double d24 = seed + 24.5; double d25 = seed + 25.5; double d26 = seed + 26.5; double d27 = seed + 27.5;
        double d28 = seed + 28.5; double d29 = seed + 29.5;
        for (int round = 0; round < 50; round++)
        {
            d0 += d7 / 4; d1 = d5 - d1 / 2; d2 = d13 * 0.75; d3 += d10 / 4;
            d4 = d8 - d4 / 2; d5 = d16 * 0.75; d6 += d13 / 4; d7 = d11 - d7 / 2;
            d8 = d19 * 0.75; d9 += d16 / 4; d10 = d14 - d10 / 2; d11 = d22 * 0.75;
            d12 += d19 / 4; d13 = d17 - d13 / 2; d14 = d25 * 0.75; d15 += d22 / 4;
            d16 = d20 - d16 / 2; d17 = d28 * 0.75; d18 += d25 / 4; d19 = d23 - d19 / 2;
            d20 = d1 * 0.75; d21 += d28 / 4; d22 = d26 - d22 / 2; d23 = d4 * 0.75;
            d24 += d1 / 4; d25 = d29 - d25 / 2; d26 = d7 * 0.75; d27 += d4 / 4;
            d28 = d2 - d28 / 2; d29 = d10 * 0.75;
            if (round % 7 == 0) d0 += Mix(round);
        }
        Print(
            d0, d1, d2, d3, d4, d5, d6, d7, d8, d9, d10, d11, d12, d13, d14,
            d15, d16, d17, d18, d19, d20, d21, d22, d23, d24, d25, d26, d27, d28, d29);
    }

    static void References(int seed)
    {
        Node n0 = new(seed + 0); Node n1 = new(seed + 1); Node n2 = new(seed + 2); Node n3 = new(seed + 3);
        Node n4 = new(seed + 4); Node n5 = new(seed + 5); Node n6 = new(seed + 6); Node n7 = new(seed + 7);
        Node n8 = new(seed + 8); Node n9 = new(seed + 9); Node n10 = new(seed + 10); Node n11 = new(seed + 11);
        Node n12 = new(seed + 12); Node n13 = new(seed + 13); Node n14 = new(seed + 14); Node n15 = new(seed + 15);
        Node n16 = new(seed + 16); Node n17 = new(seed + 17); Node n18 = new(seed + 18); Node n19 = new(seed + 19);
        Node n20 = new(seed + 20); Node n21 = new(seed + 21); Node n22 = new(seed + 22); Node n23 = new(seed + 23);
        Node n24 = new(seed + 24); Node n25 = new(seed + 25); Node n26 = new(seed + 26); Node n27 = new(seed + 27);
        Node n28 = new(seed + 28); Node n29 = new(seed + 29);
        for (int round = 0; round < 50; round++)
        {
            n0.Value += n7.Value; n1 = new(n1.Value ^ n5.Value); n2.Value += n9.Value; n3 = new(n3.Value ^ n7.Value);
            n4.Value += n11.Value; n5 = new(n5.Value ^ n9.Value); n6.Value += n13.Value; n7 = new(n7.Value ^ n11.Value);
            n8.Value += n15.Value; n9 = new(n9.Value ^ n13.Value); n10.Value += n17.Value; n11 = new(n11.Value ^ n15.Value);
            n12.Value += n19.Value; n13 = new(n13.Value ^ n17.Value); n14.Value += n21.Value; n15 = new(n15.Value ^ n19.Value);
            n16.Value += n23.Value; n17 = new(n17.Value ^ n21.Value); n18.Value += n25.Value; n19 = new(n19.Value ^ n23.Value);
            n20.Value += n27.Value; n21 = new(n21.Value ^ n25.Value); n22.Value += n29.Value; n23 = new(n23.Value ^ n27.Value);
            n24.Value += n1.Value; n25 = new(n25.Value ^ n29.Value); n26.Value += n3.Value; n27 = new(n27.Value ^ n1.Value);
            n28.Value += n5.Value; n29 = new(n29.Value ^ n3.Value);
            if (round % 7 == 0) GC.Collect(0);
        }
        Print(
            n0, n1, n2, n3, n4, n5, n6, n7, n8, n9, n10, n11, n12, n13, n14,
            n15, n16, n17, n18, n19, n20, n21, n22, n23, n24, n25, n26, n27, n28, n29);
    }

    static void Main()
    {
        Integers(Mix(1));
        Doubles(Mix(2));
        References(Mix(3));
    }
}
