using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

[assembly: InternalsVisibleTo("Cilbridge.Hosting")]

namespace Cilbridge;

/// <summary>How far a component is kept from its host.</summary>
public enum Isolation
{
    /// <summary>In this process, with its own statics and its own copies of its dependencies.</summary>
    Context,

    /// <summary>In a child process, called as by <see cref="Remote"/>. If it crashes or hangs, the host goes on.</summary>
    Process,
}

/// <summary>An assembly and the dependencies in its folder, loaded apart from the host and from other components.</summary>
public abstract class Component : IDisposable
{
    private protected Component(string path) => Path = path;

    /// <summary>The full path of the main assembly.</summary>
    public string Path { get; }

    /// <summary>The process that the component runs in.</summary>
    public abstract int ProcessId { get; }

    // For the C API, which has no contract to create through.
    internal virtual Assembly Main => throw new NotSupportedException($"{Path} is loaded in another process.");

    /// <summary>Loads the component whose main assembly is at <paramref name="path"/>. None of its code runs yet.</summary>
    /// <exception cref="FileNotFoundException">There is no such file.</exception>
    /// <exception cref="BadImageFormatException">The file is not an assembly.</exception>
    /// <exception cref="FileLoadException">One of its configuration files is malformed.</exception>
    public static Component Load(string path, Isolation isolation) => Load(path, isolation, Timeout.InfiniteTimeSpan);

    /// <inheritdoc cref="Load(string, Isolation)"/>
    /// <remarks>
    /// A call into the component that takes longer than <paramref name="callTimeout"/> throws
    /// <see cref="TimeoutException"/>. That needs <see cref="Isolation.Process"/>.
    /// </remarks>
    public static Component Load(string path, Isolation isolation, TimeSpan callTimeout)
    {
        ArgumentException.ThrowIfNullOrEmpty(path);
        path = System.IO.Path.GetFullPath(path);
        if (!File.Exists(path)) throw new FileNotFoundException($"There is no component at {path}.", path);
        return isolation switch
        {
            Isolation.Context when callTimeout == Timeout.InfiniteTimeSpan => new ComponentInContext(path),
            Isolation.Context => throw new ArgumentException("Only a call into another process can time out.", nameof(callTimeout)),
            Isolation.Process => new ComponentInProcess(path, callTimeout),
            _ => throw new ArgumentOutOfRangeException(nameof(isolation)),
        };
    }

    /// <summary>
    /// Makes an instance of a public class of the main assembly. The assembly that defines <typeparamref name="T"/>, and
    /// those that its public members mention, are the host's copies; all else in the component's folder is its own.
    /// </summary>
    /// <param name="typeName">The class's name, with its namespace.</param>
    /// <param name="arguments">For its constructor.</param>
    /// <exception cref="RemoteConnectionException">The component's process has ended. Load it again.</exception>
    public T Create<T>(string typeName, params object?[] arguments) where T : class
    {
        ArgumentException.ThrowIfNullOrEmpty(typeName);
        ArgumentNullException.ThrowIfNull(arguments);
        return Instantiate<T>(typeName, arguments);
    }

    /// <summary>Frees the component's code, types and statics now, or ends its process.</summary>
    /// <exception cref="ComponentInUseException">
    /// Something in this process still refers to the component. Its objects stay usable, and this can be called again.
    /// </exception>
    public abstract void Unload();

    /// <summary>Ends the component's process, or lets it go at the first full collection that finds it unused.</summary>
    public abstract void Dispose();

    private protected abstract T Instantiate<T>(string typeName, object?[] arguments) where T : class;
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

// cilbridge replaces these bodies (proxies/components.cpp), so they run only on other runtimes.
internal static class ComponentNative
{
    public static void ResolveAsComponent(Assembly main, string path) => throw Native.WrongRuntime();

    // Null if the target is dead.
    public static string? DescribePathTo(nint weakHandle) => throw Native.WrongRuntime();

    public static bool IsVerifying() => throw Native.WrongRuntime();

    public static void DieWithHost() => throw Native.WrongRuntime();
}
