// Environment.FailFast aborts with its message, past every handler.
// expect stderr: state is corrupt
using System;

Console.WriteLine("before");
try { Environment.FailFast("state is corrupt"); }
catch (Exception) { Console.WriteLine("caught"); }
finally { Console.WriteLine("finally"); }
