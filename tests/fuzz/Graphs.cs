// The managed half of deserializer.cpp. Node and Program are those of the test random_graphs.cs.
using System;
using System.IO;
using System.Runtime.Serialization;
using Cilbridge;

static unsafe class Graphs
{
    static Random NewRandom(int seed) => new(seed);

    static byte[] Write(Node graph)
    {
        var stream = new MemoryStream();
        Serializer.Serialize(stream, graph);
        return stream.ToArray();
    }

    static void Read(byte* input, int size)
    {
        try
        {
            Serializer.Deserialize<Node>(new MemoryStream(new ReadOnlySpan<byte>(input, size).ToArray()));
        }
        catch (SerializationException)
        {
            // The one way to refuse.
        }
    }
}
