// Endless recursion cannot be caught: the process says why and aborts.
// expect stderr: Stack overflow
using System;
using System.Threading;

static int Descend(int depth) => Descend(depth + 1) + 1;

Console.WriteLine("descending");
new Thread(() =>
{
    try { Descend(0); }
    catch (Exception) { Console.WriteLine("caught"); }
}, 256 * 1024).Start();
