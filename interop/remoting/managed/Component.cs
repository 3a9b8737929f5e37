using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

[assembly: InternalsVisibleTo("Cilbridge.Hosting")]

namespace Cilbridge;

/// <summary>How far a component is kept from its host.</summary>
public enum Isolation
{
    /// <summary>In this process, with its own statics and its own copies of its dependencies.</summary>
    Context,

    /// <summary>In a child process. Not supported: <see cref="Component.Load"/> refuses it.</summary>
    Process,
}

/// <summary>An assembly and the dependencies in its folder, loaded apart from the host and from other components.</summary>
public sealed class Component : IDisposable
{
    // Each round lets one more link of a chain of finalizable objects go.
    private const int CollectionsPerUnload = 8;

    private readonly string path;
    private readonly WeakReference watch;
    private ComponentContext? context;

    private Component(string path)
    {
        this.path = path;
        context = new ComponentContext(path);
        watch = new WeakReference(context, trackResurrection: true);
    }

    // For the C API, which has no contract to create through.
    internal Assembly Main => (context ?? throw new ObjectDisposedException(path)).Main;

    /// <summary>Loads the component whose main assembly is at <paramref name="path"/>. None of its code runs yet.</summary>
    /// <exception cref="FileNotFoundException">There is no such file.</exception>
    /// <exception cref="BadImageFormatException">The file is not an assembly.</exception>
    public static Component Load(string path, Isolation isolation)
    {
        ArgumentException.ThrowIfNullOrEmpty(path);
        if (isolation != Isolation.Context) throw new NotSupportedException($"Isolation.{isolation} is not supported.");
        path = Path.GetFullPath(path);
        if (!File.Exists(path)) throw new FileNotFoundException($"There is no component at {path}.", path);
        return new Component(path);
    }

    /// <summary>
    /// Makes an instance of a public class of the main assembly. The assembly that defines <typeparamref name="T"/>, and
    /// those that its public members mention, are the host's copies; all else in the component's folder is its own.
    /// </summary>
    /// <param name="typeName">The class's name, with its namespace.</param>
    /// <param name="arguments">For its constructor.</param>
    public T Create<T>(string typeName, params object?[] arguments) where T : class
    {
        ArgumentException.ThrowIfNullOrEmpty(typeName);
        ComponentContext current = context ?? throw new ObjectDisposedException(path);
        current.Share(typeof(T));
        Type type = current.Main.GetType(typeName, throwOnError: true)!;
        if (!type.IsAssignableTo(typeof(T))) throw new InvalidCastException($"{type} in {path} is not a {typeof(T)}.");
        const BindingFlags Flags = BindingFlags.Public | BindingFlags.Instance | BindingFlags.DoNotWrapExceptions;
        return (T)Activator.CreateInstance(type, Flags, binder: null, arguments, culture: null)!;
    }

    /// <summary>Frees the component's code, types and statics now. After a failure it can be called again.</summary>
    /// <exception cref="ComponentInUseException">Something still refers to the component, which stays usable.</exception>
    public void Unload()
    {
        Dispose();
        for (int i = 0; i < CollectionsPerUnload && watch.IsAlive; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        if (FindHolder() is string holder) throw new ComponentInUseException(path, holder);
    }

    /// <summary>Lets the component go at the first full collection that finds it unused.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)] // so that no caller's frame holds the context
    public void Dispose() => Interlocked.Exchange(ref context, null)?.Unload();

    private string? FindHolder()
    {
        GCHandle handle = WeakHandleToContext();
        try
        {
            return ComponentNative.DescribePathTo(GCHandle.ToIntPtr(handle));
        }
        finally
        {
            handle.Free();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private GCHandle WeakHandleToContext() => GCHandle.Alloc(watch.Target, GCHandleType.WeakTrackResurrection);
}

/// <summary>A component could not be unloaded, because something still refers to it.</summary>
public sealed class ComponentInUseException : InvalidOperationException
{
    internal ComponentInUseException(string path, string holder) : base($"{path} is still in use: {holder}")
    {
        Holder = holder;
    }

    /// <summary>A shortest path from a root to the component: <c>static Host.Cache -> List&lt;object>[3] -> Plugin.Item</c>.</summary>
    public string Holder { get; }
}

// cilbridge replaces this body (proxies/components.cpp), so it runs only on other runtimes.
internal static class ComponentNative
{
    // Null if the target is dead.
    public static string? DescribePathTo(nint weakHandle) =>
        GCHandle.FromIntPtr(weakHandle).Target != null ? "only the cilbridge runtime can say by what" : null;
}
