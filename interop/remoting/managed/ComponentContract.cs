using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Cilbridge;

internal static class ComponentContract
{
    private const BindingFlags DeclaredMembers =
        BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

    private static readonly ConditionalWeakTable<Type, HashSet<Assembly>> known = new();

    public static string FrameworkFolder => Path.GetDirectoryName(typeof(object).Assembly.Location)!;

    // Every assembly outside the framework that code written against the contract could name in a signature.
    public static IReadOnlySet<Assembly> AssembliesOf(Type contract) => known.GetValue(contract, Gather);

    private static HashSet<Assembly> Gather(Type contract)
    {
        var seen = new HashSet<Assembly> { typeof(Component).Assembly };
        var found = new HashSet<Assembly>();
        var pending = new Stack<Type>([contract]);
        while (pending.TryPop(out Type? type))
        {
            foreach (Type part in PartsOf(type)) pending.Push(part);
            if (!seen.Add(type.Assembly) || Path.GetDirectoryName(type.Assembly.Location) == FrameworkFolder) continue;
            found.Add(type.Assembly);
            foreach (Type mentioned in SurfaceOf(type.Assembly)) pending.Push(mentioned);
        }
        return found;
    }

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
