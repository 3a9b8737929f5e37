using System;
using System.Threading;

namespace Cilbridge;

/// <summary>An object being served. See <see cref="Remote.Serve(object, string)"/>.</summary>
public sealed class RemoteServer : IDisposable
{
    private nint server;

    internal RemoteServer(nint server)
    {
        this.server = server;
        Address = Native.AddressOf(server);
    }

    /// <summary>The address to give to <see cref="Remote.Connect{T}(string)"/>, with the port that port 0 came to be.</summary>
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
