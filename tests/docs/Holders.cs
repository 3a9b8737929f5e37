// Holds a component in each of the ways that docs/components.md shows.
using System.Runtime.CompilerServices;
using Cilbridge;

class Host
{
    static Component plugin;
    static List<object> Cache;
    [ThreadStatic] static Func<int> current;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Use(Action<IProgress<Action>> action)
    {
        plugin = Component.Load("plugins/Plugin.dll", Isolation.Context);
        action(plugin.Create<IProgress<Action>>("Plugin.Item"));
    }

    static void PrintHolder()
    {
        try { plugin.Unload(); }
        catch (ComponentInUseException exception) { Console.WriteLine(exception.Holder); }
    }

    static void Main()
    {
        Use(item => Cache = [0, 1, 2, item]);
        PrintHolder();
        Cache = null;
        Use(item => current = (Func<int>)Delegate.CreateDelegate(typeof(Func<int>), item, "Version"));
        PrintHolder();
        current = null;
        Use(item => item.Report(PrintHolder));
    }
}
