using System.Collections.Concurrent;
using System.Collections.Frozen;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.Linq;
using System.Runtime.Serialization;

namespace Cilbridge;

internal static class ReadOnlyCollectionContent<T>
{
    public static T[] Items(ReadOnlyCollection<T> source) => source.ToArray();

    public static ReadOnlyCollection<T> Build(ReadOnlyCollection<T> blank, T[] items, object? comparer) => new(items);
}

internal static class CollectionContent<T>
{
    public static T[] Items(Collection<T> source) => source.ToArray();

    public static Collection<T> Build(Collection<T> blank, T[] items, object? comparer) => new(new List<T>(items));
}

internal static class ObservableCollectionContent<T>
{
    public static T[] Items(ObservableCollection<T> source) => source.ToArray();

    public static ObservableCollection<T> Build(ObservableCollection<T> blank, T[] items, object? comparer) => new(items);
}

internal static class ReadOnlyDictionaryContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(ReadOnlyDictionary<K, V> source) =>
        source.Count > Crowding.FewKeys && Comparer(source) is var comparer && !IsOrder(comparer)
            ? Crowding.CheckedPairs(source.ToArray(), Comparers.Find<IEqualityComparer<K>>(comparer))
            : source.ToArray();

    public static object? Comparer(ReadOnlyDictionary<K, V> source) => Comparers.Protected(source, "Dictionary") switch
    {
        Dictionary<K, V> wrapped => DictionaryContent<K, V>.Comparer(wrapped),
        ReadOnlyDictionary<K, V> wrapped => Comparer(wrapped),
        OrderedDictionary<K, V> wrapped => OrderedDictionaryContent<K, V>.Comparer(wrapped),
        SortedDictionary<K, V> wrapped => SortedDictionaryContent<K, V>.Comparer(wrapped),
        SortedList<K, V> wrapped => SortedListContent<K, V>.Comparer(wrapped),
        ConcurrentDictionary<K, V> wrapped => ConcurrentDictionaryContent<K, V>.Comparer(wrapped),
        ImmutableDictionary<K, V> wrapped => ImmutableDictionaryContent<K, V>.Comparer(wrapped),
        ImmutableSortedDictionary<K, V> wrapped => ImmutableSortedDictionaryContent<K, V>.Comparer(wrapped),
        FrozenDictionary<K, V> wrapped => Comparers.Describe(wrapped.Comparer, EqualityComparer<K>.Default),
        _ => null,
    };

    public static ReadOnlyDictionary<K, V> Build(ReadOnlyDictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer) =>
        IsOrder(comparer)
            ? new(SortedDictionaryContent<K, V>.Build(null, items, comparer))
            : new(DictionaryContent<K, V>.Build(null, items, comparer));

    private static bool IsOrder(object? comparer) => comparer is IComparer<K> and not IEqualityComparer<K>;
}

// What is behind a read-only interface, for a peer that has no assembly.
internal static class ViewContent<T>
{
    private const int MaxLazyItems = 1 << 23; // a sequence need not end

    public static T[] Items(IEnumerable<T> source)
    {
        if (source.TryGetNonEnumeratedCount(out _))
        {
            return source.ToArray();
        }
        T[] items = source.Take(MaxLazyItems + 1).ToArray();
        return items.Length <= MaxLazyItems ? items : throw new SerializationException($"a sequence has more than {MaxLazyItems} items");
    }
}
