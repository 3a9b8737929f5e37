using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

[assembly: DisableRuntimeMarshalling]

namespace Cilbridge.Hosting;

// A request that is turned down before any of the user's code runs.
internal sealed class Refusal(Code code, string message) : Exception(message)
{
    public Code Code { get; } = code;
}

// Where libcilbridge.so calls in.
internal static unsafe class Gateway
{
    public static Services Native;

    public static void Start(Services* services) => Native = *services;

    // Returns a cilbridge_error, or zero.
    public static nint Perform(Request* request)
    {
        try
        {
            Dispatch(request);
            return 0;
        }
        catch (Exception exception)
        {
            Native.FreeValue(&request->Result);
            return ErrorFor(exception);
        }
    }

    private static void Dispatch(Request* request)
    {
        switch (request->Operation)
        {
            case <= Operation.Unsubscribe:
                Members.Access(Handles.Find(request->Target), request);
                break;
            case Operation.Release:
                Handles.Release(request->Target);
                break;
            case Operation.Load:
                Results.WriteHandle(Scope.Load(request->NameText, request->Arguments->Integer), &request->Result);
                break;
            case Operation.SharedAssemblies:
                Results.WriteHandle(Scope.Shared, &request->Result);
                break;
            case Operation.Unload:
                ScopeOf(Handles.Find(request->Target)).Unload();
                Handles.Release(request->Target);
                break;
            default:
                Inspect(Handles.Find(request->Target), request, &request->Result);
                break;
        }
    }

    private static void Inspect(Handle target, Request* request, Value* result)
    {
        switch (request->Operation)
        {
            case Operation.Duplicate:
                Results.WriteHandle(target.Target, result);
                break;
            case Operation.TypeOf:
                Results.WriteHandle(target.View, result);
                break;
            case Operation.Describe:
                Results.Write(Descriptions.Of(target.View), result);
                break;
            case Operation.Unpack:
                Results.Write(Results.Unpack(target.Target), result);
                break;
            case Operation.Pin:
                Results.WritePin(target.Target, request->Arguments, result);
                break;
            case Operation.FindMethod:
                string signature = Conversions.TextOf(request->Arguments);
                Results.Write(RawSignatures.Find(target.View.Type, request->NameText, signature).MethodHandle.Value, result);
                break;
            case Operation.FindType:
                Results.WriteHandle(TypeView.Of(ScopeOf(target).FindType(request->NameText)), result);
                break;
            case Operation.ListNamespace:
                Results.Write(new Items(Kind.List, ScopeOf(target).NamesIn(request->NameText)), result);
                break;
            case Operation.Throw:
                ExceptionDispatchInfo.Throw(target.Target as Exception ?? new Refusal(Code.Usage, "the object is not an exception"));
                break;
            default:
                throw new Refusal(Code.Usage, "the object is not a remote one");
        }
    }

    private static Scope ScopeOf(Handle handle) =>
        handle.Target as Scope ?? throw new Refusal(Code.Usage, "the handle is not an assembly's");

    private static nint ErrorFor(Exception exception)
    {
        if (exception is HostException host)
        {
            nint original = Native.RetainError(host.Error);
            GC.KeepAlive(host);
            return original;
        }
        var refusal = exception as Refusal;
        object?[] parts = refusal != null
            ? [refusal.Message, "", "", null]
            : [exception.Message, exception.GetType().ToString(), TraceOf(exception), exception];
        Value tuple = default;
        Results.Write(new Items(Kind.Tuple, parts), &tuple);
        return Native.MakeError(refusal?.Code ?? Code.Exception, &tuple);
    }

    private static string TraceOf(Exception exception)
    {
        string[] lines = (exception.StackTrace ?? "").Split('\n');
        return string.Join('\n', Array.FindAll(lines, line => !line.Contains(" Cilbridge.Hosting.", StringComparison.Ordinal)));
    }
}
