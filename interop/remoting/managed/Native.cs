using System;
using System.Reflection;
using System.Runtime.Versioning;

[assembly: AssemblyVersion("0.1.0.0")]
[assembly: CLSCompliant(true)]
[assembly: TargetFramework(".NETCoreApp,Version=v10.0")]

namespace Cilbridge;

// cilbridge replaces these bodies (proxies/install.cpp), so they run only on other runtimes.
internal static class Native
{
    public static object MakeProxy(Type contract, Channel channel) => throw WrongRuntime();

    public static object? ChannelOf(object proxy) => throw WrongRuntime();

    public static nint Connect(string address) => throw WrongRuntime();

    public static void Disconnect(nint client) => throw WrongRuntime();

    public static nint Listen(object target, string address) => throw WrongRuntime();

    public static void Release(nint clientOrServer) => throw WrongRuntime();

    private static PlatformNotSupportedException WrongRuntime() =>
        new("Cilbridge.Remote works only on the cilbridge runtime; start this program with 'cilbridge run'.");
}
