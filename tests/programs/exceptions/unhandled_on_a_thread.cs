// An exception that leaves any thread ends the process.
// expect stderr: Unhandled exception. System.FormatException: on a thread
using System;
using System.Threading;

var thread = new Thread(() => throw new FormatException("on a thread")) { IsBackground = true };
Console.WriteLine("starting");
thread.Start();
thread.Join();
Console.WriteLine("survived");
