using System.Collections.Generic;
using System.Linq;

namespace Cilbridge;

// This folder takes the framework's collections apart and builds them: by content, since hashes differ between processes.
// serialization/plain_types.cpp names these classes, and shape.cpp finds their methods by name. Build is given the
// blank instance that the graph already refers to, and returns either that or one for it to copy.

internal static class ListContent<T>
{
    public static T[] Items(List<T> source) => source.ToArray();

    public static List<T> Build(List<T> blank, T[] items, object? comparer) => new(items);
}

internal static class QueueContent<T>
{
    public static T[] Items(Queue<T> source) => source.ToArray();

    public static Queue<T> Build(Queue<T> blank, T[] items, object? comparer) => new(items);
}

internal static class StackContent<T>
{
    public static T[] Items(Stack<T> source) => source.ToArray();

    public static Stack<T> Build(Stack<T> blank, T[] items, object? comparer) => new(Enumerable.Reverse(items));
}

internal static class LinkedListContent<T>
{
    public static T[] Items(LinkedList<T> source) => source.ToArray();

    public static LinkedList<T> Build(LinkedList<T> blank, T[] items, object? comparer)
    {
        foreach (T item in items)
        {
            blank.AddLast(item); // in place, since each node points to its list
        }
        return blank;
    }
}

internal static class HashSetContent<T>
{
    public static T[] Items(HashSet<T> source) => Crowding.Checked(source.ToArray(), source.Comparer);

    public static object? Comparer(HashSet<T> source) => Comparers.Describe(source.Comparer, EqualityComparer<T>.Default);

    public static HashSet<T> Build(HashSet<T> blank, T[] items, object? comparer)
    {
        var equality = Comparers.Find<IEqualityComparer<T>>(comparer);
        var built = new HashSet<T>(Crowding.CapacityFor(items, equality), equality);
        foreach (T item in items)
        {
            built.Add(item);
        }
        return built;
    }
}

internal static class SortedSetContent<T>
{
    public static T[] Items(SortedSet<T> source) => source.ToArray();

    public static object? Comparer(SortedSet<T> source) => Comparers.Describe(source.Comparer, Comparer<T>.Default);

    public static SortedSet<T> Build(SortedSet<T> blank, T[] items, object? comparer) =>
        new(items, Comparers.Find<IComparer<T>>(comparer));
}

internal static class DictionaryContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(Dictionary<K, V> source) => Crowding.CheckedPairs(source.ToArray(), source.Comparer);

    public static object? Comparer(Dictionary<K, V> source) => Comparers.Describe(source.Comparer, EqualityComparer<K>.Default);

    public static Dictionary<K, V> Build(Dictionary<K, V>? blank, KeyValuePair<K, V>[] items, object? comparer)
    {
        var equality = Comparers.Find<IEqualityComparer<K>>(comparer);
        return Pairs.Fill(new Dictionary<K, V>(Crowding.CapacityFor(items, equality, items.Length), equality), items);
    }
}

internal static class OrderedDictionaryContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(OrderedDictionary<K, V> source) => Crowding.CheckedPairs(source.ToArray(), source.Comparer);

    public static object? Comparer(OrderedDictionary<K, V> source) => Comparers.Describe(source.Comparer, EqualityComparer<K>.Default);

    public static OrderedDictionary<K, V> Build(OrderedDictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer)
    {
        var equality = Comparers.Find<IEqualityComparer<K>>(comparer);
        return Pairs.Fill(new OrderedDictionary<K, V>(Crowding.CapacityFor(items, equality, items.Length), equality), items);
    }
}

internal static class SortedDictionaryContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(SortedDictionary<K, V> source) => source.ToArray();

    public static object? Comparer(SortedDictionary<K, V> source) => Comparers.Describe(source.Comparer, Comparer<K>.Default);

    public static SortedDictionary<K, V> Build(SortedDictionary<K, V>? blank, KeyValuePair<K, V>[] items, object? comparer)
    {
        return Pairs.Fill(new SortedDictionary<K, V>(Comparers.Find<IComparer<K>>(comparer)), items);
    }
}

internal static class SortedListContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(SortedList<K, V> source) => source.ToArray();

    public static object? Comparer(SortedList<K, V> source) => Comparers.Describe(source.Comparer, Comparer<K>.Default);

    // Adding them one by one would take quadratic time if the input had them backwards.
    public static SortedList<K, V> Build(SortedList<K, V> blank, KeyValuePair<K, V>[] items, object? comparer)
    {
        SortedDictionary<K, V> sorted = SortedDictionaryContent<K, V>.Build(null, items, comparer);
        return new(sorted, sorted.Comparer);
    }
}

internal static class PriorityQueueContent<T, P>
{
    public static (T, P)[] Items(PriorityQueue<T, P> source) => source.UnorderedItems.ToArray();

    public static object? Comparer(PriorityQueue<T, P> source) => Comparers.Describe(source.Comparer, Comparer<P>.Default);

    public static PriorityQueue<T, P> Build(PriorityQueue<T, P> blank, (T, P)[] items, object? comparer) =>
        new(items, Comparers.Find<IComparer<P>>(comparer));
}
