// Custom marshalers, the less usual types and directions, and what is refused.
#pragma warning disable CS0618, CS0649, CA1416
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;

// A list of words as C text. The cookie is the separator.
sealed class Words(string separator) : ICustomMarshaler
{
    public static ICustomMarshaler GetInstance(string cookie)
    {
        Console.Write($"instance({cookie}) ");
        return new Words(cookie);
    }

    public nint MarshalManagedToNative(object words) => Traced("out", Marshal.StringToCoTaskMemUTF8(string.Join(separator, (List<string>)words)));
    public object MarshalNativeToManaged(nint text) => Traced("in", new List<string>(Marshal.PtrToStringUTF8(text).Split(separator)));
    public void CleanUpNativeData(nint text) => Marshal.FreeCoTaskMem(Traced("free", text));
    public void CleanUpManagedData(object words) => Traced("drop", words);
    public int GetNativeDataSize() => -1;

    static T Traced<T>(string step, T value)
    {
        Console.Write($"{step} ");
        return value;
    }
}

static unsafe class Program
{
    const string Library = "conversions";
    const UnmanagedType Custom = UnmanagedType.CustomMarshaler;

    enum Small : sbyte { Low = -2 }
    struct Named { public string Name; }
    struct Dated { public DateTime When; [MarshalAs(UnmanagedType.Currency)] public decimal Price; }
    struct Boxed<T> { public T Value; }
    struct Holder { public object Anything; }
    [StructLayout(LayoutKind.Auto)] struct Loose { public int A; }
    [StructLayout(LayoutKind.Sequential)] class Base { public long First; }
    [StructLayout(LayoutKind.Sequential)] class Derived : Base { public bool Second; }

    delegate long Step(long value);
    delegate long TakesWords([MarshalAs(Custom, MarshalTypeRef = typeof(Words), MarshalCookie = ",")] List<string> words);
    delegate long ChangesText(ref string text);
    delegate long FillsBuilder(StringBuilder text);
    delegate string GivesText(long value);

    [DllImport("libc")] static extern nint strlen([MarshalAs(Custom, MarshalTypeRef = typeof(Words), MarshalCookie = ",")] List<string> words);
    [DllImport("libc")] [return: MarshalAs(Custom, MarshalType = "Words", MarshalCookie = " ")] static extern List<string> strdup(string text);
    [DllImport(Library)] static extern void append_bang([MarshalAs(Custom, MarshalTypeRef = typeof(Words), MarshalCookie = ",")] ref List<string> words);
    [DllImport(Library)] static extern void shout([In, Out, MarshalAs(Custom, MarshalTypeRef = typeof(Words), MarshalCookie = "_")] List<string> words);
    [DllImport(Library)] static extern long same_word([MarshalAs(Custom, MarshalTypeRef = typeof(Words), MarshalCookie = ",")] List<string> words);
    [DllImport(Library)] static extern long pass_word(TakesWords callback, string text);

    [DllImport("libc", EntryPoint = "strdup")] static extern string Copy(string text);
    [DllImport(Library)] static extern double same_double(DateTime value);
    [DllImport(Library)] static extern DateTime same_double(double value);
    [DllImport(Library)] static extern NFloat same_double(NFloat value);
    [DllImport(Library)] static extern Boxed<double> same_double(Boxed<double> value);
    [DllImport(Library)] static extern long same_word([MarshalAs(UnmanagedType.Currency)] decimal value);
    [DllImport(Library)] static extern Small same_word(Small value);
    [DllImport(Library)] static extern int same_word(char value);
    [DllImport(Library)] static extern char same_word(int value);
    [DllImport(Library)] static extern Step same_word(Step value);
    [DllImport(Library)] static extern long read_word(in Dated value);
    [DllImport(Library)] static extern long read_word(long[,] value);
    [DllImport(Library)] static extern void write_word([In, Out] Derived place, long value);
    [DllImport(Library)] static extern void write_word(out Step place, nint value);
    [DllImport(Library)] static extern void append_bang(ref Named named);
    [DllImport(Library)] static extern void append_bang(ref StringBuilder text);
    [DllImport(Library)] static extern void shout([In, Out] char[] text);
    [DllImport(Library)] static extern void make_squares([MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1)] out int[] items, out int count);
    [DllImport(Library)] static extern void reverse_words([In, Out] Named[] words, int count);
    [DllImport(Library)] static extern void reverse_words([In, Out] DateTime[] words, int count);
    [DllImport(Library)] static extern long pass_word(ChangesText callback, ref string text);
    [DllImport(Library)] static extern long pass_word(FillsBuilder callback, StringBuilder text);
    [DllImport(Library)] static extern string pass_word(GivesText callback, long value);

    static class Refused
    {
        [DllImport(Library, EntryPoint = "same_word")] static extern void Object(object value);
        [DllImport(Library, EntryPoint = "same_word")] static extern void Interface(IDisposable value);
        [DllImport(Library, EntryPoint = "same_word")] static extern void GenericClass(List<int> value);
        [DllImport(Library, EntryPoint = "same_word")] static extern void GenericDelegate(Func<int> value);
        [DllImport(Library, EntryPoint = "same_word")] static extern void GenericStruct(Boxed<bool> value);
        [DllImport(Library, EntryPoint = "same_word")] static extern void Nullable(int? value);
        [DllImport(Library, EntryPoint = "same_word")] static extern void AutoLayout(Loose value);
        [DllImport(Library, EntryPoint = "same_word")] static extern void Wide(Int128 value);
        [DllImport(Library, EntryPoint = "same_word")] static extern void Jagged(int[][] value);
        [DllImport(Library, EntryPoint = "same_word")] static extern void Narrowed([MarshalAs(UnmanagedType.I2)] int value);
        [DllImport(Library, EntryPoint = "same_word")] static extern void Variant([MarshalAs(UnmanagedType.VariantBool)] bool value);
        [DllImport(Library, EntryPoint = "same_word")] static extern void ReferredHandle(ref HandleRef value);
        [DllImport(Library, EntryPoint = "same_word")] static extern int[] ArrayResult();
        [DllImport(Library, EntryPoint = "same_word")] static extern SafeHandle AbstractResult();
        [DllImport(Library, EntryPoint = "absent")] static extern void NoSymbol();
        [DllImport("absent")] static extern void NoLibrary();
    }

    static void UseCustomMarshalers()
    {
        List<string> words = ["one", "two"];
        Console.WriteLine(strlen(words));
        Console.WriteLine(string.Join('|', strdup("a b c")));
        append_bang(ref words);
        Console.WriteLine(string.Join('|', words));
        shout(words);
        Console.WriteLine(string.Join('|', words));
        Console.WriteLine(same_word((List<string>)null));
        Console.WriteLine(pass_word(given => given.Count, "x,y,z"));
    }

    static void PassValues()
    {
        var date = new DateTime(2001, 2, 3, 6, 0, 0);
        Console.WriteLine($"{same_double(date)} {same_double(2.5):s} {same_double((NFloat)1.5)} {same_double(new Boxed<double> { Value = 4 }).Value}");
        Console.WriteLine($"{same_word(12.3456m)} {same_word(Small.Low)} {same_word('A') & 255} {same_word(0x142)}");
        Console.WriteLine($"{BitConverter.Int64BitsToDouble(read_word(new Dated { When = date }))} {Marshal.SizeOf<Dated>()} {read_word(new long[,] { { 7, 8 } })}");
        Step twice = value => 2 * value;
        write_word(out Step absolute, NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "labs"));
        Console.WriteLine($"{ReferenceEquals(same_word(twice), twice)} {absolute(-5)}");
    }

    // Every length across the vector steps and the stack buffer's end, all in ASCII and with each letter not.
    static void PassText()
    {
        int changed = 0;
        for (string text = ""; text.Length < 150; text += (char)('a' + text.Length % 26))
        {
            if (Copy(text) != text) changed++;
            for (int i = 0; i < text.Length; i++)
            {
                string other = text.Remove(i, 1).Insert(i, i % 2 == 0 ? "é" : "Ā");
                if (Copy(other) != other) changed++;
            }
        }
        Console.WriteLine($"{changed} texts changed");
    }

    static void CopyBack()
    {
        var derived = new Derived { Second = true };
        write_word(derived, 9);
        var named = new Named { Name = "hey" };
        append_bang(ref named);
        var builder = new StringBuilder("ho");
        append_bang(ref builder);
        char[] letters = ['a', 'b', '\0'];
        shout(letters);
        Console.WriteLine($"{derived.First} {derived.Second} {named.Name} {builder} {letters[0]}{letters[1]}");

        make_squares(out int[] squares, out int count);
        Named[] names = [new() { Name = "α" }, new(), new() { Name = "ω" }];
        reverse_words(names, 3);
        DateTime[] dates = [new(2000, 1, 1), new(2020, 1, 1)];
        reverse_words(dates, 2);
        Console.WriteLine($"{string.Join(',', squares)} {count} {names[0].Name}{names[1].Name}{names[2].Name} {dates[0].Year}");
    }

    static void CallBack()
    {
        string text = "before";
        var builder = new StringBuilder("long enough");
        Console.WriteLine($"{pass_word((ref string given) => (given += " and after").Length, ref text)} {text}");
        Console.WriteLine($"{pass_word(given => given.Remove(4, 7).Length, builder)} {builder} {pass_word(value => $"<{value}>", 3)}");
    }

    static string Outcome(Action action)
    {
        try { action(); return "accepted"; }
        catch (Exception exception) { return exception.GetType().Name; }
    }

    static void Main()
    {
        UseCustomMarshalers();
        PassValues();
        PassText();
        CopyBack();
        CallBack();
        foreach (MethodInfo import in typeof(Refused).GetMethods(BindingFlags.NonPublic | BindingFlags.Static))
            Console.WriteLine($"{import.Name}: {Outcome(() => import.Invoke(null, BindingFlags.DoNotWrapExceptions, null, new object[import.GetParameters().Length], null))}");
        Console.WriteLine(Outcome(() => Marshal.Prelink(typeof(Refused).GetMethod("NoSymbol", BindingFlags.NonPublic | BindingFlags.Static))));
        Console.WriteLine($"{Outcome(() => Marshal.SizeOf<Holder>())} {Outcome(() => Marshal.SizeOf<Loose>())} {Outcome(() => Marshal.OffsetOf<Named>("Other"))}");
    }
}
