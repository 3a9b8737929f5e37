using System;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Cilbridge;

// Tasks and cancellation, for proxies/outgoing_call.cpp and incoming_call.cpp, which call these by name.
internal static class Calls
{
    public static void ThrowIfCancelled(CancellationToken token) => token.ThrowIfCancellationRequested();

    public static object Watch(CancellationToken token, RemoteObject remote, long call) =>
        token.UnsafeRegister(_ => remote.Cancel(call), null);

    public static void Unwatch(object registration) => ((CancellationTokenRegistration)registration).Unregister();

    public static CancellationTokenSource NewSource() => new();

    public static void Cancel(CancellationTokenSource source)
    {
        try
        {
            source.Cancel();
        }
        catch (AggregateException)
        {
            // The caller has stopped listening, and must not be able to end the server by cancelling.
        }
    }

    public static bool HasEnded(Task? task) =>
        task?.IsCompleted ?? throw new InvalidOperationException("The method returned null instead of a task.");

    public static void FinishLater(Task task, nint call) =>
        task.ConfigureAwait(false).GetAwaiter().UnsafeOnCompleted(() => Native.Finish(call, task));
}

// T is object for a task with no result.
internal static class Async<T>
{
    public static Task AsTask(ref ValueTask<T> task) => task.AsTask();

    public static Task AsPlainTask(ref ValueTask task) => task.AsTask();

    public static void AsValueTask(Task<T> task, out ValueTask<T> result) => result = new(task);

    public static void AsPlainValueTask(Task task, out ValueTask result) => result = new(task);

    public static void Take(Task task, out T? result)
    {
        task.GetAwaiter().GetResult();
        result = task is Task<T> typed ? typed.Result : default;
    }
}

// A call that returns a task, on the caller's side.
internal sealed class PendingCall<T>
{
    private readonly RemoteObject remote;
    private readonly CancellationToken token;
    private AsyncTaskMethodBuilder<T> builder = AsyncTaskMethodBuilder<T>.Create();
    private object? registration; // this, once the call has ended

    private PendingCall(RemoteObject remote, CancellationToken token)
    {
        this.remote = remote;
        this.token = token;
        Task = builder.Task;
    }

    public Task<T> Task { get; }

    public static PendingCall<T> Start(RemoteObject remote, CancellationToken token) => new(remote, token);

    public void Watch(long call)
    {
        object watching = Calls.Watch(token, remote, call);
        if (Interlocked.CompareExchange(ref registration, watching, null) is not null)
        {
            Calls.Unwatch(watching);
        }
    }

    public void Succeed(ref T result)
    {
        Unwatch();
        builder.SetResult(result);
    }

    public void Fail(Exception exception)
    {
        Unwatch();
        bool isOurs = exception is OperationCanceledException && token.IsCancellationRequested;
        builder.SetException(isOurs ? new TaskCanceledException(exception.Message, null, token) : exception);
    }

    private void Unwatch()
    {
        if (token.CanBeCanceled && Interlocked.Exchange(ref registration, this) is { } watching)
        {
            Calls.Unwatch(watching);
        }
    }
}
