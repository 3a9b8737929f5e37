// Needs Library directly, and perhaps in another version through Plugin.
using System;

Console.WriteLine(Library<int>.Describe([]));
if (args.Length > 0) Console.WriteLine(Later());

static string Later() => Plugin.Version<int>();
