using System;

namespace Cilbridge;

/// <summary>Calls objects in other processes, and lets them call objects in this one.</summary>
/// <remarks>
/// An address is <c>unix:PATH</c>, <c>tcp://HOST:PORT</c> or <c>tls://HOST:PORT</c>. Interfaces, delegates and
/// <see cref="MarshalByRefObject"/> classes travel by reference. All else is copied, as by <see cref="Serializer"/>.
/// </remarks>
public static class Remote
{
    /// <summary>Connects to a served object.</summary>
    /// <typeparam name="T">A public interface that the object implements, or its <see cref="MarshalByRefObject"/> class.</typeparam>
    /// <param name="address">Where the object is served.</param>
    /// <returns>
    /// A proxy that any number of threads may call. Its connection lasts until <see cref="Disconnect"/>, or until neither
    /// side holds an object of the other's. It never reconnects and never repeats a call.
    /// </returns>
    /// <exception cref="ArgumentException">The address is not valid or lacks credentials, or the type cannot have a proxy.</exception>
    /// <exception cref="RemoteConnectionException">No server answers at the address, or it refuses the connection.</exception>
    public static T Connect<T>(string address) where T : class => Connect<T>(address, new RemoteOptions());

    /// <inheritdoc cref="Connect{T}(string)"/>
    public static T Connect<T>(string address, RemoteOptions options) where T : class
    {
        ArgumentNullException.ThrowIfNull(address);
        ArgumentNullException.ThrowIfNull(options);
        return (T)Native.Connect(typeof(T), address, options);
    }

    /// <summary>Closes a proxy's connection. Waiting and later calls on it throw <see cref="RemoteConnectionException"/>.</summary>
    /// <exception cref="ArgumentException">The object is not a proxy.</exception>
    public static void Disconnect(object proxy) => RemoteObjectOf(proxy).Disconnect();

    /// <summary>Whether an object stands for one in another process.</summary>
    public static bool IsProxy(object? value) => value is not null && Native.RemoteObjectOf(value) is not null;

    /// <summary>Another proxy for the same object, whose calls throw <see cref="TimeoutException"/> when they take longer.</summary>
    /// <remarks>The method's <see cref="System.Threading.CancellationToken"/>, if it has one, is then cancelled.</remarks>
    /// <exception cref="ArgumentException">The object is not a proxy, or the time is negative but not infinite.</exception>
    public static T WithTimeout<T>(T proxy, TimeSpan timeout) where T : class =>
        (T)RemoteObjectOf(proxy).WithTimeout(RemoteOptions.MillisecondsOf(timeout));

    /// <summary>Serves an object's public interfaces, and the public methods of a <see cref="MarshalByRefObject"/>.</summary>
    /// <param name="target">The object. Calls reach it on background threads, several at a time.</param>
    /// <param name="address">Where to serve it. A Unix socket on which nobody listens is replaced.</param>
    /// <returns>The server, which accepts calls until it is disposed.</returns>
    /// <exception cref="ArgumentException">The address is not valid or lacks credentials, or the object has nothing to serve.</exception>
    /// <exception cref="RemoteException">The address is taken, or a socket cannot be made there.</exception>
    public static RemoteServer Serve(object target, string address) => Serve(target, address, new RemoteOptions());

    /// <inheritdoc cref="Serve(object, string)"/>
    public static RemoteServer Serve(object target, string address, RemoteOptions options)
    {
        ArgumentNullException.ThrowIfNull(target);
        ArgumentNullException.ThrowIfNull(address);
        ArgumentNullException.ThrowIfNull(options);
        return new RemoteServer(Native.Listen(target, address, options));
    }

    private static RemoteObject RemoteObjectOf(object proxy)
    {
        ArgumentNullException.ThrowIfNull(proxy);
        return Native.RemoteObjectOf(proxy) ?? throw new ArgumentException($"{proxy.GetType()} is not a proxy.", nameof(proxy));
    }
}
