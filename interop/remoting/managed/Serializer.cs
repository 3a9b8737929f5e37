using System;
using System.Buffers.Binary;
using System.IO;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;

namespace Cilbridge;

/// <summary>Stores object graphs, as Cap'n Proto, from their metadata alone.</summary>
public static class Serializer
{
    private const byte FormatVersion = 1;
    private const int WordBytes = 8;
    private const int MaxWords = (1 << 30) / WordBytes;
    private const int FirstReadBytes = 1 << 16;

    // The header is this, the version, and the table of a message with one segment.
    private static ReadOnlySpan<byte> Magic => "CILBSER"u8;
    private const int HeaderBytes = 2 * WordBytes;
    private const int WordCountOffset = 12;

    /// <summary>Writes an object and all that it refers to. Nothing is written if that fails.</summary>
    /// <exception cref="SerializationException">The graph holds a pointer, a handle or a delegate; the message has its path.</exception>
    public static void Serialize(Stream stream, object? graph)
    {
        ArgumentNullException.ThrowIfNull(stream);
        Native.Serialize(stream, graph);
    }

    /// <summary>Reads one graph, and leaves the stream just after it.</summary>
    /// <remarks>
    /// The data may hold the types that <typeparamref name="T"/> declares, their subtypes in the same assemblies, and the
    /// framework's plain values and collections.
    /// </remarks>
    /// <exception cref="SerializationException">The data is damaged, names another type, or a field's type has changed.</exception>
    public static T Deserialize<T>(Stream stream) => Deserialize<T>(stream, []);

    /// <summary>Reads one graph that may also hold the given types, and those that they declare.</summary>
    /// <inheritdoc cref="Deserialize{T}(Stream)"/>
    public static T Deserialize<T>(Stream stream, params Type[] allowedTypes)
    {
        ArgumentNullException.ThrowIfNull(stream);
        return Read(stream, typeof(T), Checked(allowedTypes)) switch
        {
            T graph => graph,
            null when default(T) is null => default!,
            var other => throw new SerializationException($"the input has {other?.GetType().ToString() ?? "null"} where a {typeof(T)} belongs"),
        };
    }

    internal static Type[] Checked(Type[] types)
    {
        ArgumentNullException.ThrowIfNull(types);
        Type runtimeType = typeof(object).GetType();
        return Array.TrueForAll(types, type => type?.GetType() == runtimeType)
            ? types
            : throw new ArgumentException("An allowed type is null, or is not a loaded type.", nameof(types));
    }

    // The runtime calls this by name.
    private static void Write(Stream stream, ref byte segment, int words)
    {
        Span<byte> header = stackalloc byte[HeaderBytes];
        Magic.CopyTo(header);
        header[Magic.Length] = FormatVersion;
        BinaryPrimitives.WriteInt32LittleEndian(header[WordCountOffset..], words);
        stream.Write(header);
        stream.Write(MemoryMarshal.CreateReadOnlySpan(ref segment, words * WordBytes));
    }

    internal static object? Read(Stream stream, Type type, Type[] allowed)
    {
        int words = ReadHeader(stream);
        byte[] segment = ReadSegment(stream, words * WordBytes);
        GCHandle pin = GCHandle.Alloc(segment, GCHandleType.Pinned);
        try
        {
            return Native.Deserialize(pin.AddrOfPinnedObject(), words, type, allowed);
        }
        finally
        {
            pin.Free();
        }
    }

    // Room is made for bytes that are known to be there, not for what the header claims.
    private static byte[] ReadSegment(Stream stream, int size)
    {
        long available = stream.CanSeek ? stream.Length - stream.Position : 0;
        var segment = new byte[Math.Min(size, Math.Max(available, FirstReadBytes))];
        Fill(stream, segment);
        while (segment.Length < size)
        {
            int filled = segment.Length;
            Array.Resize(ref segment, Math.Min(size, 2 * filled));
            Fill(stream, segment.AsSpan(filled));
        }
        return segment;
    }

    private static int ReadHeader(Stream stream)
    {
        Span<byte> header = stackalloc byte[HeaderBytes];
        Fill(stream, header);
        if (!header.StartsWith(Magic) || BinaryPrimitives.ReadInt32LittleEndian(header[WordBytes..]) != 0)
        {
            throw new SerializationException("the data was not written by Cilbridge.Serializer");
        }
        if (header[Magic.Length] != FormatVersion)
        {
            throw new SerializationException($"the data has format version {header[Magic.Length]}; this reads version {FormatVersion}");
        }
        uint words = BinaryPrimitives.ReadUInt32LittleEndian(header[WordCountOffset..]);
        return words <= MaxWords ? (int)words : throw new SerializationException($"the data is over the limit of {MaxWords * WordBytes} bytes");
    }

    private static void Fill(Stream stream, Span<byte> buffer)
    {
        if (stream.ReadAtLeast(buffer, buffer.Length, throwOnEndOfStream: false) < buffer.Length)
        {
            throw new SerializationException("the data is truncated");
        }
    }
}
