using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;

namespace Cilbridge;

internal static class ImmutableListContent<T>
{
    public static T[] Items(ImmutableList<T> source) => source.ToArray();

    public static ImmutableList<T> Build(ImmutableList<T> blank, T[] items, object? comparer) =>
        ImmutableList.CreateRange(items);
}

internal static class ImmutableQueueContent<T>
{
    public static T[] Items(ImmutableQueue<T> source) => source.ToArray();

    public static ImmutableQueue<T> Build(ImmutableQueue<T> blank, T[] items, object? comparer) =>
        ImmutableQueue.CreateRange(items);
}

internal static class ImmutableStackContent<T>
{
    public static T[] Items(ImmutableStack<T> source) => source.ToArray();

    public static ImmutableStack<T> Build(ImmutableStack<T> blank, T[] items, object? comparer) =>
        ImmutableStack.CreateRange(Enumerable.Reverse(items));
}

internal static class ImmutableHashSetContent<T>
{
    public static T[] Items(ImmutableHashSet<T> source) => Crowding.Checked(source.ToArray(), source.KeyComparer);

    public static object? Comparer(ImmutableHashSet<T> source) => Comparers.Describe(source.KeyComparer, EqualityComparer<T>.Default);

    public static ImmutableHashSet<T> Build(ImmutableHashSet<T> blank, T[] items, object? comparer)
    {
        var equality = Comparers.Find<IEqualityComparer<T>>(comparer);
        return ImmutableHashSet.CreateRange(equality, Crowding.Checked(items, equality));
    }
}

internal static class ImmutableSortedSetContent<T>
{
    public static T[] Items(ImmutableSortedSet<T> source) => source.ToArray();

    public static object? Comparer(ImmutableSortedSet<T> source) => Comparers.Describe(source.KeyComparer, Comparer<T>.Default);

    public static ImmutableSortedSet<T> Build(ImmutableSortedSet<T> blank, T[] items, object? comparer) =>
        ImmutableSortedSet.CreateRange(Comparers.Find<IComparer<T>>(comparer), items);
}

// These two go through a mutable dictionary, which refuses a repeated key. They would compare its values, which may
// have no end.
internal static class ImmutableDictionaryContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(ImmutableDictionary<K, V> source) => Crowding.CheckedPairs(source.ToArray(), source.KeyComparer);

    public static object? Comparer(ImmutableDictionary<K, V> source) => Comparers.Describe(source.KeyComparer, EqualityComparer<K>.Default);

    public static ImmutableDictionary<K, V> Build(ImmutableDictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer) =>
        ImmutableDictionary.CreateRange(Comparers.Find<IEqualityComparer<K>>(comparer), DictionaryContent<K, V>.Build(null, items, comparer));
}

internal static class ImmutableSortedDictionaryContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(ImmutableSortedDictionary<K, V> source) => source.ToArray();

    public static object? Comparer(ImmutableSortedDictionary<K, V> source) => Comparers.Describe(source.KeyComparer, Comparer<K>.Default);

    public static ImmutableSortedDictionary<K, V> Build(ImmutableSortedDictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer) =>
        ImmutableSortedDictionary.CreateRange(Comparers.Find<IComparer<K>>(comparer), SortedDictionaryContent<K, V>.Build(null, items, comparer));
}
