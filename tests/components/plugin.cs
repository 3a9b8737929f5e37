using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

public class Plugin(string name) : IPlugin
{
    static int count;

    [DllImport("libc")] static extern nint strlen(nint text);
    [DllImport("answer")] static extern int answer();

    public static string Version<T>() => Library<T>.Describe([]);

    public Note Describe() => new($"{name} uses {Version<int>()}");

    public int Count() => ++count;

    public async Task<int> Apply(Func<int, int> function, int value)
    {
        await Task.Yield();
        return function(value);
    }

    public string Misbehave(string how)
    {
        switch (how)
        {
            case "segfault": return strlen(8).ToString();
            case "overflow": return Misbehave(how) + how;
            case "spin": while (true) { }
            case "exit": Environment.Exit(7); return "";
            case "spawn": return Process.Start("sleep", "60").Id.ToString();
            case "native": return answer().ToString();
            default: throw new FormatException(how);
        }
    }
}
