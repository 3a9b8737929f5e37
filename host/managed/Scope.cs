using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Cilbridge.Hosting;

// What a handle to an assembly stands for: the public types of that assembly and of those that came with it.
internal sealed unsafe class Scope
{
    private const int MostTypeArguments = 17; // of Func

    private static readonly Lock Gate = new();
    private static readonly string FrameworkFolder = Path.GetDirectoryName(typeof(object).Assembly.Location)!;

    private readonly Component? component;
    private readonly List<Assembly> assemblies = [];
    private Dictionary<string, Lazy<Assembly>>? homes; // by the type's full name; made when first needed

    private Scope(Component? component) => this.component = component;

    public static Scope Shared { get; } = new(null);

    public static Scope Load(string path, long isolation)
    {
        if (isolation is not (0 or 1)) throw new Refusal(Code.Usage, $"{isolation} is not a cilbridge_isolation");
        var scope = new Scope(isolation == 0 ? null : Component.Load(path, Isolation.Context));
        Assembly main = scope.component?.Main ?? LoadShared(Path.GetFullPath(path));
        lock (Gate)
        {
            scope.assemblies.Add(main);
            if (scope.component == null && !Shared.assemblies.Contains(main))
            {
                Shared.assemblies.Add(main);
                Shared.homes = null;
            }
        }
        return scope;
    }

    public void Unload()
    {
        if (component == null) throw new Refusal(Code.Usage, "only an assembly that was loaded in a context of its own can be unloaded");
        Forget();
        component.Unload();
    }

    // A generic type may go by its name alone, where no other has that name.
    public Type FindType(string name)
    {
        Type? Resolve(Assembly? given, string part, bool ignoreCase) => given?.GetType(part) ?? TryFindFamily(part) ?? Shared.TryFindFamily(part);

        return Type.GetType(name, null, Resolve) ?? throw new Refusal(Code.NotFound, $"there is no public type {name} in {this}");
    }

    public Type? TryFind(string name) => Homes().GetValueOrDefault(name)?.Value.GetType(name, throwOnError: true);

    public object[] NamesIn(string nameSpace)
    {
        string prefix = nameSpace.Length == 0 ? "" : nameSpace + ".";
        HashSet<string> names = [];
        foreach (string name in Homes().Keys)
        {
            if (!name.StartsWith(prefix, StringComparison.Ordinal)) continue;
            int dot = name.IndexOf('.', prefix.Length);
            names.Add(name[prefix.Length..(dot < 0 ? name.Length : dot + 1)]);
        }
        return [.. names.Order(StringComparer.Ordinal)];
    }

    public override string ToString() =>
        this == Shared ? "the class library or a shared assembly" : assemblies is [var main, ..] ? main.Location : "an unloaded component";

    private static Assembly LoadShared(string path)
    {
        Assembly main = AssemblyLoadContext.Default.LoadFromAssemblyPath(path);
        var files = new AssemblyDependencyResolver(path);
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            files.ResolveAssemblyToPath(name) is string file ? context.LoadFromAssemblyPath(file) : null;
        AssemblyLoadContext.Default.ResolvingUnmanagedDll += (_, name) =>
            files.ResolveUnmanagedDllToPath(name) is string file ? NativeLibrary.Load(file) : 0;
        return main;
    }

    [MethodImpl(MethodImplOptions.NoInlining)] // so that no frame holds the context afterwards
    private void Forget()
    {
        lock (Gate)
        {
            if (assemblies is not [var main, ..]) return;
            AssemblyLoadContext context = AssemblyLoadContext.GetLoadContext(main)!;
            Handles.ReleaseAll(handle => BelongsTo(context, handle.Argument));
            assemblies.Clear();
            homes = null;
        }
    }

    private static bool BelongsTo(AssemblyLoadContext context, object? value) => value switch
    {
        null => false,
        Assembly assembly => AssemblyLoadContext.GetLoadContext(assembly) == context,
        Type type => type.IsCollectible && (BelongsTo(context, type.Assembly) || Generics.PartsOf(type).Any(part => BelongsTo(context, part))),
        MemberInfo member => BelongsTo(context, member.DeclaringType),
        Delegate function when BelongsTo(context, function.Method) => true,
        _ => BelongsTo(context, value.GetType()),
    };

    private Type? TryFindFamily(string name)
    {
        Type? found = TryFind(name);
        for (int arity = 1; found == null && arity <= MostTypeArguments; arity++) found = TryFind($"{name}`{arity}");
        return found;
    }

    private Dictionary<string, Lazy<Assembly>> Homes()
    {
        lock (Gate)
        {
            if (homes != null) return homes;
            var found = new Dictionary<string, Lazy<Assembly>>();
            foreach (Assembly assembly in WithDependencies(assemblies)) AddTypes(found, assembly.Location, new(assembly));
            string trusted = this == Shared ? (string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")! : "";
            foreach (string path in trusted.Split(':', StringSplitOptions.RemoveEmptyEntries))
            {
                AddTypes(found, path, new(() => Assembly.Load(Path.GetFileNameWithoutExtension(path)), LazyThreadSafetyMode.PublicationOnly));
            }
            return homes = found;
        }
    }

    // From the file's tables, so that no type is loaded before it is asked for.
    private static void AddTypes(Dictionary<string, Lazy<Assembly>> homes, string path, Lazy<Assembly> home)
    {
        Value names = default;
        fixed (byte* file = System.Text.Encoding.UTF8.GetBytes(path + '\0')) Gateway.Native.ListTypes(file, &names);
        string text = System.Text.Encoding.UTF8.GetString(names.Bytes);
        Gateway.Native.FreeValue(&names);
        foreach (string name in text.Split('\0', StringSplitOptions.RemoveEmptyEntries)) homes.TryAdd(name, home);
    }

    // Without the framework's, and without those that are missing: the code that needs one reports it.
    private static List<Assembly> WithDependencies(List<Assembly> roots)
    {
        List<Assembly> all = [.. roots];
        for (int i = 0; i < all.Count; i++)
        {
            foreach (AssemblyName name in all[i].GetReferencedAssemblies())
            {
                if (File.Exists(Path.Join(FrameworkFolder, name.Name + ".dll"))) continue;
                if (TryLoad(name, all[i]) is Assembly dependency && !all.Contains(dependency)) all.Add(dependency);
            }
        }
        return all;
    }

    private static Assembly? TryLoad(AssemblyName name, Assembly requester)
    {
        try
        {
            return AssemblyLoadContext.GetLoadContext(requester)!.LoadFromAssemblyName(name);
        }
        catch (Exception failure) when (failure is IOException or BadImageFormatException)
        {
            return null;
        }
    }
}
