// Cilbridge.Component: two versions of a dependency behind one contract, and an Unload that says what is in its way.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using Cilbridge;

public interface IPart
{
    int Version();
    void Call(Action action);
}

static class Host
{
    static readonly List<object> Cache = [0, 1, 2];
    [ThreadStatic] static object current;

    static void Save(string folder, string name, int version, Action<ModuleBuilder> define)
    {
        var assembly = new PersistedAssemblyBuilder(new AssemblyName($"{name}, Version={version}.0.0.0"), typeof(object).Assembly);
        define(assembly.DefineDynamicModule(name));
        assembly.Save(Path.Combine(folder, name + ".dll"));
    }

    static void Define(TypeBuilder type, string name, MethodAttributes kind, Type result, Type[] parameters, Action<ILGenerator> write)
    {
        ILGenerator il = type.DefineMethod(name, MethodAttributes.Public | kind, result, parameters).GetILGenerator();
        write(il);
        il.Emit(OpCodes.Ret);
    }

    // A folder with Plugin.dll, the version of Library.dll that it calls, and a copy of the contract, as a build leaves it.
    static string Build(string root, int version)
    {
        string folder = Directory.CreateDirectory(Path.Combine(root, "v" + version)).FullName;
        File.Copy(typeof(IPart).Assembly.Location, Path.Combine(folder, Path.GetFileName(typeof(IPart).Assembly.Location)));
        Save(folder, "Library", version, module =>
        {
            TypeBuilder type = module.DefineType("Library", TypeAttributes.Public);
            Define(type, "Version", MethodAttributes.Static, typeof(int), [], il => il.Emit(OpCodes.Ldc_I4, version));
            type.CreateType();
        });
        Assembly library = new AssemblyLoadContext("build").LoadFromAssemblyPath(Path.Combine(folder, "Library.dll"));
        Save(folder, "Plugin", 1, module =>
        {
            TypeBuilder type = module.DefineType("Plugin.Item", TypeAttributes.Public, typeof(object), [typeof(IPart)]);
            Define(type, "Version", MethodAttributes.Virtual, typeof(int), [],
                il => il.Emit(OpCodes.Call, library.GetType("Library").GetMethod("Version")));
            Define(type, "Call", MethodAttributes.Virtual, typeof(void), [typeof(Action)], il =>
            {
                il.Emit(OpCodes.Ldarg_1);
                il.Emit(OpCodes.Callvirt, typeof(Action).GetMethod("Invoke"));
                il.Emit(OpCodes.Nop);
            });
            type.CreateType();
        });
        return Path.Combine(folder, "Plugin.dll");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Use(Component component, Action<IPart> use) => use(component.Create<IPart>("Plugin.Item"));

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Try(Action action)
    {
        try { action(); Console.WriteLine("done"); }
        catch (ComponentInUseException e) { Console.WriteLine(e.Holder); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Retarget(Func<object, object> change) => current = change(((KeyValuePair<int, Func<int>>)current).Value.Target);

    static void Main()
    {
        string root = Directory.CreateTempSubdirectory().FullName;
        string firstPath = Build(root, 1);
        Component first = Component.Load(firstPath, Isolation.Context), second = Component.Load(Build(root, 2), Isolation.Context);
        Use(first, a => Use(second, b => Console.WriteLine($"{a.Version()} {b.Version()}")));  // expect: 1 2

        Try(() => first.Create<IPart>("Plugin.Absent"));  // expect: TypeLoadException
        Try(() => first.Create<IDisposable>("Plugin.Item"));  // expect: InvalidCastException
        Try(() => Component.Load(Path.Combine(root, "Absent.dll"), Isolation.Context));  // expect: FileNotFoundException

        Use(first, Cache.Add);
        Try(first.Unload);  // expect: static Host.Cache -> List<object>[3] -> Plugin.Item
        Cache.Clear();
        Try(first.Unload);  // expect: done
        Try(() => first.Create<IPart>("Plugin.Item"));  // expect: ObjectDisposedException

        Use(second, part => current = new KeyValuePair<int, Func<int>>(1, part.Version));
        Try(second.Unload);  // expect: thread static Host.current -> KeyValuePair<int, Func<int>>.value -> Func<int> for Plugin.Item::Version
        Retarget(part => part.GetType());
        Try(second.Unload);  // expect: thread static Host.current -> RuntimeType for Plugin.Item
        current = null;
        Try(second.Unload);  // expect: done

        Component third = Component.Load(firstPath, Isolation.Context);
        Use(third, part => part.Call(() => Try(third.Unload)));  // expect: a frame of Plugin.Item::Call on thread 1
        Try(third.Unload);  // expect: done
        Directory.Delete(root, recursive: true);
    }
}
