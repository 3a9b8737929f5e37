using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

/// <summary>A connection to the system's SQLite, which calls back into C# for rows and for SQL functions.</summary>
sealed class Database() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    // Written for Windows. It binds to libsqlite3.so.0.
    const string Library = "sqlite3.dll";
    const int Utf8 = 1;

    delegate int RowCallback(nint context, int count,
        [MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1)] string?[] values, nint names);
    delegate void FunctionCallback(nint context, int count,
        [MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1)] nint[] arguments);

    [DllImport(Library)] public static extern string sqlite3_libversion();
    [DllImport(Library)] static extern int sqlite3_open(string path, out Database database);
    [DllImport(Library)] static extern int sqlite3_close_v2(nint database);
    [DllImport(Library)] static extern nint sqlite3_errmsg(Database database);
    [DllImport(Library)] static extern nint sqlite3_value_text(nint value);
    [DllImport(Library)] static extern void sqlite3_result_int(nint context, int result);

    [DllImport(Library)]
    static extern int sqlite3_exec(Database database, string sql, RowCallback? onRow, nint context, nint error);

    [DllImport(Library)]
    static extern int sqlite3_create_function(Database database, string name, int argumentCount, int encoding,
        nint context, FunctionCallback function, nint step, nint final);

    // SQLite calls them long after they were registered.
    readonly List<FunctionCallback> functions = [];

    public static Database OpenInMemory()
    {
        int status = sqlite3_open(":memory:", out Database database);
        database.Check(status);
        return database;
    }

    public void Define(string name, Func<string, int> function)
    {
        FunctionCallback callback = (context, _, arguments) =>
            sqlite3_result_int(context, function(Marshal.PtrToStringUTF8(sqlite3_value_text(arguments[0])) ?? ""));
        functions.Add(callback);
        Check(sqlite3_create_function(this, name, 1, Utf8, 0, callback, 0, 0));
    }

    public void Run(string sql, Action<string?[]>? onRow = null) =>
        Check(sqlite3_exec(this, sql, (_, _, values, _) => { onRow?.Invoke(values); return 0; }, 0, 0));

    protected override bool ReleaseHandle() => sqlite3_close_v2(handle) == 0;

    void Check(int status)
    {
        if (status != 0) throw new IOException(Marshal.PtrToStringUTF8(sqlite3_errmsg(this)));
    }
}
