using System;
using System.Collections.Generic;
using System.Threading;

namespace Cilbridge;

/// <summary>Settings for a client or a server. A credential that is not set comes from the environment.</summary>
public sealed class RemoteOptions
{
    // The runtime reads these by name.
    private string? token;
    private string? certificateFile;
    private string? keyFile;
    private string? authorityFile;
    private Type[] allowedTypes = [];
    private long timeoutMilliseconds = Timeout.Infinite;

    /// <summary>The secret that TCP and TLS clients must show. By default, <c>CILBRIDGE_TOKEN</c>.</summary>
    public string? Token { get => token; set => token = value; }

    /// <summary>This side's TLS certificate chain, in PEM. By default, <c>CILBRIDGE_TLS_CERT</c>.</summary>
    public string? CertificateFile { get => certificateFile; set => certificateFile = value; }

    /// <summary>The certificate's private key, in PEM. By default, <c>CILBRIDGE_TLS_KEY</c>.</summary>
    public string? KeyFile { get => keyFile; set => keyFile = value; }

    /// <summary>The authority that must have signed the other side's certificate. By default, <c>CILBRIDGE_TLS_CA</c>.</summary>
    public string? AuthorityFile { get => authorityFile; set => authorityFile = value; }

    /// <summary>Types that the peer may send, besides those that the contract allows.</summary>
    public IReadOnlyList<Type> AllowedTypes { get => [.. allowedTypes]; set => allowedTypes = Serializer.Checked([.. value]); }

    /// <summary>How long a call through one of the connection's proxies may take. By default there is no limit.</summary>
    public TimeSpan CallTimeout
    {
        get => TimeSpan.FromMilliseconds(timeoutMilliseconds);
        set => timeoutMilliseconds = MillisecondsOf(value);
    }

    internal static long MillisecondsOf(TimeSpan timeout)
    {
        if (timeout == Timeout.InfiniteTimeSpan)
        {
            return Timeout.Infinite;
        }
        ArgumentOutOfRangeException.ThrowIfLessThan(timeout, TimeSpan.Zero);
        return (long)Math.Min(Math.Ceiling(timeout.TotalMilliseconds), uint.MaxValue);
    }
}
