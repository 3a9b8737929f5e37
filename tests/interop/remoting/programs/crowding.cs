// Keys whose hash codes collide must not make a collection take quadratic time to read.
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Serialization;
using Cilbridge;

// Its copy has the hash code `Later`, so the reader gets what no writer would make.
sealed class Key(int now, int later)
{
    [NonSerialized] public int? Now = now;
    public int Later = later;

    public override int GetHashCode() => Now ?? Later;
}

class Program
{
    const int Count = 5000;
    const int DictionarySize = 5839, HashtableSize = 8419; // the first that are tried for so many

    static readonly Func<Key[], object>[] Kinds =
    [
        keys => keys.ToHashSet(),
        keys => keys.ToImmutableHashSet(),
        keys => Map(keys),
        keys => Map(keys).AsReadOnly(),
        keys => Map(keys).ToImmutableDictionary(),
        keys => new OrderedDictionary<Key, int>(Map(keys)),
        keys => new ConcurrentDictionary<Key, int>(Map(keys)),
        keys => new Hashtable(Map(keys)),
    ];

    static Dictionary<Key, int> Map(Key[] keys) => keys.ToDictionary(key => key, _ => 0);
    static Key[] Keys(Func<int, int> later) => [.. Enumerable.Range(0, Count).Select(i => new Key(i, later(i)))];

    static MemoryStream Stored(object graph)
    {
        var stream = new MemoryStream();
        Serializer.Serialize(stream, graph);
        stream.Position = 0;
        return stream;
    }

    static T Read<T>(Stream stream) => Serializer.Deserialize<T>(stream, typeof(Key));

    static bool IsRefused(Action action)
    {
        try
        {
            action();
            return false;
        }
        catch (SerializationException e)
        {
            return e.Message.EndsWith("the hash codes of its keys collide more than 2048 times for each key");
        }
    }

    static object Field(object holder, string name) =>
        holder.GetType().GetField(name, BindingFlags.Instance | BindingFlags.NonPublic).GetValue(holder);

    static int Buckets(object table) => ((Array)Field(table, "_buckets")).Length;

    static void Main()
    {
        Key[] keys = Keys(i => i);
        object[] collections = [.. Kinds.Select(kind => kind(keys))];
        Console.WriteLine(collections.Count(each => Read<IEnumerable>(Stored(each)).Cast<object>().Count() == Count)); // expect: 8

        foreach (Key key in keys) key.Later = 7;
        Console.WriteLine(collections.Select(Stored).Count(stream => IsRefused(() => Read<object>(stream)))); // expect: 8

        foreach (Key key in keys) key.Now = 7;
        Console.WriteLine(collections.Count(each => IsRefused(() => Stored(each)))); // expect: 8

        // These collide only at one size of table, so they get another.
        int SizeFor(Func<int, int> hash) => Buckets(Read<object>(Stored(Map(Keys(hash)))));
        Console.WriteLine($"{SizeFor(i => i)} {SizeFor(i => i * DictionarySize)}"); // expect: 5839 7013

        // In a Hashtable, these start in a run of taken places and creep along it. Only 50 share a hash code.
        int TableFor(Func<int, int> hash) => Buckets(Read<object>(Stored(new Hashtable(Map(Keys(hash))))));
        Console.WriteLine($"{TableFor(i => i)} {TableFor(i => (HashtableSize - 1) * (i % 100 + 1))}"); // expect: 8419 10103

        // A ConcurrentDictionary may grow while it is filled. If one of those sizes is bad, it starts past them.
        int GrownFor(Func<int, int> hash) => Buckets(Field(Read<object>(Stored(new ConcurrentDictionary<Key, int>(Map(Keys(hash))))), "_tables"));
        Console.WriteLine($"{GrownFor(i => i % 4 * 1024) is DictionarySize or 12143 or 25229} {GrownFor(i => i * 12143)}"); // expect: True 21023
    }
}
