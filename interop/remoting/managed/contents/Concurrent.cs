using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;

namespace Cilbridge;

internal static class ConcurrentQueueContent<T>
{
    public static T[] Items(ConcurrentQueue<T> source) => source.ToArray();

    public static ConcurrentQueue<T> Build(ConcurrentQueue<T> blank, T[] items, object? comparer) => new(items);
}

internal static class ConcurrentStackContent<T>
{
    public static T[] Items(ConcurrentStack<T> source) => source.ToArray();

    public static ConcurrentStack<T> Build(ConcurrentStack<T> blank, T[] items, object? comparer) =>
        new(Enumerable.Reverse(items));
}

internal static class ConcurrentBagContent<T>
{
    public static T[] Items(ConcurrentBag<T> source) => source.ToArray();

    public static ConcurrentBag<T> Build(ConcurrentBag<T> blank, T[] items, object? comparer) => new(items);
}

internal static class ConcurrentDictionaryContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(ConcurrentDictionary<K, V> source) => Crowding.CheckedPairs(source.ToArray(), source.Comparer);

    public static object? Comparer(ConcurrentDictionary<K, V> source) => Comparers.Describe(source.Comparer, EqualityComparer<K>.Default);

    public static ConcurrentDictionary<K, V> Build(ConcurrentDictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer)
    {
        var equality = Comparers.Find<IEqualityComparer<K>>(comparer);
        if (items.Length <= Crowding.FewKeys || Crowding.FitsWhileGrowing(items, equality))
        {
            return new(items, equality);
        }
        int capacity = Crowding.CapacityFor(items, equality, 4 * (items.Length + 1)); // too large to grow
        return Pairs.Fill(new ConcurrentDictionary<K, V>(concurrencyLevel: -1, capacity, equality), items);
    }
}
