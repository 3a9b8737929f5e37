// Loops that look as if they need no range check, and do.
using System;

static class Program
{
    static int visited;
    static int[] shared;

    static void Try(string title, Action<int[]> loop)
    {
        Console.Write(title + ":");
        foreach (int length in new[] { 0, 1, 4, 5 })
        {
            visited = 0;
            try { loop(shared = new int[length]); Console.Write($" {visited}"); }
            catch (IndexOutOfRangeException) { Console.Write($" out@{visited}"); }
        }
        Console.WriteLine();
    }

    static void Main()
    {
        Try("plain", a => { for (int i = 0; i < a.Length; i++) a[i] = ++visited; });
        Try("inclusive", a => { for (int i = 0; i <= a.Length; i++) a[i] = ++visited; });
        Try("negative start", a => { for (int i = -1; i < a.Length; i++) a[i] = ++visited; });
        Try("next", a => { for (int i = 0; i < a.Length; i += 2) a[i + 1] = ++visited; });
        Try("previous", a => { for (int i = 0; i < a.Length; i++) a[i - 1] = ++visited; });
        Try("down", a => { for (int i = a.Length - 1; i >= 0; i--) a[i] = ++visited; });
        Try("down from length", a => { for (int i = a.Length; i > 0; i--) a[i] = ++visited; });
        Try("wrong way", a => { for (int i = 0; i < a.Length; i--) a[i] = ++visited; });
        Try("wraps", a => { for (int i = 1; i < a.Length; i += int.MaxValue) a[i] = ++visited; });
        Try("stepped early", a => { for (int i = 0; i < a.Length;) a[++i] = ++visited; });
        Try("tested late", a => { int i = 0; do a[i] = ++visited; while (++i < a.Length); });
        Try("unequal", a => { for (int i = 0; i != a.Length; i += 2) a[i] = ++visited; });
        Try("other array", a => { var b = new int[4]; for (int i = 0; i < a.Length; i++) b[i] = ++visited; });
        Try("replaced", a => { for (int i = 0; i < a.Length; i++) { if (i == 2) a = [1]; a[i] = ++visited; } });
        Try("field", _ => { for (int i = 0; i < shared.Length; i++) { shared = [1]; shared[i] = ++visited; } });
        Try("after the loop", a => { int i = 0; while (i < a.Length) i++; a[i] = ++visited; });
        Try("mask", a => { for (int i = 0; i < 9; i++) a[i & 4] = ++visited; });
        Try("remainder", a => { for (int i = 2; i > -3 && a.Length > 0; i--) a[i % a.Length] = ++visited; });
        Try("unsigned guard", a => { for (int i = -2; i < 9; i++) if ((uint)i < (uint)a.Length) a[i] = ++visited; });
        Try("constants", a => { a[3] = ++visited; a[0] = ++visited; a[4] = ++visited; });
        Try("long index", a => { for (long i = 0; i < 1L << 33; i += 1L << 32) a[i] = ++visited; });
        Try("span", a => { Span<int> s = a; for (int i = 0; i < s.Length; i++) { s = s[1..]; s[i] = ++visited; } });
        Try("string", a => { for (int i = 0; i < a.Length; i++) visited += "abcd"[i]; });
    }
}
