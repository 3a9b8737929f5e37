// Imports for `cilbridge pinvoke`. A comment gives the kind of finding, and words of its message.
using System;
using System.Runtime.InteropServices;
using System.Runtime.Versioning;

static unsafe partial class Right
{
    struct Record { public int Id; public long Stamp; [MarshalAs(UnmanagedType.U1)] public bool Done; }
    struct Point { public double X, Y; }
    struct Varied { public int Whole; public byte Bits; public fixed byte Name[8]; public Point At; }
    struct Opaque;
    delegate int Callback(int value);

    [DllImport("declarations")] static extern int add(int a, int b);
    [DllImport("declarations")] [return: MarshalAs(UnmanagedType.U1)] static extern bool is_ready();
    [DllImport("declarations")] static extern CLong seek(CLong offset);
    [DllImport("declarations")] static extern nuint measure(uint[] text);
    [DllImport("declarations")] static extern void greet(string name);
    [DllImport("declarations")] static extern void fill(out Record target);
    [DllImport("declarations")] static extern void fill(byte[] target);
    [DllImport("declarations")] static extern void count(out nuint result);
    [DllImport("declarations")] static extern int use(Varied value, Opaque* handle, int[] anything, Callback callback);
    [DllImport("declarations")] static extern int format(string pattern, int extra);
    [DllImport("declarations")] static extern int format(string pattern, __arglist);
    [LibraryImport("declarations")] private static partial double scale(double value);
    [DllImport("kernel32.dll"), SupportedOSPlatform("windows")] static extern uint GetTickCount();
    [LibraryImport("kernel32.dll", SetLastError = true), SupportedOSPlatform("windows")] private static partial int CloseHandle(nint handle);
    [DllImport("libSystem.dylib"), UnsupportedOSPlatform("linux")] static extern int kqueue();

    [SupportedOSPlatform("windows")]
    static class Registry
    {
        static class Native { [DllImport("advapi32.dll")] static extern int RegCloseKey(nint key); }
    }

    static void Main() => Environment.FailFast("the checker must not run this");
}

static partial class Wrong
{
    struct Narrow { public int Id, Stamp; public byte Done; }
    [StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { public int Id; public long Stamp; public byte Done; }
    struct WideBool { public int Id; public long Stamp; public bool Done; }

    [DllImport("absent")] static extern void nowhere();  // missing-library: 'absent'
    [DllImport("declarations")] static extern int gret(string name);  // missing-symbol: Did you mean 'greet'
    [DllImport("declarations")] static extern int add(int a);  // argument-count: passes 1 argument, but the function takes 2
    [DllImport("declarations")] static extern bool is_ready();  // width: the return value is a System.Boolean of 4 bytes
    [DllImport("declarations")] static extern long seek(int offset);  // width: parameter 'offset' is a System.Int32
    [DllImport("declarations", CharSet = CharSet.Unicode)] static extern nuint measure(string text);  // width: wchar_t of 4 bytes
    [DllImport("declarations")] static extern void count(out int result);  // width: size_t of 8 bytes
    [DllImport("declarations")] static extern int greet(object name);  // cannot-marshal: parameter 'name'
    [DllImport("declarations", EntryPoint = "fill")] static extern void narrow(out Narrow target);  // struct-layout: field 'Done'
    [DllImport("declarations", EntryPoint = "fill")] static extern void packed(out Packed target);  // struct-layout: at offset 4
    [DllImport("declarations", EntryPoint = "fill")] static extern void wide(out WideBool target);  // struct-layout: field 'Done'
    [LibraryImport("declarations")] private static partial double scale(long value);  // type: a double of 8 bytes
}
