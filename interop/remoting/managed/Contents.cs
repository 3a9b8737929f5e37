using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.Linq;
using System.Numerics;
using System.Runtime.Serialization;
using System.Text;

namespace Cilbridge;

// How the framework's collections are taken apart and built: by content, since hashes differ between processes.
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
    public static T[] Items(HashSet<T> source) => source.ToArray();

    public static object? Comparer(HashSet<T> source) => Comparers.Describe(source.Comparer, EqualityComparer<T>.Default);

    public static HashSet<T> Build(HashSet<T> blank, T[] items, object? comparer) =>
        new(items, Comparers.Find<IEqualityComparer<T>>(comparer));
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
    public static KeyValuePair<K, V>[] Items(Dictionary<K, V> source) => source.ToArray();

    public static object? Comparer(Dictionary<K, V> source) => Comparers.Describe(source.Comparer, EqualityComparer<K>.Default);

    public static Dictionary<K, V> Build(Dictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer) =>
        new(items, Comparers.Find<IEqualityComparer<K>>(comparer));
}

internal static class OrderedDictionaryContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(OrderedDictionary<K, V> source) => source.ToArray();

    public static object? Comparer(OrderedDictionary<K, V> source) => Comparers.Describe(source.Comparer, EqualityComparer<K>.Default);

    public static OrderedDictionary<K, V> Build(OrderedDictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer) =>
        new(items, Comparers.Find<IEqualityComparer<K>>(comparer));
}

internal static class SortedDictionaryContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(SortedDictionary<K, V> source) => source.ToArray();

    public static object? Comparer(SortedDictionary<K, V> source) => Comparers.Describe(source.Comparer, Comparer<K>.Default);

    public static SortedDictionary<K, V> Build(SortedDictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer)
    {
        var built = new SortedDictionary<K, V>(Comparers.Find<IComparer<K>>(comparer));
        foreach (var (key, value) in items)
        {
            built.Add(key, value);
        }
        return built;
    }
}

internal static class SortedListContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(SortedList<K, V> source) => source.ToArray();

    public static object? Comparer(SortedList<K, V> source) => Comparers.Describe(source.Comparer, Comparer<K>.Default);

    public static SortedList<K, V> Build(SortedList<K, V> blank, KeyValuePair<K, V>[] items, object? comparer)
    {
        var built = new SortedList<K, V>(items.Length, Comparers.Find<IComparer<K>>(comparer));
        foreach (var (key, value) in items)
        {
            built.Add(key, value);
        }
        return built;
    }
}

internal static class PriorityQueueContent<T, P>
{
    public static (T, P)[] Items(PriorityQueue<T, P> source) => source.UnorderedItems.ToArray();

    public static object? Comparer(PriorityQueue<T, P> source) => Comparers.Describe(source.Comparer, Comparer<P>.Default);

    public static PriorityQueue<T, P> Build(PriorityQueue<T, P> blank, (T, P)[] items, object? comparer) =>
        new(items, Comparers.Find<IComparer<P>>(comparer));
}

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
    public static KeyValuePair<K, V>[] Items(ReadOnlyDictionary<K, V> source) => source.ToArray();

    public static object? Comparer(ReadOnlyDictionary<K, V> source) => Comparers.Protected(source, "Dictionary") switch
    {
        Dictionary<K, V> wrapped => DictionaryContent<K, V>.Comparer(wrapped),
        ConcurrentDictionary<K, V> wrapped => ConcurrentDictionaryContent<K, V>.Comparer(wrapped),
        _ => null,
    };

    public static ReadOnlyDictionary<K, V> Build(ReadOnlyDictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer) =>
        new(new Dictionary<K, V>(items, Comparers.Find<IEqualityComparer<K>>(comparer)));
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
    public static KeyValuePair<K, V>[] Items(ConcurrentDictionary<K, V> source) => source.ToArray();

    public static object? Comparer(ConcurrentDictionary<K, V> source) => Comparers.Describe(source.Comparer, EqualityComparer<K>.Default);

    public static ConcurrentDictionary<K, V> Build(ConcurrentDictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer) =>
        new(items, Comparers.Find<IEqualityComparer<K>>(comparer));
}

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
    public static T[] Items(ImmutableHashSet<T> source) => source.ToArray();

    public static object? Comparer(ImmutableHashSet<T> source) => Comparers.Describe(source.KeyComparer, EqualityComparer<T>.Default);

    public static ImmutableHashSet<T> Build(ImmutableHashSet<T> blank, T[] items, object? comparer) =>
        ImmutableHashSet.CreateRange(Comparers.Find<IEqualityComparer<T>>(comparer), items);
}

internal static class ImmutableSortedSetContent<T>
{
    public static T[] Items(ImmutableSortedSet<T> source) => source.ToArray();

    public static object? Comparer(ImmutableSortedSet<T> source) => Comparers.Describe(source.KeyComparer, Comparer<T>.Default);

    public static ImmutableSortedSet<T> Build(ImmutableSortedSet<T> blank, T[] items, object? comparer) =>
        ImmutableSortedSet.CreateRange(Comparers.Find<IComparer<T>>(comparer), items);
}

internal static class ImmutableDictionaryContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(ImmutableDictionary<K, V> source) => source.ToArray();

    public static object? Comparer(ImmutableDictionary<K, V> source) => Comparers.Describe(source.KeyComparer, EqualityComparer<K>.Default);

    public static ImmutableDictionary<K, V> Build(ImmutableDictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer) =>
        ImmutableDictionary.CreateRange(Comparers.Find<IEqualityComparer<K>>(comparer), items);
}

internal static class ImmutableSortedDictionaryContent<K, V> where K : notnull
{
    public static KeyValuePair<K, V>[] Items(ImmutableSortedDictionary<K, V> source) => source.ToArray();

    public static object? Comparer(ImmutableSortedDictionary<K, V> source) => Comparers.Describe(source.KeyComparer, Comparer<K>.Default);

    public static ImmutableSortedDictionary<K, V> Build(ImmutableSortedDictionary<K, V> blank, KeyValuePair<K, V>[] items, object? comparer) =>
        ImmutableSortedDictionary.CreateRange(Comparers.Find<IComparer<K>>(comparer), items);
}

internal static class ArrayListContent
{
    public static object?[] Items(ArrayList source) => source.ToArray();

    public static ArrayList Build(ArrayList blank, object?[] items, object? comparer) => new(items);
}

internal static class ObjectQueueContent
{
    public static object?[] Items(Queue source) => source.ToArray();

    public static Queue Build(Queue blank, object?[] items, object? comparer) => new(items);
}

internal static class ObjectStackContent
{
    public static object?[] Items(Stack source) => source.ToArray();

    public static Stack Build(Stack blank, object?[] items, object? comparer) =>
        new(Enumerable.Reverse(items).ToArray());
}

internal static class HashtableContent
{
    public static DictionaryEntry[] Items(Hashtable source) => source.Cast<DictionaryEntry>().ToArray();

    public static object? Comparer(Hashtable source) => Comparers.Describe(Comparers.Protected(source, "EqualityComparer"), null);

    public static Hashtable Build(Hashtable blank, DictionaryEntry[] items, object? comparer)
    {
        var built = new Hashtable(Comparers.Find<IEqualityComparer>(comparer));
        foreach (var (key, value) in items)
        {
            built.Add(key, value);
        }
        return built;
    }
}

internal static class BitArrayContent
{
    public static bool[] Items(BitArray source) => source.Cast<bool>().ToArray();

    public static BitArray Build(BitArray blank, bool[] items, object? comparer) => new(items);
}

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
