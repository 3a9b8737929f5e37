// A foreground thread sees the main one stop. It can also be given a name while it runs.
using System;
using System.IO;
using System.Threading;

static class Program
{
    static void Main()
    {
        Thread main = Thread.CurrentThread;
        var isRunning = new ManualResetEventSlim();
        var watcher = new Thread(() =>
        {
            isRunning.Set();
            while (main.IsAlive) Thread.Sleep(1);
            Console.WriteLine(main.ThreadState.HasFlag(ThreadState.Stopped));
            Console.Write(File.ReadAllText("/proc/thread-self/comm"));
        });
        watcher.Start();
        isRunning.Wait();
        watcher.Name = "watcher";
    }
}
