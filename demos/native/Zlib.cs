using System.Runtime.InteropServices;

/// <summary>The system's zlib, which calls back into C# for its memory.</summary>
static unsafe class Zlib
{
    const int BestCompression = 9, Finish = 4, StreamEnd = 1;

    /// <summary>z_stream.</summary>
    struct Stream
    {
        public byte* NextIn;
        public uint AvailableIn;
        public CULong TotalIn;
        public byte* NextOut;
        public uint AvailableOut;
        public CULong TotalOut;
        public nint Message, State;
        public delegate* unmanaged<nint, uint, uint, void*> Allocate;
        public delegate* unmanaged<nint, void*, void> Free;
        public nint Context;
        public int DataType;
        public CULong Checksum, Reserved;
    }

    public static int Allocations { get; private set; }

    // The result is a C literal, which must not be freed.
    [DllImport("z")] public static extern string zlibVersion();
    [DllImport("z")] static extern int deflateInit_(Stream* stream, int level, string version, int streamSize);
    [DllImport("z")] static extern CULong deflateBound(Stream* stream, CULong length);
    [DllImport("z")] static extern int deflate(Stream* stream, int flush);
    [DllImport("z")] static extern int deflateEnd(Stream* stream);

    public static byte[] Compress(ReadOnlySpan<byte> input)
    {
        var stream = new Stream { Allocate = &Allocate, Free = &Free };
        if (deflateInit_(&stream, BestCompression, zlibVersion(), sizeof(Stream)) != 0) throw new IOException("zlib did not start");
        try
        {
            var output = new byte[deflateBound(&stream, new CULong((uint)input.Length)).Value];
            fixed (byte* from = input, to = output)
            {
                stream.NextIn = from;
                stream.AvailableIn = (uint)input.Length;
                stream.NextOut = to;
                stream.AvailableOut = (uint)output.Length;
                if (deflate(&stream, Finish) != StreamEnd) throw new IOException("zlib did not finish");
            }
            return output[..(int)stream.TotalOut.Value];
        }
        finally
        {
            deflateEnd(&stream);
        }
    }

    [UnmanagedCallersOnly]
    static void* Allocate(nint context, uint count, uint size)
    {
        Allocations++;
        return NativeMemory.Alloc(count, size);
    }

    [UnmanagedCallersOnly]
    static void Free(nint context, void* memory) => NativeMemory.Free(memory);
}
