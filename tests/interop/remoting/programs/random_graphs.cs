// Seeded graphs come back isomorphic, stored or sent; and damaged data gives a graph or a SerializationException.
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Serialization;
using Cilbridge;

public struct Cell { public bool Flag; public Node Node; public decimal? Price; }
public class Leaf : Node { public short Extra; public string[,] Grid; }

public class Node
{
    public long Number;
    public string Text;
    public object Any;
    public Node Next;
    public Cell Cell;
    public Cell[] Cells;
    public List<Node> List;
    public Dictionary<string, Node> ByName;
    public bool[] Bits;
}

public interface IMirror { Node Echo(Node graph); }

class Mirror : IMirror
{
    public Node Echo(Node graph) => graph;
}

class Program
{
    static Node Make(Random random)
    {
        Node[] nodes = [.. Enumerable.Range(0, random.Next(1, 12)).Select(_ => random.Next(3) == 0 ? new Leaf() : new Node())];
        var made = new List<object>();
        T Pick<T>(params T[] choices) => choices[random.Next(choices.Length)];
        Node AnyNode() => random.Next(4) == 0 ? null : Pick(nodes);
        IEnumerable<T> Some<T>(Func<T> make) => Enumerable.Range(0, random.Next(4)).Select(_ => make());
        // Null, one that is in the graph already, or a new one.
        T Shared<T>(Func<T> make) where T : class
        {
            T chosen = random.Next(3) switch { 0 => null, 1 => made.OfType<T>().LastOrDefault(), _ => make() };
            made.Add(chosen);
            return chosen;
        }
        string AnyText() => Shared(() => "t" + new string([.. Some(() => Pick('a', '\0', 'é', '\uD83D', '\uDE00'))]));
        Cell AnyCell() => new() { Flag = Pick(true, false), Node = AnyNode(), Price = Pick<decimal?>(null, random.Next() / 100m) };

        foreach (Node node in nodes)
        {
            (node.Number, node.Text, node.Next, node.Cell) = (random.NextInt64(), AnyText(), AnyNode(), AnyCell());
            node.Cells = Shared(() => Some(AnyCell).ToArray());
            node.List = Shared(() => Some(AnyNode).ToList());
            node.ByName = Shared(() => Some(AnyNode).Index().ToDictionary(
                item => $"k{item.Index}", item => item.Item, Pick(null, StringComparer.OrdinalIgnoreCase)));
            node.Bits = Shared(() => Some(() => Pick(true, false)).ToArray());
            node.Any = Shared(() => Pick<object>(random.Next(), AnyCell(), AnyNode(), Pick([.. made]), new object[] { node, 1.5 }));
            if (node is Leaf leaf) (leaf.Extra, leaf.Grid) = ((short)random.Next(), Shared(() => new[,] { { AnyText() }, { AnyText() } }));
        }
        return nodes[0];
    }

    // Numbers each object when it is first met, so that sharing shows.
    static string Dump(object value, Dictionary<object, int> seen, bool hasIdentity = true)
    {
        if (value is null) return "null";
        if (hasIdentity && !seen.TryAdd(value, seen.Count)) return $"#{seen[value]}";
        Type type = value.GetType();
        if (type.IsPrimitive || value is string or decimal) return $"{type.Name}({value})";
        IEnumerable<string> parts = value is IEnumerable items
            ? items.Cast<object>().Select(item => Dump(item, seen, item is not ValueType || value is object[]))
            : type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
                .Select(field => Dump(field.GetValue(value), seen, !field.FieldType.IsValueType));
        return $"{type.Name}{(value as Dictionary<string, Node>)?.ContainsKey("K0")}[{string.Join(",", parts)}]";
    }

    static string Dump(Node graph) => Dump(graph, new(ReferenceEqualityComparer.Instance));

    static void Main()
    {
        using var server = Remote.Serve(new Mirror(), "unix:" + Path.Combine(Path.GetTempPath(), Path.GetRandomFileName()));
        var mirror = Remote.Connect<IMirror>(server.Address);
        int same = 0, read = 0, refused = 0;
        for (int seed = 0; seed < 100; seed++)
        {
            var random = new Random(seed);
            Node graph = Make(random);
            var stream = new MemoryStream();
            Serializer.Serialize(stream, graph);
            stream.Position = 0;
            string want = Dump(graph);
            if (Dump(Serializer.Deserialize<Node>(stream)) == want && Dump(mirror.Echo(graph)) == want) same++;
            else Console.WriteLine($"seed {seed} differs");

            for (int round = 0; round < 10; round++)
            {
                byte[] damaged = stream.ToArray();
                damaged[random.Next(damaged.Length)] ^= (byte)(1 << random.Next(8));
                try
                {
                    Dump(Serializer.Deserialize<Node>(new MemoryStream(damaged)));
                    read++;
                }
                catch (SerializationException)
                {
                    refused++;
                }
            }
        }
        Console.WriteLine($"{same} {read > 100} {refused > 100}"); // expect: 100 True True
    }
}
