using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace Bank;

/// <summary>Just enough of the system's SQLite. Not thread-safe.</summary>
internal sealed class Database
{
    private const string Library = "libsqlite3.so.0";
    private const int Ok = 0;
    private const int Row = 100;
    private const int Done = 101;
    private const nint Transient = -1; // asks SQLite to copy a bound value

    private readonly Handle handle;

    public Database(string path) => Check(sqlite3_open(path, out handle));

    public static string Version => Marshal.PtrToStringUTF8(sqlite3_libversion())!;

    /// <summary>Runs one statement, and returns the first column of its rows.</summary>
    public string[] Run(string sql, params object[] parameters)
    {
        Check(sqlite3_prepare_v2(handle, sql, -1, out nint statement, 0));
        try
        {
            for (int i = 0; i < parameters.Length; i++)
            {
                Check(Bind(statement, i + 1, parameters[i]));
            }
            var rows = new List<string>();
            int status;
            while ((status = sqlite3_step(statement)) == Row)
            {
                rows.Add(Marshal.PtrToStringUTF8(sqlite3_column_text(statement, 0), sqlite3_column_bytes(statement, 0)));
            }
            Check(status, Done);
            return rows.ToArray();
        }
        finally
        {
            sqlite3_finalize(statement);
        }
    }

    public void InTransaction(Action work)
    {
        Run("BEGIN IMMEDIATE");
        try
        {
            work();
            Run("COMMIT");
        }
        catch when (sqlite3_get_autocommit(handle) == 0) // after some errors SQLite has rolled back already
        {
            Run("ROLLBACK");
            throw;
        }
    }

    private static int Bind(nint statement, int index, object value)
    {
        if (value is long number)
        {
            return sqlite3_bind_int64(statement, index, number);
        }
        byte[] text = Encoding.UTF8.GetBytes((string)value);
        return sqlite3_bind_text(statement, index, text, text.Length, Transient);
    }

    private void Check(int status, int expected = Ok)
    {
        if (status != expected)
        {
            throw new InvalidOperationException($"SQLite: {Marshal.PtrToStringUTF8(sqlite3_errmsg(handle))}");
        }
    }

    private sealed class Handle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
    {
        protected override bool ReleaseHandle() => sqlite3_close_v2(handle) == Ok;
    }

    [DllImport(Library)] private static extern nint sqlite3_libversion();
    [DllImport(Library)] private static extern int sqlite3_open(string path, out Handle database);
    [DllImport(Library)] private static extern int sqlite3_close_v2(nint database);
    [DllImport(Library)] private static extern nint sqlite3_errmsg(Handle database);
    [DllImport(Library)] private static extern int sqlite3_get_autocommit(Handle database);
    [DllImport(Library)] private static extern int sqlite3_prepare_v2(Handle database, string sql, int bytes, out nint statement, nint tail);
    [DllImport(Library)] private static extern int sqlite3_bind_int64(nint statement, int index, long value);
    [DllImport(Library)] private static extern int sqlite3_bind_text(nint statement, int index, byte[] text, int bytes, nint destructor);
    [DllImport(Library)] private static extern int sqlite3_step(nint statement);
    [DllImport(Library)] private static extern nint sqlite3_column_text(nint statement, int column);
    [DllImport(Library)] private static extern int sqlite3_column_bytes(nint statement, int column);
    [DllImport(Library)] private static extern int sqlite3_finalize(nint statement);
}
