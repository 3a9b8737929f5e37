using System.Collections;
using System.Globalization;
using System.Runtime.InteropServices;
using System.Text;

namespace Cilbridge.Hosting;

// A list, tuple or map on its way to the host.
internal sealed record Items(Kind Kind, object?[] Values);

// Managed values as the host receives them. A result is valid, and so can be freed, at every step of its making.
internal static unsafe class Results
{
    public static void Write(object? value, Value* result)
    {
        switch (value)
        {
            case null: break;
            case int number: WriteInteger(number, result); break;
            case string text: WriteText(text, result); break;
            case double number: *result = new Value { Kind = Kind.Float, Real = number }; break;
            case bool truth: *result = new Value { Kind = Kind.Bool, Boolean = truth ? (byte)1 : (byte)0 }; break;
            case long number: WriteInteger(number, result); break;
            case float number: Write((double)number, result); break;
            case uint or short or ushort or byte or sbyte: WriteInteger(Convert.ToInt64(value, null), result); break;
            case nint number: WriteInteger(number, result); break;
            case nuint number: Write((ulong)number, result); break;
            case ulong number: *result = new Value { Kind = (long)number < 0 ? Kind.UInt : Kind.Int, Integer = (long)number }; break;
            case decimal number: WriteText(number.ToString(CultureInfo.InvariantCulture), result, Kind.Decimal); break;
            case char character: WriteText(character.ToString(), result); break;
            case Items items: WriteItems(items, result); break;
            case Array when value.GetType() == typeof(byte[]): WriteBytes((byte[])value, result); break;
            default: WriteHandle(value, result); break;
        }
    }

    public static void WriteHandle(object value, Value* result) => Write(Handles.Add(value), result);

    public static void WritePin(object value, Value* buffer, Value* result)
    {
        int element = Array.IndexOf(Value.ElementTypes, value.GetType().GetElementType());
        if (element < 0) throw new Refusal(Code.Usage, $"{Descriptions.NameOf(value.GetType())} is not an array of numbers");
        var pin = GCHandle.Alloc(value, GCHandleType.Pinned);
        long size = ((Array)value).LongLength * Marshal.SizeOf(Value.ElementTypes[element]);
        *buffer = new Value { Kind = Kind.Buffer, Detail = (uint)element | Value.Writable, Data = (byte*)pin.AddrOfPinnedObject(), Size = size };
        Write(Handles.Add(value, pin), result);
    }

    public static object Unpack(object value) => value switch
    {
        Enum => Convert.ChangeType(value, Enum.GetUnderlyingType(value.GetType()), null),
        TypeView view => view.Type,
        _ when value is string or decimal or byte[] || value.GetType().IsPrimitive => value,
        IDictionary map => new Items(Kind.Map, [.. KeysAndValuesOf(map)]),
        IEnumerable items => new Items(Kind.List, [.. items]),
        _ => throw new Refusal(Code.Usage, $"{Descriptions.NameOf(value.GetType())} is neither a collection nor a number"),
    };

    private static IEnumerable<object?> KeysAndValuesOf(IDictionary map)
    {
        foreach (DictionaryEntry entry in map)
        {
            yield return entry.Key;
            yield return entry.Value;
        }
    }

    private static void Write(Handle handle, Value* result) => *result = new Value
    {
        Kind = Kind.Object,
        Detail = handle.IsType ? 0 : handle.View.Number,
        Owner = Gateway.Native.Owner,
        Id = handle.Id,
    };

    private static void WriteInteger(long number, Value* result) => *result = new Value { Kind = Kind.Int, Integer = number };

    private static void WriteText(string text, Value* result, Kind kind = Kind.String)
    {
        Allocate(kind, Encoding.UTF8.GetByteCount(text), result);
        Encoding.UTF8.GetBytes(text, result->Bytes);
    }

    private static void WriteBytes(byte[] bytes, Value* result)
    {
        Allocate(Kind.Buffer, bytes.Length, result);
        bytes.CopyTo(result->Bytes);
    }

    private static void Allocate(Kind kind, int size, Value* result)
    {
        *result = new Value { Kind = kind, Data = (byte*)NativeMemory.Alloc((nuint)size + 1), Size = size };
        result->Data[size] = 0;
    }

    private static void WriteItems(Items items, Value* result)
    {
        int count = items.Values.Length;
        *result = new Value { Kind = items.Kind, Items = (Value*)NativeMemory.AllocZeroed((nuint)count, (nuint)sizeof(Value)), Size = count };
        for (int i = 0; i < count; i++) Write(items.Values[i], result->Items + i);
    }
}
