// usage: host SCENARIO ISOLATION COMPONENT...
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Threading;
using Cilbridge;

static class Host
{
    static Isolation isolation;

    static void Main(string[] arguments)
    {
        isolation = Enum.Parse<Isolation>(arguments[1]);
        string[] paths = arguments[2..];
        switch (arguments[0])
        {
            case "use": Use(paths); break;
            case "native": Try(() => Load(paths[0]).Create<IPlugin>("Plugin", "").Misbehave("native")); break;
            case "faults": Faults(paths[0]); break;
            case "linger": Linger(paths[0]); break;
            default: Cycle(paths[0], int.Parse(arguments[0])); break;
        }
    }

    static Component Load(string path) => Component.Load(path, isolation);

    static void Try(Func<object> action)
    {
        try { Console.WriteLine(action()); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name); Console.Error.WriteLine(e); }
    }

    static void Use(string[] paths)
    {
        foreach (string path in paths)
        {
            Try(() =>
            {
                Component component = Load(path);
                IPlugin first = component.Create<IPlugin>("Plugin", "first"), second = component.Create<IPlugin>("Plugin", "second");
                string calls = $"{first.Describe().Text}, {first.Count()} {second.Count()}, {first.Apply(x => x + 1, 41).Result}";
                Try(() => first.Misbehave("politely"));
                return $"{calls}, {(component.ProcessId == Environment.ProcessId ? "here" : "elsewhere")}";
            });
        }
    }

    static void Faults(string path)
    {
        foreach (string how in new[] { "segfault", "overflow", "exit", "spin" })
        {
            Component component = Load(path);
            IPlugin plugin = component.Create<IPlugin>("Plugin", "");
            Try(() => Remote.WithTimeout(plugin, TimeSpan.FromSeconds(how == "spin" ? 0.2 : 60)).Misbehave(how));
            Try(() => component.Create<IPlugin>("Plugin", "").Count());
            component.Unload();
            Try(() => Directory.Exists($"/proc/{component.ProcessId}"));
        }
        using Component limited = Component.Load(path, isolation, TimeSpan.FromSeconds(2));
        Try(() => limited.Create<IPlugin>("Plugin", "").Misbehave("spin"));
    }

    // The thread that loads it ends, which must not end the child. Prints the ids of the child and of its child.
    static void Linger(string path)
    {
        Component component = null;
        var loader = new Thread(() => component = Load(path));
        loader.Start();
        loader.Join();
        Console.WriteLine($"{component.ProcessId} {component.Create<IPlugin>("Plugin", "").Misbehave("spawn")}");
        Console.ReadLine();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void UseOnce(Component component)
    {
        IPlugin plugin = component.Create<IPlugin>("Plugin", "it");
        if (plugin.Count() != 1 || !plugin.Describe().Text.StartsWith("it uses")) throw new InvalidOperationException();
    }

    // KiB resident, mappings, threads and descriptors.
    static string Footprint()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        return string.Join(' ', Environment.WorkingSet >> 10, File.ReadAllLines("/proc/self/maps").Length,
            Directory.GetDirectories("/proc/self/task").Length, Directory.GetFileSystemEntries("/proc/self/fd").Length);
    }

    // Prints the footprint after two fifths of the cycles and after all. Taking it has a cost too, the first times.
    static void Cycle(string path, int count)
    {
        var footprints = new string[5];
        for (int fifth = 0; fifth < footprints.Length; fifth++)
        {
            for (int i = 0; i < count / footprints.Length; i++)
            {
                Component component = Load(path);
                UseOnce(component);
                component.Unload();
            }
            footprints[fifth] = Footprint();
        }
        Console.WriteLine($"{footprints[1]}\n{footprints[^1]}");
    }
}
