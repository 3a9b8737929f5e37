// Environment.Exit raises ProcessExit and ends the process from any thread; finally blocks do not run.
using System;
using System.Threading;

AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine($"exit {Environment.ExitCode}");
new Thread(() =>
{
    try { Environment.Exit(42); }
    finally { Console.WriteLine("finally"); }
}).Start();
Thread.Sleep(Timeout.Infinite);
