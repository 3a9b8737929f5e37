// Provokes the errors that docs/serialization.md shows.
using System.Runtime.Serialization;
using Cilbridge;

PrintError(() => Serializer.Serialize(Stream.Null, new Holder { Items = [new Item { Handle = 1 }] }));

// Renaming the type in the data makes that the work of an earlier version.
var stream = new MemoryStream();
Serializer.Serialize(stream, new Books.Older { Memo = "rent" });
byte[] data = stream.ToArray();
"Entry"u8.CopyTo(data.AsSpan(data.AsSpan().IndexOf("Older"u8)));
PrintError(() => Serializer.Deserialize<Books.Entry>(new MemoryStream(data)));

static void PrintError(Action action)
{
    try { action(); }
    catch (SerializationException exception) { Console.WriteLine(exception.Message); }
}

public class Holder { public Item[] Items; }
public class Item { public nint Handle; }

namespace Books
{
    public class Older { public string Memo; }
    public class Entry { public char[] Memo; }
}
