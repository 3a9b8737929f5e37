// The process waits for foreground threads, not background ones, and exits with the low byte of the last ExitCode.
using System;
using System.Threading;

Environment.ExitCode = 3;
AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine($"exit {Environment.ExitCode}");
new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();
new Thread(() =>
{
    Thread.Sleep(50);
    Console.WriteLine("foreground");
    Environment.ExitCode = 256 + 9;
}).Start();
