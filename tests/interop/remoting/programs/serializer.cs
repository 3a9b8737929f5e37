// Each kind of type through Serializer, and what it refuses.
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using Cilbridge;

enum Size : short { Small = -1, Large = 300 }
record struct Point(int X, string Label);
record Line(Point From, Point? To, Size? Size);
abstract class Animal { public string Name; }
class Dog(int tricks) : Animal { readonly int tricks = tricks; public override string ToString() => $"{Name} knows {tricks}"; }
class Box<T> { public T Value; }
class Link { public Link Next; }
class Tags : List<string> { public int Extra; }
class Holder { public List<Inner> Items = [new()]; }
class Inner { public nint Handle; }
class ByLength : IComparer<string> { public int Compare(string a, string b) => a.Length - b.Length; }

class Cached : IDeserializationCallback
{
    public int Number = 4;
    [NonSerialized] public string Log = "";

    [OnSerializing] void Before(StreamingContext _) => Number++;
    [OnSerialized] void After(StreamingContext _) => Log += "serialized";
    [OnDeserializing] void Starting(StreamingContext _) => Log += $"starting {Number}";
    [OnDeserialized] void Done(StreamingContext _) => Log += $", done {Number}";
    public void OnDeserialization(object sender) => Log += ", told";
}

class Program
{
    static MemoryStream Stored(object graph)
    {
        var stream = new MemoryStream();
        Serializer.Serialize(stream, graph);
        stream.Position = 0;
        return stream;
    }

    static T Copy<T>(T graph) => Serializer.Deserialize<T>(Stored(graph));

    static string Text(object value) => value is IEnumerable items and not string
        ? $"[{string.Join(",", items.Cast<object>().Select(Text))}]"
        : FormattableString.Invariant($"{value}");

    static void Refused(Action action)
    {
        try
        {
            action();
        }
        catch (SerializationException e)
        {
            Console.WriteLine(e.Message);
        }
    }

    static void Main()
    {
        Values();
        Collections();
        Shapes();
        Refusals();
    }

    static void Values()
    {
        object[] values = [true, 'é', (sbyte)-1, ulong.MaxValue, 0.1f, -12.50m, "a\0\uD800", DayOfWeek.Friday, Guid.NewGuid(),
            DateTime.UtcNow, DateTimeOffset.Now, TimeSpan.MinValue, DateOnly.MaxValue, TimeOnly.MaxValue, (Half)1.5, Int128.MinValue,
            BigInteger.Pow(-7, 99), new Complex(1, 2), new Version(1, 2, 3), new Uri("https://example.org/a?b"),
            new Uri("a/b", UriKind.Relative), (1, "two"), Tuple.Create(3, 4.0), KeyValuePair.Create("k", 1), null];
        Console.WriteLine(values.SequenceEqual(Copy(values))); // expect: True
        Console.WriteLine($"{Copy(5)} {Copy<int?>(null) is null} {Copy(Size.Small)} {Copy("text")}"); // expect: 5 True Small text
        var line = new Line(new Point(1, "a"), new Point(2, null), Size.Large);
        Console.WriteLine($"{Copy(line) == line} {Copy(line with { To = null }).To is null}"); // expect: True True
        Console.WriteLine(Copy(new Box<Animal> { Value = new Dog(3) { Name = "Rex" } }).Value); // expect: Rex knows 3

        var original = new Cached();
        Console.WriteLine($"{Copy(original).Log}; {original.Log}"); // expect: starting 0, done 5, told; serialized
    }

    static void Collections()
    {
        int[] three = [3, 1, 2];
        var pairs = three.ToDictionary(n => n, n => $"#{n}");
        object[] collections = [three.ToList(), new Queue<int>(three), new Stack<int>(three), new LinkedList<int>(three),
            new HashSet<int>(three), new SortedSet<int>(three), pairs, new SortedDictionary<int, string>(pairs),
            new SortedList<int, string>(pairs), new OrderedDictionary<int, string>(pairs), pairs.AsReadOnly(), three.AsReadOnly(),
            new Collection<int>(three), new ObservableCollection<int>(three), new ConcurrentQueue<int>(three),
            new ConcurrentStack<int>(three), new ConcurrentDictionary<int, string>(pairs), three.ToImmutableArray(),
            three.ToImmutableList(), three.ToImmutableHashSet(), three.ToImmutableSortedSet(), ImmutableStack.Create(three),
            ImmutableQueue.Create(three), pairs.ToImmutableDictionary(), pairs.ToImmutableSortedDictionary(), new ArrayList(three),
            new Queue(three), new Stack(three), new Hashtable { ["k"] = 1 }, new BitArray(three), new ArraySegment<int>(three, 1, 2),
            ImmutableList<int>.Empty, ImmutableStack<int>.Empty, new List<string>(), new Dictionary<string, int>()];
        Console.WriteLine(collections.Zip(Copy(collections)).Count(pair =>
            pair.First.GetType() == pair.Second.GetType() && Text(pair.First) == Text(pair.Second))); // expect: 35

        Console.WriteLine(Copy(new Dictionary<string, int>(StringComparer.OrdinalIgnoreCase) { ["Key"] = 7 })["KEY"]); // expect: 7
        var sorted = Serializer.Deserialize<SortedSet<string>>(Stored(new SortedSet<string>(new ByLength()) { "ccc", "z" }), typeof(ByLength));
        Console.WriteLine($"{Text(sorted)} {sorted.Contains("a")}"); // expect: [z,ccc] True
        var key = new Link();
        var (copiedKey, byIdentity) = Copy((key, new Dictionary<Link, Point> { [key] = new(9, "nine") }));
        Console.WriteLine(byIdentity[copiedKey].Label); // expect: nine
        Tags tags = Copy(new Tags { Extra = 2, Capacity = 8 });
        tags.Add("grows");
        Console.WriteLine($"{Text(tags)} {tags.Extra}"); // expect: [grows] 2
    }

    static void Shapes()
    {
        var grid = Copy(new[,] { { "a", "b", "c" }, { "d", null, "f" } });
        Console.WriteLine($"{grid.GetLength(0)} {grid[1, 2]}"); // expect: 2 f
        Array bounded = Array.CreateInstance(typeof(Point), [2, 1, 1], [-1, 5, 0]);
        bounded.SetValue(new Point(8, "far"), 0, 5, 0);
        Console.WriteLine(Copy((Point[,,])bounded)[0, 5, 0].Label); // expect: far

        var self = new List<object>();
        self.AddRange([self, "same", "same", new int[0], new int[0]]);
        var copy = Copy(self);
        Console.WriteLine($"{copy[0] == copy} {copy[1] == copy[2]} {copy[3] == copy[4]}"); // expect: True True False

        Link head = null;
        for (int i = 0; i < 1_000_000; i++) head = new Link { Next = head };
        int length = 0;
        for (Link link = Copy(head); link != null; link = link.Next) length++;
        Console.WriteLine(length); // expect: 1000000

        var two = new MemoryStream();
        Serializer.Serialize(two, "one");
        Serializer.Serialize(two, null);
        two.Position = 0;
        Console.WriteLine($"{Serializer.Deserialize<string>(two)} {Serializer.Deserialize<string>(two) is null}"); // expect: one True
    }

    static void Refusals()
    {
        Refused(() => Stored(new Holder()));
        // expect: Holder.Items[].Handle cannot be serialized: System.IntPtr is a pointer or a handle
        Refused(() => Stored(new Box<Stream> { Value = new MemoryStream() }));
        // expect: Box`1.Value cannot be serialized: System.IO.MemoryStream is a framework type that is not plain data
        Refused(() => Stored(new Box<GCHandle>()));
        // expect: Box`1.Value cannot be serialized: System.Runtime.InteropServices.GCHandle is a framework type that is not plain data
        Refused(() => Stored(new Box<Action> { Value = Main }));
        // expect: Box`1.Value cannot be serialized: System.Action is passed only by reference, so it cannot be stored

        Refused(() => Serializer.Deserialize<object>(Stored(new Link())));
        // expect: the type Link is not allowed: it is not declared, in the contract's assemblies, plain or registered
        Console.WriteLine(Serializer.Deserialize<object>(Stored(new Link()), typeof(Link))); // expect: Link
        Refused(() => Serializer.Deserialize<Animal>(Stored(new Link()))); // expect: the input has a Link where a Animal belongs

        byte[] bytes = Stored(new[] { 1, 2 }).ToArray();
        void Read(byte[] data) => Refused(() => Serializer.Deserialize<int[]>(new MemoryStream(data)));
        Read(bytes[..^1]); // expect: the data is truncated
        Read([.. "{\"json\": \"is not it\"}"u8]); // expect: the data was not written by Cilbridge.Serializer
        Read([.. bytes[..7], 2, .. bytes[8..]]); // expect: the data has format version 2; this reads version 1
        Read([.. bytes[..15], 0x7F, .. bytes[16..]]); // expect: the data is over the limit of 1073741824 bytes
        Read([.. bytes[..15], 0x07, .. bytes[16..]]); // expect: the data is truncated
    }
}
