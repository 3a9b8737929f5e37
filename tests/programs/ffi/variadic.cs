// Variadic functions through __arglist, which dotnet refuses on Linux.
using System;
using System.Runtime.InteropServices;
using System.Text;

static class Program
{
    [DllImport("libc")] static extern int snprintf(StringBuilder buffer, nuint size, string format, __arglist);
    [DllImport("libc")] static extern int sscanf(string text, string format, __arglist);

    static void Main()
    {
        var text = new StringBuilder(200);
        snprintf(text, 200, "nothing more", __arglist());
        Console.WriteLine(text);  // expect: nothing more
        snprintf(text, 200, "%d %.2f %s %ld", __arglist(-7, 2.5, "héllo", long.MaxValue));
        Console.WriteLine(text);  // expect: -7 2.50 héllo 9223372036854775807
        snprintf(text, 200, "%g %d %d %c %d", __arglist(1.5f, (sbyte)-3, (ushort)65535, 'x', true));
        Console.WriteLine(text);  // expect: 1.5 -3 65535 x 1
        snprintf(text, 200, "%d %d %d %d %d %g %g %g %g %g %g %g %g %g %g",
            __arglist(1, 2, 3, 4, 5, .1, .2, .3, .4, .5, .6, .7, .8, .9, 1e10));
        Console.WriteLine(text);  // expect: 1 2 3 4 5 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1e+10

        int whole = 0;
        double real = 0;
        Console.WriteLine($"{sscanf("12 0.75", "%d %lf", __arglist(ref whole, ref real))} {whole} {real}");  // expect: 2 12 0.75
    }
}
