using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Cilbridge;

/// <summary>What an <see cref="IAsyncEnumerable{T}"/> is on the wire.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public interface IRemoteStream<T>
{
    /// <summary>Starts an enumeration.</summary>
    Task<IRemoteCursor<T>> Open();
}

/// <summary>One enumeration of an <see cref="IRemoteStream{T}"/>. Letting go of it closes it too.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public interface IRemoteCursor<T>
{
    /// <summary>The next items, or none at the end. Cancelling it cancels the whole enumeration.</summary>
    Task<T[]> Next(CancellationToken token);

    /// <summary>Ends the enumeration.</summary>
    Task Close();
}

internal abstract class Cursor
{
    public abstract Task Close();

    // The runtime calls this when the peer has let go.
    private void Abandon() => _ = Close();
}

// The runtime calls the public methods by name.
internal static class Streams<T>
{
    public static IRemoteStream<T> Export(IAsyncEnumerable<T> items) => new Source(items);

    public static IAsyncEnumerable<T> Import(IRemoteStream<T> stream) => Read(stream);

    // A method's own token has to outlast its call: the caller's cancels the enumeration, and that the callee's.
    public static IAsyncEnumerable<T>? CancelWith(IAsyncEnumerable<T>? items, CancellationToken token) =>
        items is null ? null : Relay(items, token, null);

    public static IAsyncEnumerable<T>? Cancelling(IAsyncEnumerable<T>? items, CancellationTokenSource source) =>
        items is null ? null : Relay(items, default, source);

    private static async IAsyncEnumerable<T> Relay(
        IAsyncEnumerable<T> items, [EnumeratorCancellation] CancellationToken token, CancellationTokenSource? follower)
    {
        using var following = follower is null ? default : token.Register(follower.Cancel);
        await foreach (T item in items.WithCancellation(token).ConfigureAwait(false))
        {
            yield return item;
        }
    }

    private static async IAsyncEnumerable<T> Read(IRemoteStream<T> stream, [EnumeratorCancellation] CancellationToken token = default)
    {
        IRemoteCursor<T> cursor = await stream.Open().ConfigureAwait(false);
        try
        {
            while (await cursor.Next(token).ConfigureAwait(false) is { Length: > 0 } items)
            {
                foreach (T item in items)
                {
                    yield return item;
                }
            }
        }
        finally
        {
            // After a cancellation the producer may still be running, and need not be waited for.
            Task closing = cursor.Close();
            if (!token.IsCancellationRequested)
            {
                await closing.ConfigureAwait(false);
            }
        }
    }

    private sealed class Source(IAsyncEnumerable<T> items) : IRemoteStream<T>
    {
        public Task<IRemoteCursor<T>> Open() => Task.FromResult<IRemoteCursor<T>>(new Enumeration(items));
    }

    private sealed class Enumeration : Cursor, IRemoteCursor<T>
    {
        private readonly CancellationTokenSource cancellation = new();
        private readonly SemaphoreSlim turn = new(1); // an enumerator takes one call at a time, whatever the peer does
        private IAsyncEnumerator<T>? enumerator;

        public Enumeration(IAsyncEnumerable<T> items) => enumerator = items.GetAsyncEnumerator(cancellation.Token);

        public async Task<T[]> Next(CancellationToken token)
        {
            using var following = token.Register(cancellation.Cancel);
            await turn.WaitAsync(token).ConfigureAwait(false);
            try
            {
                return enumerator is not null && await enumerator.MoveNextAsync().ConfigureAwait(false) ? [enumerator.Current] : [];
            }
            finally
            {
                turn.Release();
            }
        }

        public override async Task Close()
        {
            if (!turn.Wait(0))
            {
                Calls.Cancel(cancellation);
                await turn.WaitAsync().ConfigureAwait(false);
            }
            var closing = enumerator;
            enumerator = null;
            turn.Release();
            if (closing is not null)
            {
                await closing.DisposeAsync().ConfigureAwait(false);
            }
        }
    }
}
