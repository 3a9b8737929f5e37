// Mirrors of host/include/cilbridge.h and host/embedding/.

using System.Runtime.InteropServices;

namespace Cilbridge.Hosting;

internal enum Kind : uint { Null, Bool, Int, UInt, Float, String, Decimal, Buffer, List, Tuple, Map, Object, Function }

internal enum Code { Usage = 1, Handle, NotFound, Arguments, Exception }

internal enum Operation : uint
{
    Call, Get, Set, GetItem, SetItem, Subscribe, Unsubscribe, Duplicate, Release, TypeOf, Describe, Unpack, Pin,
    FindMethod, Load, Unload, SharedAssemblies, FindType, ListNamespace, Throw, Disconnect,
}

[StructLayout(LayoutKind.Explicit)]
internal unsafe struct Value
{
    public const uint Writable = 0x100;

    public static readonly Type[] ElementTypes =
    [
        typeof(byte), typeof(sbyte), typeof(ushort), typeof(short), typeof(uint), typeof(int), typeof(ulong),
        typeof(long), typeof(float), typeof(double),
    ];

    [FieldOffset(0)] public Kind Kind;
    [FieldOffset(4)] public uint Detail;
    [FieldOffset(8)] public byte Boolean;
    [FieldOffset(8)] public long Integer;
    [FieldOffset(8)] public double Real;
    [FieldOffset(8)] public byte* Data;
    [FieldOffset(8)] public Value* Items;
    [FieldOffset(8)] public nint Function;
    [FieldOffset(8)] public ulong Owner;
    [FieldOffset(16)] public long Size;
    [FieldOffset(16)] public ulong Id;

    public readonly Span<byte> Bytes => new(Data, (int)Size);

    public readonly Type ElementType => ElementTypes[Detail & ~Writable];

    public readonly bool IsWritableBuffer => Kind == Kind.Buffer && (Detail & Writable) != 0;
}

#pragma warning disable CS0649 // native code fills these in

internal unsafe struct CallOptions
{
    public ulong* TypeArguments; // an owner and an id for each
    public long TypeArgumentCount;
    public byte** Names;
    public long NameCount;
}

internal unsafe struct Request
{
    public Operation Operation;
    public ulong Target;
    public byte* Name;
    public Value* Arguments;
    public long Count;
    public CallOptions* Options;
    public Value Result;

    public readonly string NameText => Marshal.PtrToStringUTF8((nint)Name)!;
}

internal unsafe struct Services
{
    public ulong Owner;
    public nint Holdings;
    public delegate* unmanaged<nint, nint, void> Hold;
    public delegate* unmanaged<nint, nint, void> Drop;
    public delegate* unmanaged[SuppressGCTransition]<nint, int> ArityOf;
    public delegate* unmanaged<Value*, void> FreeValue;
    public delegate* unmanaged<nint, nint> MessageOf;
    public delegate* unmanaged<nint, Value*> ExceptionOf;
    public delegate* unmanaged<nint, nint> RetainError;
    public delegate* unmanaged<nint, void> ReleaseError;
    public delegate* unmanaged<byte*, Value*, void> ListTypes;
    public delegate* unmanaged<ulong, nint, Value*, Value*, nint> Invoke;
    public delegate* unmanaged<Code, Value*, nint> MakeError;
}
