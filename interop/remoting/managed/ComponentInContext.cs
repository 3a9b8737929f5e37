using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Cilbridge;

internal sealed class ComponentInContext : Component
{
    // Each round lets one more link of a chain of finalizable objects go.
    private const int CollectionsPerUnload = 8;

    private readonly WeakReference watch;
    private ComponentContext? context;

    [MethodImpl(MethodImplOptions.NoInlining)] // here and below, so that no caller's frame holds the context
    public ComponentInContext(string path) : base(path)
    {
        context = new ComponentContext(path);
        watch = new WeakReference(context, trackResurrection: true);
    }

    public override int ProcessId => Environment.ProcessId;

    internal override Assembly Main => Context.Main;

    private ComponentContext Context => context ?? throw new ObjectDisposedException(Path);

    public override void Unload()
    {
        Dispose();
        for (int i = 0; i < CollectionsPerUnload && watch.IsAlive; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        if (FindHolder() is string holder) throw new ComponentInUseException(Path, holder);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public override void Dispose() => Interlocked.Exchange(ref context, null)?.Unload();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private protected override T Instantiate<T>(string typeName, object?[] arguments)
    {
        ComponentContext current = Context;
        current.Share(typeof(T));
        Type type = current.Main.GetType(typeName, throwOnError: true)!;
        if (!type.IsAssignableTo(typeof(T))) throw new InvalidCastException($"{type} in {Path} is not a {typeof(T)}.");
        const BindingFlags Flags = BindingFlags.Public | BindingFlags.Instance | BindingFlags.DoNotWrapExceptions;
        return (T)Activator.CreateInstance(type, Flags, binder: null, arguments, culture: null)!;
    }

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
