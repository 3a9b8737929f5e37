using System;

namespace Cilbridge;

// Owns a proxy's connection. Closing leaves the native client in place for calls that are still using it; only the
// finalizer destroys it.
internal sealed class Channel
{
    private nint client; // the runtime reads it by name

    ~Channel()
    {
        nint unreachable = client;
        client = 0;
        if (unreachable != 0)
        {
            Native.Release(unreachable);
        }
    }

    public void Open(string address) => client = Native.Connect(address);

    public void Close()
    {
        if (client != 0)
        {
            Native.Disconnect(client);
        }
        GC.KeepAlive(this);
    }
}
