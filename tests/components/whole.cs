using System;
using System.IO;
using System.Linq;
using System.Reflection;

Assembly whole = Assembly.GetExecutingAssembly();
Console.WriteLine($"{Part.Secret} {typeof(Part).Module.Name} {typeof(Part).Assembly == whole}");
Console.WriteLine($"{Type.GetType("Part+Nested, Whole") == typeof(Part.Nested)} {whole.GetModule("part.netmodule") == typeof(Part).Module}");
Console.WriteLine(string.Join(' ', whole.GetExportedTypes().Select(type => type.Name)));
Console.WriteLine($"{whole.GetModules().Length} {whole.GetTypes().Any(type => type.Name == "Hidden")}");
foreach (string name in new[] { "linked.txt", "inside.txt" })
{
    Console.WriteLine(new StreamReader(whole.GetManifestResourceStream(name)).ReadToEnd());
}
