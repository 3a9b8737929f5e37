using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

namespace Cilbridge;

// Binds a name to the host's copy if it is part of a contract. The runtime looks for any other among the component's
// files, and then among the host's.
internal sealed class ComponentContext : AssemblyLoadContext
{
    // This library is shared too, so that its exceptions and proxies are one type everywhere.
    private readonly Dictionary<string, Assembly> shared = new(StringComparer.OrdinalIgnoreCase)
    {
        [NameOf(typeof(Component).Assembly)] = typeof(Component).Assembly,
    };

    public ComponentContext(string path) : base(Path.GetFileNameWithoutExtension(path), isCollectible: true)
    {
        Main = LoadFromAssemblyPath(path);
        ComponentNative.ResolveAsComponent(Main, path);
    }

    public Assembly Main { get; }

    public void Share(Type contract)
    {
        IReadOnlySet<Assembly> assemblies = ComponentContract.AssembliesOf(contract);
        lock (shared)
        {
            foreach (Assembly assembly in assemblies) RefuseIfPrivate(assembly, contract);
            foreach (Assembly assembly in assemblies) shared[NameOf(assembly)] = assembly;
        }
    }

    protected override Assembly? Load(AssemblyName name)
    {
        lock (shared) return shared.GetValueOrDefault(name.Name ?? "");
    }

    private void RefuseIfPrivate(Assembly assembly, Type contract)
    {
        foreach (Assembly own in Assemblies)
        {
            if (own == assembly || !NameOf(own).Equals(NameOf(assembly), StringComparison.OrdinalIgnoreCase)) continue;
            throw new InvalidOperationException(
                $"{contract} needs the host's {NameOf(assembly)}, but {Name} has loaded its own from {own.Location}. " +
                "Keep contracts out of the component's main assembly, and create through this one first.");
        }
    }

    private static string NameOf(Assembly assembly) => assembly.GetName().Name!;
}
