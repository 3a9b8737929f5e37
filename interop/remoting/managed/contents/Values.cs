using System;
using System.Numerics;
using System.Text;

namespace Cilbridge;

internal static class StringBuilderContent
{
    public static char[] Items(StringBuilder source) => source.ToString().ToCharArray();

    public static StringBuilder Build(StringBuilder blank, char[] items, object? comparer) =>
        new StringBuilder().Append(items);
}

internal static class UriContent
{
    public static char[] Items(Uri source) => source.OriginalString.ToCharArray();

    public static object? Comparer(Uri source) => source.IsAbsoluteUri ? null : "relative";

    public static Uri Build(Uri blank, char[] items, object? comparer) =>
        new(new string(items), comparer is null ? UriKind.Absolute : UriKind.Relative);
}

// The structs come and go in boxes.

internal static class BigIntegerContent
{
    public static byte[] Items(object box) => ((BigInteger)box).ToByteArray();

    public static object Build(object? blank, byte[] items, object? comparer) => new BigInteger(items);
}

internal static class ArraySegmentContent<T>
{
    public static T[] Items(object box) => ((ArraySegment<T>)box).AsSpan().ToArray();

    public static object Build(object? blank, T[] items, object? comparer) => new ArraySegment<T>(items);
}

internal static class MemoryContent<T>
{
    public static T[] Items(object box) => ((Memory<T>)box).ToArray();

    public static object Build(object? blank, T[] items, object? comparer) => new Memory<T>(items);
}

internal static class ReadOnlyMemoryContent<T>
{
    public static T[] Items(object box) => ((ReadOnlyMemory<T>)box).ToArray();

    public static object Build(object? blank, T[] items, object? comparer) => new ReadOnlyMemory<T>(items);
}
