// AssemblyDependencyResolver, with a deps.json, without one, and with bad input.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

static class Program
{
    const string Manifest = """
        {
          "runtimeTarget": { "name": ".NETCoreApp,Version=v10.0" },
          "targets": { ".NETCoreApp,Version=v10.0": {
            "Plugin/1.0.0": { "runtime": { "Plugin.dll": {} } },
            "Parts/2.0.0": {
              "runtime": { "lib/net8.0/Parts.dll": {}, "lib/net8.0/Absent.dll": {} },
              "resources": { "lib/net8.0/de/Parts.resources.dll": { "locale": "de" } },
              "runtimeTargets": {
                "runtimes/linux-x64/native/libparts.so": { "rid": "linux-x64", "assetType": "native" },
                "runtimes/win-x64/native/parts.dll": { "rid": "win-x64", "assetType": "native" } } } } },
          "libraries": {
            "Plugin/1.0.0": { "type": "project", "serviceable": false, "sha512": "" },
            "Parts/2.0.0": { "type": "package", "serviceable": true, "sha512": "", "path": "parts/2.0.0" } }
        }
        """;

    static void Show(string folder, string main)
    {
        try
        {
            var resolver = new AssemblyDependencyResolver(Path.Combine(folder, main));
            string Short(string path) => path == null ? "-" : Path.GetRelativePath(folder, path);
            foreach (string name in new[] { "Plugin", "parts", "Unlisted", "Absent", "System.Runtime", "Parts.resources, Culture=de" })
            {
                Console.Write(Short(resolver.ResolveAssemblyToPath(new AssemblyName(name))) + " ");
            }
            Console.WriteLine($"{Short(resolver.ResolveUnmanagedDllToPath("parts"))} {Short(resolver.ResolveUnmanagedDllToPath("beside"))}");
        }
        catch (InvalidOperationException e)
        {
            Console.WriteLine($"refused, naming the folder: {e.Message.Split(folder).Length > 2}");
        }
    }

    static void Main()
    {
        string folder = Directory.CreateTempSubdirectory().FullName;
        foreach (string file in new[] { "Plugin.dll", "Parts.dll", "Unlisted.dll", "de/Parts.resources.dll", "libbeside.so",
            "runtimes/linux-x64/native/libparts.so" })
        {
            Directory.CreateDirectory(Path.GetDirectoryName(Path.Combine(folder, file)));
            File.WriteAllText(Path.Combine(folder, file), "");
        }
        Show(folder, "Plugin.dll");
        File.WriteAllText(Path.Combine(folder, "Plugin.deps.json"), Manifest);
        Show(folder, "Plugin.dll");
        Show(folder, "Missing.dll");
        File.WriteAllText(Path.Combine(folder, "Plugin.deps.json"), "{ broken");
        Show(folder, "Plugin.dll");
        Directory.Delete(folder, recursive: true);
    }
}
