using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

namespace Cilbridge;

// Binds a name to the host's copy if it is part of a contract, and otherwise to the component's own if there is one.
internal sealed class ComponentContext : AssemblyLoadContext
{
    private const BindingFlags DeclaredMembers =
        BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

    // This library is shared too, so that its exceptions and proxies are one type everywhere.
    private readonly Dictionary<string, Assembly> shared = new(StringComparer.OrdinalIgnoreCase)
    {
        [NameOf(typeof(Component).Assembly)] = typeof(Component).Assembly,
    };

    private readonly AssemblyDependencyResolver files;

    public ComponentContext(string path) : base(Path.GetFileNameWithoutExtension(path), isCollectible: true)
    {
        files = new AssemblyDependencyResolver(path);
        Main = LoadFromAssemblyPath(path);
    }

    public Assembly Main { get; }

    // Shares every assembly that code written against the contract could name in a signature.
    public void Share(Type contract)
    {
        lock (shared)
        {
            var found = new HashSet<Assembly>();
            var pending = new Stack<Type>([contract]);
            while (pending.TryPop(out Type? type))
            {
                foreach (Type part in PartsOf(type)) pending.Push(part);
                Assembly assembly = type.Assembly;
                if (IsFramework(assembly) || shared.ContainsValue(assembly) || !found.Add(assembly)) continue;
                RefuseIfPrivate(assembly, contract);
                foreach (Type mentioned in SurfaceOf(assembly)) pending.Push(mentioned);
            }
            foreach (Assembly assembly in found) shared[NameOf(assembly)] = assembly;
        }
    }

    protected override Assembly? Load(AssemblyName name)
    {
        lock (shared)
        {
            if (name.Name != null && shared.TryGetValue(name.Name, out Assembly? contract)) return contract;
        }
        return files.ResolveAssemblyToPath(name) is string path ? LoadFromAssemblyPath(path) : null;
    }

    protected override nint LoadUnmanagedDll(string name) =>
        files.ResolveUnmanagedDllToPath(name) is string path ? LoadUnmanagedDllFromPath(path) : 0;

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

    private static bool IsFramework(Assembly assembly) =>
        !assembly.IsDynamic && Path.GetDirectoryName(assembly.Location) == Path.GetDirectoryName(typeof(object).Assembly.Location);

    private static Type[] PartsOf(Type type) => type.HasElementType ? [type.GetElementType()!] : type.GenericTypeArguments;

    // Properties and events are covered by their accessors.
    private static IEnumerable<Type> SurfaceOf(Assembly assembly)
    {
        foreach (Type type in assembly.GetExportedTypes())
        {
            if (type.BaseType != null) yield return type.BaseType;
            foreach (Type contract in type.GetInterfaces()) yield return contract;
            foreach (MemberInfo member in type.GetMembers(DeclaredMembers))
            {
                if (member is FieldInfo field && (field.IsPublic || field.IsFamily || field.IsFamilyOrAssembly))
                {
                    yield return field.FieldType;
                }
                if (member is not MethodBase method || !(method.IsPublic || method.IsFamily || method.IsFamilyOrAssembly)) continue;
                if (method is MethodInfo withResult) yield return withResult.ReturnType;
                foreach (ParameterInfo parameter in method.GetParameters()) yield return parameter.ParameterType;
            }
        }
    }
}
