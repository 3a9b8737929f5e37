// Named mutexes, within a process and between two.
using System;
using System.Diagnostics;
using System.Linq;
using System.IO;
using System.Threading;

static class Program
{
    static void Try(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action()}"); }
        catch (Exception error) { Console.WriteLine($"{what}: {error.GetType().Name}"); }
    }

    static void OnThread(Action action)
    {
        var thread = new Thread(() => action());
        thread.Start();
        thread.Join();
    }

    // This program again, under the runtime that runs it now. It holds the mutex until told how to let go.
    static Process StartHolder(string name)
    {
        string[] commandLine = File.ReadAllText("/proc/self/cmdline").TrimEnd('\0').Split('\0');
        var child = Process.Start(new ProcessStartInfo(Environment.ProcessPath, commandLine.Skip(1).Append(name))
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
        });
        Console.WriteLine(child.StandardOutput.ReadLine());
        return child;
    }

    static void Hold(string name)
    {
        using var mutex = new Mutex(false, name, out bool created);
        Console.WriteLine($"child: created {created}, acquired {mutex.WaitOne()}");
        Console.ReadLine();
        mutex.ReleaseMutex();
    }

    static void InOneProcess(string name)
    {
        Try("absent", () => Mutex.OpenExisting(name));
        using (var first = new Mutex(true, name, out bool created))
        using (var second = new Mutex(true, name, out bool createdAgain))
        {
            Console.WriteLine($"{created} {createdAgain} {second.WaitOne(0)}");
            OnThread(() => Try("held", () => first.WaitOne(10)));
            OnThread(() => Try("release by another", () => { first.ReleaseMutex(); return "released"; }));
            first.ReleaseMutex();
            second.ReleaseMutex();
            OnThread(() => first.WaitOne());
            Try("after its thread ended", () => second.WaitOne());
            second.ReleaseMutex();
            Try("with another handle", () => WaitHandle.WaitAny([first, new ManualResetEvent(true)]));
            Try("alone in WaitAny", () => WaitHandle.WaitAny([first]));
            first.ReleaseMutex();
            Try("signal and wait", () => WaitHandle.SignalAndWait(new ManualResetEvent(false), first));
            Try("signal and wait", () => WaitHandle.SignalAndWait(first, new ManualResetEvent(true)));
            Try("in the other scope", () => Mutex.TryOpenExisting(@"Global\" + name, out _));
            Try("in the same scope", () => { using var same = Mutex.OpenExisting(@"Local\" + name); return true; });
        }
        Try("after the last handle", () => Mutex.TryOpenExisting(name, out _));
        foreach (string bad in new[] { "a/b", @"a\b", @"Global\", "..", new string('x', 300) })
            Try("bad name", () => { using var mutex = new Mutex(false, bad); return "made"; });
    }

    static void BetweenProcesses(string name)
    {
        using var mutex = new Mutex(false, name);
        using (Process child = StartHolder(name))
        {
            Try("held by the child", () => mutex.WaitOne(20));
            Thread.CurrentThread.Interrupt();
            child.StandardInput.WriteLine();
            Try("pending interrupt", () => { Thread.Sleep(1); return "slept"; });
            Try("released by the child", () => mutex.WaitOne());
            mutex.ReleaseMutex();
            child.WaitForExit();
        }
        using (Process child = StartHolder(name))
        {
            child.Kill();
            Try("after the child died", () => mutex.WaitOne());
            mutex.ReleaseMutex();
            Try("once more", () => mutex.WaitOne());
            mutex.ReleaseMutex();
            child.WaitForExit();
        }
    }

    static void Main(string[] args)
    {
        if (args.Length == 1) { Hold(args[0]); return; }
        InOneProcess(Guid.NewGuid().ToString());
        BetweenProcesses(@"Global\" + Guid.NewGuid());
        using var own = new Mutex(Guid.NewGuid().ToString(), new NamedWaitHandleOptions { CurrentUserOnly = true });
        Console.WriteLine(own.WaitOne(0));
        own.ReleaseMutex();
    }
}
