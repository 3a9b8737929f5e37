using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.Serialization;

namespace Cilbridge;

// Adding a key to a hash table takes a step for each earlier key in its way, so keys that were chosen to collide would
// take quadratic time. This counts the steps beforehand, and finds a capacity at which they are few enough.
internal static class Crowding
{
    private const long StepsPerKey = 2048;
    public const int FewKeys = 2 * (int)StepsPerKey + 1; // within the limit even if all collide
    private const int CapacitiesTried = 4;
    private const int KeysPerSample = 32;

    public static int CapacityFor<T>(T[] keys, IEqualityComparer<T>? comparer) => keys.Length <= FewKeys
        ? keys.Length
        : ForChains(keys.Length, keys.Length, i => HashOf(keys[i], comparer));

    public static int CapacityFor<K, V>(KeyValuePair<K, V>[] pairs, IEqualityComparer<K>? comparer, int least) => pairs.Length <= FewKeys
        ? least
        : ForChains(pairs.Length, least, i => HashOf(pairs[i].Key, comparer));

    public static int CapacityFor(DictionaryEntry[] entries, IEqualityComparer? comparer)
    {
        if (entries.Length <= FewKeys)
        {
            return 0;
        }
        int[] hashes = Array.ConvertAll(entries, entry => comparer?.GetHashCode(entry.Key) ?? entry.Key.GetHashCode());
        int roomy = hashes.Length + hashes.Length / 16; // or rounding could make it grow at the last key
        return FirstThatFits(ForChains(hashes.Length, roomy, i => hashes[i]), capacity => ProbesFit(hashes, capacity));
    }

    // A ConcurrentDictionary starts at the count, and may double until it is less than a quarter full.
    public static bool FitsWhileGrowing<K, V>(KeyValuePair<K, V>[] pairs, IEqualityComparer<K>? comparer)
    {
        for (int size = TableSizes.For(pairs.Length); CapacityFor(pairs, comparer, size) == size; size = TableSizes.For(2 * size))
        {
            if (size / 4 > pairs.Length)
            {
                return true;
            }
        }
        return false;
    }

    // These only refuse. The writer uses them, so as not to store what cannot be read.
    public static T[] Checked<T>(T[] keys, IEqualityComparer<T>? comparer)
    {
        CapacityFor(keys, comparer);
        return keys;
    }

    public static KeyValuePair<K, V>[] CheckedPairs<K, V>(KeyValuePair<K, V>[] pairs, IEqualityComparer<K>? comparer)
    {
        CapacityFor(pairs, comparer, pairs.Length);
        return pairs;
    }

    private static int HashOf<T>(T key, IEqualityComparer<T>? comparer) =>
        key is null ? 0 : (comparer ?? EqualityComparer<T>.Default).GetHashCode(key);

    private static int FirstThatFits(int capacity, Predicate<int> fits)
    {
        for (int i = 0; i < CapacitiesTried; i++, capacity += capacity / 4)
        {
            if (fits(capacity))
            {
                return capacity;
            }
        }
        throw new SerializationException($"the hash codes of its keys collide more than {StepsPerKey} times for each key");
    }

    // A random sample clears ordinary keys cheaply. Keys at the limit would give it 16 times the steps that it may take.
    private static int ForChains(int count, int least, Func<int, int> hashAt) => FirstThatFits(least, capacity =>
        ChainsFit(count / KeysPerSample, _ => hashAt(Random.Shared.Next(count)), capacity, count / 8)
        || ChainsFit(count, hashAt, capacity, count * StepsPerKey));

    private static bool ChainsFit(int count, Func<int, int> hashAt, int capacity, long steps)
    {
        int[] lengths = new int[TableSizes.For(capacity)];
        for (int i = 0; i < count && steps >= 0; i++)
        {
            steps -= lengths[(uint)hashAt(i) % (uint)lengths.Length]++;
        }
        return steps >= 0;
    }

    // A Hashtable has no chains. It strides on to a free place, and fills no more than 72% of them.
    private static bool ProbesFit(int[] hashes, int capacity)
    {
        uint size = (uint)TableSizes.For((int)(capacity / 0.72f));
        bool[] isTaken = new bool[size];
        long steps = hashes.Length * StepsPerKey;
        for (int i = 0; i < hashes.Length && steps >= 0; i++)
        {
            uint hash = (uint)(hashes[i] & int.MaxValue), place = hash % size;
            for (uint stride = 1 + hash * 101 % (size - 1); isTaken[place]; steps--)
            {
                place = (place + stride) % size;
            }
            isTaken[place] = true;
        }
        return steps >= 0;
    }

    private static class TableSizes
    {
        // The prime that the framework's tables choose for a capacity.
        public static readonly Func<int, int> For =
            Type.GetType("System.Collections.HashHelpers, System.Private.CoreLib", throwOnError: true)!
                .GetMethod("GetPrime")!.CreateDelegate<Func<int, int>>();
    }
}
