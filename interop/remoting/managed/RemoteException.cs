using System;

namespace Cilbridge;

/// <summary>
/// A remote call was refused or its reply was malformed, or the method threw an exception that cannot be rebuilt here.
/// </summary>
public class RemoteException : Exception
{
    /// <summary>Makes an exception with a message.</summary>
    public RemoteException(string message) : base(message)
    {
    }

    // For an exception that cannot be rebuilt.
    internal RemoteException(string message, Exception? inner, string? remoteType) : base(message, inner)
    {
        RemoteType = remoteType;
    }

    /// <summary>The full name of the type that the remote method threw, or null if the call failed in another way.</summary>
    public string? RemoteType { get; }
}

/// <summary>
/// A connection could not be made or was lost. A call that was waiting may or may not have run. The proxy stays broken:
/// connect again for a new one.
/// </summary>
public sealed class RemoteConnectionException : RemoteException
{
    /// <summary>Makes an exception with a message.</summary>
    public RemoteConnectionException(string message) : base(message)
    {
    }
}
