using System.Reflection;
using System.Runtime.CompilerServices;

namespace Cilbridge.Hosting;

// A span cannot be boxed, so what it covers travels instead: an array, a string, or the host's memory.
internal static unsafe class Spans
{
    public sealed record HostMemory(nint Address, int Bytes);

    // Null unless the type is a span.
    public static Type? ElementOf(Type type)
    {
        Type? definition = type.IsByRefLike && type.IsGenericType ? type.GetGenericTypeDefinition() : null;
        return definition == typeof(Span<>) || definition == typeof(ReadOnlySpan<>) ? type.GetGenericArguments()[0] : null;
    }

    public static MethodInfo MakerOf(Type span) => Helper(span, nameof(Make), nameof(MakeReadOnly));

    public static MethodInfo CopierOf(Type span) => Helper(span, nameof(Copy), nameof(CopyReadOnly));

    public static Span<T> Make<T>(object source) =>
        source is HostMemory memory ? new Span<T>((void*)memory.Address, memory.Bytes / Unsafe.SizeOf<T>()) : (T[])source;

    public static ReadOnlySpan<T> MakeReadOnly<T>(object source) => source switch
    {
        string text => Unsafe.BitCast<ReadOnlySpan<char>, ReadOnlySpan<T>>(text),
        T[] array => array,
        _ => Make<T>(source),
    };

    public static object Copy<T>(Span<T> span) => CopyReadOnly<T>(span);

    public static object CopyReadOnly<T>(ReadOnlySpan<T> span) => typeof(T) == typeof(char) ? span.ToString() : span.ToArray();

    private static MethodInfo Helper(Type span, string writable, string readOnly) =>
        typeof(Spans).GetMethod(span.GetGenericTypeDefinition() == typeof(Span<>) ? writable : readOnly)!.MakeGenericMethod(ElementOf(span)!);
}
