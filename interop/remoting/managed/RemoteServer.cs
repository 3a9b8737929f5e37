using System;
using System.Threading;

namespace Cilbridge;

/// <summary>An object being served. See <see cref="Remote.Serve"/>.</summary>
public sealed class RemoteServer : IDisposable
{
    private nint server;

    internal RemoteServer(nint server, string address)
    {
        this.server = server;
        Address = address;
    }

    /// <summary>The address to give to <see cref="Remote.Connect{T}"/>.</summary>
    public string Address { get; }

    /// <summary>Removes the socket, gives running calls ten seconds to finish, and closes every connection.</summary>
    public void Dispose()
    {
        nint running = Interlocked.Exchange(ref server, 0);
        if (running != 0)
        {
            Native.Release(running);
        }
    }
}
