using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Cilbridge;

/// <summary>Holds a reference to an object in another process. The runtime makes these: see <see cref="Remote"/>.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public class RemoteObject
{
    // A proxy is small, but keeps an object alive elsewhere, so making many is a reason to collect.
    private const int ProxiesPerCollection = 8192;
    private static readonly ConditionalWeakTable<object, RemoteObject> classProxies = new();
    private static int proxiesMade;
    private static long liveForFullCollection = 4 * ProxiesPerCollection;

    // The runtime knows these four by name.
    private nint state;
    private nint remover;
    private readonly Delegate? handler = null; // the proxy, if it is a delegate
#pragma warning disable CS0169 // it is there only to be traced
    private readonly object? typeHolder; // keeps loaded the types that the connection may read
#pragma warning restore CS0169

    private List<(object Source, nint Remover)>? subscriptions;

    private RemoteObject()
    {
    }

    /// <summary>Lets the other process release the object.</summary>
    ~RemoteObject() => Native.Release(Interlocked.Exchange(ref state, 0));

    /// <summary>Whether both stand for the same object, perhaps through different interfaces.</summary>
    public sealed override bool Equals(object? obj) => obj is RemoteObject other && Identity == other.Identity;

    /// <inheritdoc/>
    public sealed override int GetHashCode() => Identity.GetHashCode();

    private nint Identity => Use(Native.IdentityOf);

    internal void Disconnect() => Use(live => { Native.Disconnect(live); return true; });

    internal void Cancel(long call) => Use(live => { Native.Cancel(live, call); return true; });

    internal object WithTimeout(long milliseconds) => Use(live => Native.WithTimeout(live, milliseconds));

    private T Use<T>(Func<nint, T> action)
    {
        nint live = state;
        ObjectDisposedException.ThrowIf(live == 0, this);
        T result = action(live);
        GC.KeepAlive(this);
        return result;
    }

    // The runtime calls the rest.

    private static void CountProxy(long live)
    {
        if (Interlocked.Increment(ref proxiesMade) % ProxiesPerCollection != 0)
        {
            return;
        }
        bool isFull = live > liveForFullCollection;
        liveForFullCollection = Math.Max(4 * ProxiesPerCollection, isFull ? live + live / 4 : Math.Min(liveForFullCollection, 2 * live));
        GC.Collect(isFull ? GC.MaxGeneration : 0);
    }

    private void AttachTo(object classProxy)
    {
        GC.SuppressFinalize(classProxy);
        classProxies.Add(classProxy, this);
    }

    private static RemoteObject? AttachedTo(object classProxy) => classProxies.TryGetValue(classProxy, out var remote) ? remote : null;

    private void Subscribed(object source, nint eventRemover)
    {
        lock (this)
        {
            remover = eventRemover;
            subscriptions ??= [];
            if (!subscriptions.Exists(known => ReferenceEquals(known.Source, source) && known.Remover == eventRemover))
            {
                subscriptions.Add((source, eventRemover));
            }
        }
    }

    // Not on this thread, which is in the middle of raising the event.
    private void Unsubscribe()
    {
        lock (this)
        {
            foreach (var (source, eventRemover) in subscriptions ?? [])
            {
                Task.Run(() => Native.RemoveHandler(source, eventRemover, handler!));
            }
            subscriptions = null;
        }
    }
}
