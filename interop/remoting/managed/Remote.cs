using System;

namespace Cilbridge;

/// <summary>Calls objects in other processes, and lets them call objects in this one.</summary>
/// <remarks>
/// An address is <c>unix:PATH</c>. Arguments and results are copied, and may be primitives, enums, strings and
/// one-dimensional arrays of those. A member with any other type throws <see cref="NotSupportedException"/> when called.
/// </remarks>
public static class Remote
{
    /// <summary>Connects to a served object.</summary>
    /// <typeparam name="T">A public interface that the object implements.</typeparam>
    /// <param name="address">Where the object is served.</param>
    /// <returns>
    /// A proxy that any number of threads may call. Its connection lasts until <see cref="Disconnect"/>, or until the
    /// proxy is collected. It never reconnects and never repeats a call.
    /// </returns>
    /// <exception cref="ArgumentException">The address is not valid, or the type is not a public interface.</exception>
    /// <exception cref="RemoteConnectionException">No server answers at the address.</exception>
    public static T Connect<T>(string address) where T : class
    {
        ArgumentNullException.ThrowIfNull(address);
        var channel = new Channel();
        var proxy = (T)Native.MakeProxy(typeof(T), channel);
        channel.Open(address);
        return proxy;
    }

    /// <summary>Closes a proxy's connection. Its waiting and later calls throw <see cref="RemoteConnectionException"/>.</summary>
    /// <param name="proxy">What <see cref="Connect{T}"/> returned.</param>
    /// <exception cref="ArgumentException">The object is not a proxy.</exception>
    public static void Disconnect(object proxy)
    {
        ArgumentNullException.ThrowIfNull(proxy);
        if (Native.ChannelOf(proxy) is not Channel channel)
        {
            throw new ArgumentException($"{proxy.GetType()} is not a proxy.", nameof(proxy));
        }
        channel.Close();
    }

    /// <summary>Serves an object's public interfaces to processes of the same user.</summary>
    /// <param name="target">The object. Calls reach it on background threads, several at a time.</param>
    /// <param name="address">Where to serve it. A socket on which nobody listens is replaced.</param>
    /// <returns>The server, which accepts calls until it is disposed.</returns>
    /// <exception cref="ArgumentException">The address is not valid, or the object has no public interface.</exception>
    /// <exception cref="RemoteException">The address is taken, or a socket cannot be made there.</exception>
    public static RemoteServer Serve(object target, string address)
    {
        ArgumentNullException.ThrowIfNull(target);
        ArgumentNullException.ThrowIfNull(address);
        return new RemoteServer(Native.Listen(target, address), address);
    }
}
