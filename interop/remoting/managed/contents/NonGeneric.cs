using System.Collections;
using System.Linq;

namespace Cilbridge;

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
    public static DictionaryEntry[] Items(Hashtable source)
    {
        DictionaryEntry[] items = source.Cast<DictionaryEntry>().ToArray();
        Crowding.CapacityFor(items, Comparers.Find<IEqualityComparer>(Comparer(source)));
        return items;
    }

    public static object? Comparer(Hashtable source) => Comparers.Describe(Comparers.Protected(source, "EqualityComparer"), null);

    public static Hashtable Build(Hashtable blank, DictionaryEntry[] items, object? comparer)
    {
        var equality = Comparers.Find<IEqualityComparer>(comparer);
        var built = new Hashtable(Crowding.CapacityFor(items, equality), equality);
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
