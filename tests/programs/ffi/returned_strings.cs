// A returned string is freed only if it came from malloc. dotnet frees them all, and crashes.
using System;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

static partial class Program
{
    const string Library = "returned_strings";

    [DllImport(Library)] static extern string literal();
    [DllImport(Library)] static extern string in_static_buffer();
    [DllImport(Library)] static extern string in_thread_local();
    [DllImport(Library)] static extern void give_literal(out string text);
    [DllImport(Library)] static extern string same(string text);
    [DllImport(Library)] static extern string same(byte[] text);
    [DllImport(Library)] static extern long bytes_in_use();
    [DllImport("libc")] static extern string inet_ntoa(uint address);
    [DllImport("libc")] static extern string getenv(string name);
    [DllImport("libc")] static extern int setenv(string name, string value, int overwrite);
    [DllImport("libc")] static extern string strdup(string text);
    [DllImport("libc")] static extern string strcpy(StringBuilder buffer, string text);

    [LibraryImport(Library, EntryPoint = "in_static_buffer", StringMarshalling = StringMarshalling.Utf8)]
    private static partial string Generated();

    static void Main()
    {
        Console.WriteLine(literal());           // expect: a literal
        Console.WriteLine(in_static_buffer());  // expect: a static buffer
        Console.WriteLine(Generated());         // expect: a static buffer
        Console.WriteLine(in_thread_local());   // expect: a thread's own
        give_literal(out string given);
        Console.WriteLine(given);               // expect: through a parameter
        Console.WriteLine(inet_ntoa(0x0100007F));  // expect: 127.0.0.1

        var thread = new Thread(() => Console.WriteLine($"{inet_ntoa(0x0200000A)} {in_thread_local()} {getenv("LC_ALL")}"));
        thread.Start();
        thread.Join();  // expect: 10.0.0.2 a thread's own C.UTF-8

        // The name's length puts the value where a block from malloc could start.
        setenv("FIFTEEN_LETTERS", "set just now", 1);
        Console.WriteLine(getenv("FIFTEEN_LETTERS") + getenv("FIFTEEN_LETTERS"));  // expect: set just nowset just now

        Console.WriteLine(same("on the stack"));                    // expect: on the stack
        Console.WriteLine(same(new string('x', 5000)).Length);      // expect: 5000
        Console.WriteLine(same("in an array\0"u8.ToArray()));       // expect: in an array
        Console.WriteLine(strcpy(new StringBuilder(64), "copied")); // expect: copied

        const int Copies = 200, Size = 50_000;
        string large = new('y', Size);
        long before = bytes_in_use();
        for (int i = 0; i < Copies; i++) strdup(large);
        Console.WriteLine(bytes_in_use() - before < Copies * Size / 2);  // expect: True
    }
}
