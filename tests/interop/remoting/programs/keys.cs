// A collection hashes or compares its keys while it is rebuilt, so they must be whole by then, and must have an end.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Serialization;
using Cilbridge;

class History { public Uri Home; public HashSet<Uri> Visited; }

class Page
{
    public HashSet<Page> Links = [];
    public Uri Address;

    public override int GetHashCode() => Address.GetHashCode();
}

class Team
{
    public HashSet<Page> Members;

    public override int GetHashCode() => Members.Count;
}

abstract record Term;

record Sum(Term Left, Term Right) : Term, IComparable
{
    public Term Right { get; set; } = Right;

    public int CompareTo(object other) => 0;
}

record Person(int Id)
{
    public Person Friend;

    public override int GetHashCode() => Id;
}

struct Labelled(Term term)
{
    public Term Term = term;

    public override int GetHashCode() => 1;
}

class Backwards : IComparer<string> { public int Compare(string a, string b) => b.Length - a.Length; }

// It changes the graph after the writer has checked it, so that the reader gets what no writer would make.
class Spoiler(Action spoil)
{
    [NonSerialized] readonly Action spoil = spoil;

    [OnSerializing] void Spoil(StreamingContext _) => spoil();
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

    static T Copy<T>(T graph) => Serializer.Deserialize<T>(Stored(graph), typeof(Backwards), typeof(Spoiler));

    static void Try(Func<object> action)
    {
        try
        {
            Console.WriteLine(action());
        }
        catch (SerializationException e)
        {
            Console.WriteLine(e.Message);
        }
    }

    static void Set(object target, string field, object value) =>
        target.GetType().GetField(field, BindingFlags.Instance | BindingFlags.NonPublic).SetValue(target, value);

    static void Main()
    {
        Shared();
        Wrapped();
        Tuples();
        Records();
        Exceptions();
    }

    static void Shared()
    {
        var home = new Uri("https://example.org/");
        Try(() => Copy(new History { Home = home, Visited = [home] }).Visited.Contains(home)); // expect: True

        Page first = new() { Address = home }, second = new() { Address = new Uri(home, "second") };
        first.Links.Add(second);
        second.Links.Add(first);
        Try(() => Copy(first) is var copy && copy.Links.Single().Links.Contains(copy)); // expect: True

        var team = new Team { Members = [first, second] };
        Try(() => Copy((team.Members, new HashSet<Team> { team })).Item2 is var teams && teams.Contains(teams.Single())); // expect: True
    }

    static void Wrapped()
    {
        var source = new Dictionary<string, int> { ["key"] = 1 };
        IDictionary<string, int>[] ignoringCase = [new SortedDictionary<string, int>(source, StringComparer.OrdinalIgnoreCase),
            new SortedList<string, int>(source, StringComparer.OrdinalIgnoreCase), source.ToImmutableDictionary(StringComparer.OrdinalIgnoreCase),
            new OrderedDictionary<string, int>(source, StringComparer.OrdinalIgnoreCase), new SortedList<string, int>(source, new Backwards())];
        Try(() => ignoringCase.Count(each => Copy(each.AsReadOnly().AsReadOnly()).ContainsKey("KEY"))); // expect: 5
    }

    static object Nested(int depth, bool isShared)
    {
        object tuple = null;
        for (int i = 0; i < depth; i++) tuple = Tuple.Create(tuple, isShared ? tuple : null);
        return tuple;
    }

    static void Tuples()
    {
        // The collection gets its key while that is still harmless.
        void TryKey(Func<object, IEnumerable> collect, Func<object, object> inside)
        {
            var key = Tuple.Create<object>(1);
            var spoiler = new Spoiler(() => Set(key, "m_Item1", inside(key)));
            Try(() => Copy(new object[] { collect(key), spoiler })[0].GetType().Name);
        }

        static IEnumerable InSet(object key) => new HashSet<object> { key };
        TryKey(InSet, _ => Nested(255, false)); // expect: HashSet`1
        TryKey(InSet, _ => Nested(256, false)); // expect: a key nests more than 256 tuples, structs and records
        TryKey(InSet, _ => Nested(64, true)); // expect: keys share too many parts
        TryKey(InSet, key => key); // expect: a key nests more than 256 tuples, structs and records
        TryKey(key => new Hashtable { [key] = 1 }, key => (key, 1)); // expect: a key nests more than 256 tuples, structs and records
        TryKey(key => new Dictionary<(object, int), int> { [(key, 1)] = 1 }, key => key); // expect: a key nests more than 256 tuples, structs and records
        TryKey(key => new Dictionary<int, object> { [1] = key }, key => key); // expect: Dictionary`2
        Try(() => Stored(InSet(Nested(257, false)))); // expect: a key nests more than 256 tuples, structs and records
    }

    static Term Tree(int depth, bool isFull)
    {
        Term term = null;
        for (int i = 0; i < depth; i++) term = new Sum(term, isFull ? term : null);
        return term;
    }

    static void Records()
    {
        static void TryKey<T>(Func<Sum, T> collect, Func<Sum, Term> inside)
        {
            var key = new Sum(null, null);
            var graph = Tuple.Create(collect(key), new Spoiler(() => key.Right = inside(key)));
            Try(() => Copy(graph).Item1.GetType().Name);
        }

        static HashSet<Term> InSet(Sum key) => [key];
        TryKey(InSet, _ => Tree(255, false)); // expect: HashSet`1
        TryKey(InSet, _ => Tree(256, false)); // expect: a key nests more than 256 tuples, structs and records
        TryKey(InSet, _ => Tree(12, true)); // expect: HashSet`1
        TryKey(InSet, key => key); // expect: a key nests more than 256 tuples, structs and records
        TryKey(key => new Dictionary<(int, Term), int> { [(1, key)] = 1 }, key => key);
        // expect: a key nests more than 256 tuples, structs and records

        // None of these hashes a record's members.
        TryKey(key => new HashSet<Term>(ReferenceEqualityComparer.Instance) { key }, key => key); // expect: HashSet`1
        TryKey(key => new SortedSet<Sum> { key }, key => key); // expect: SortedSet`1
        TryKey(key => new HashSet<Labelled> { new(key) }, key => key); // expect: HashSet`1
        var person = new Person(7);
        person.Friend = person;
        Try(() => Copy(new HashSet<Person> { person }).Single().Friend.Id); // expect: 7
    }

    static void Exceptions()
    {
        Exception[] inner = [new FormatException("one"), new FormatException("two")];
        var aggregate = new AggregateException("both", inner);
        Set(aggregate, "_innerExceptions", inner);
        Try(() => Copy(aggregate).Message); // expect: both (one) (two)
        Try(() => Copy((aggregate, new Spoiler(() => inner[1] = aggregate))).Item1.Message);
        // expect: an exception and its inner ones are more than 256

        Exception chain = inner[0], lattice = inner[0];
        for (int i = 0; i < 64; i++) (chain, lattice) = (new AggregateException(chain), new AggregateException(lattice, lattice));
        Try(() => Copy(chain).GetBaseException().Message); // expect: one
        Try(() => Copy(lattice).Message); // expect: exceptions share too many inner ones
    }
}
