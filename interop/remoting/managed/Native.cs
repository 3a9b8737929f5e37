using System;
using System.IO;
using System.Reflection;
using System.Runtime.Versioning;
using System.Threading.Tasks;

[assembly: AssemblyVersion("0.1.0.0")]
[assembly: CLSCompliant(true)]
[assembly: TargetFramework(".NETCoreApp,Version=v10.0")]

namespace Cilbridge;

// cilbridge replaces these bodies (proxies/install.cpp), so they run only on other runtimes.
internal static class Native
{
    public static void Serialize(Stream stream, object? graph) => throw WrongRuntime();

    public static object? Deserialize(nint words, int count, Type type, Type[] allowed) => throw WrongRuntime();

    public static object Connect(Type contract, string address, RemoteOptions options) => throw WrongRuntime();

    public static nint Listen(object target, string address, RemoteOptions options) => throw WrongRuntime();

    public static string AddressOf(nint server) => throw WrongRuntime();

    public static void Release(nint kept) => throw WrongRuntime();

    public static RemoteObject? RemoteObjectOf(object proxy) => throw WrongRuntime();

    public static nint IdentityOf(nint state) => throw WrongRuntime();

    public static void Disconnect(nint state) => throw WrongRuntime();

    public static void Cancel(nint state, long call) => throw WrongRuntime();

    public static object WithTimeout(nint state, long milliseconds) => throw WrongRuntime();

    public static void Finish(nint call, Task task) => throw WrongRuntime();

    public static void RemoveHandler(object source, nint remover, Delegate handler) => throw WrongRuntime();

    public static Type? FindException(nint contracts, string assembly, string name) => throw WrongRuntime();

    public static PlatformNotSupportedException WrongRuntime() =>
        new("Cilbridge.dll works only on the cilbridge runtime; start this program with 'cilbridge run'.");
}
