using System.Collections;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;

namespace Cilbridge.Hosting;

internal unsafe delegate object? Converter(Value* value);

// How a host's value becomes one of a type. Of two overloads, the one whose conversions cost less wins.
internal sealed record Conversion(int Cost, Converter Convert);

internal static unsafe class Conversions
{
    private const int ToEnum = 15;
    private const int ToBase = 16;
    private const int ToObject = 20;
    private const int ByOperator = 30;

    private static readonly UTF8Encoding StrictUtf8 = new(encoderShouldEmitUTF8Identifier: false, throwOnInvalidBytes: true);

    // Null if there is none. The answer holds for every value of the same ShapeOf.
    public static Conversion? Find(Value* value, Type type) => FindStandard(value, type) ?? FindOperator(value, type);

    public static object? Convert(Value* value, Type type) =>
        (Find(value, type) ?? throw new Refusal(Code.Arguments, $"{Describe(value)} does not convert to {Descriptions.NameOf(type)}")).Convert(value);

    // Zero for a value whose conversions depend on its items.
    public static long ShapeOf(Value* value) => value->Kind switch
    {
        Kind.Int or Kind.UInt => Shape(Kind.Int, Numbers.RangeOf(value)),
        Kind.String => Shape(Kind.String, IsCharacter(value) ? 1 : 0),
        Kind.Object => Shape(Kind.Object, Handles.Find(value->Id) is { IsType: false } handle ? handle.View.Number : 0),
        Kind.Buffer => Shape(Kind.Buffer, value->Detail),
        Kind.Function => Shape(Kind.Function, Gateway.Native.ArityOf(value->Function)),
        Kind.List or Kind.Tuple or Kind.Map => 0,
        _ => Shape(value->Kind, 0),
    };

    // What a value is when any type will do. Null for null, and for a function of unknown arity.
    public static Type? NaturalTypeOf(Value* value) => value->Kind switch
    {
        Kind.Bool => typeof(bool),
        Kind.Int or Kind.UInt => Numbers.NaturalTypeOf(value),
        Kind.Float => typeof(double),
        Kind.String => typeof(string),
        Kind.Decimal => typeof(decimal),
        Kind.Buffer => value->ElementType.MakeArrayType(),
        Kind.List or Kind.Tuple => CommonTypeOf(value, 0, 1).MakeArrayType(),
        Kind.Map => typeof(Dictionary<,>).MakeGenericType(CommonTypeOf(value, 0, 2), CommonTypeOf(value, 1, 2)),
        Kind.Object => Handles.Find(value->Id).Argument.GetType(),
        Kind.Function => HostFunction.NaturalTypeOf(value->Function),
        _ => null,
    };

    public static string Describe(Value* value) => value->Kind switch
    {
        Kind.Null => "null",
        Kind.Int => $"the number {value->Integer}",
        Kind.UInt => $"the number {(ulong)value->Integer}",
        Kind.Function => "a function",
        _ => Descriptions.NameOf(NaturalTypeOf(value)!),
    };

    public static string TextOf(Value* value)
    {
        try
        {
            return StrictUtf8.GetString(value->Bytes);
        }
        catch (DecoderFallbackException invalid)
        {
            throw new Refusal(Code.Usage, $"a string is not UTF-8 at byte {invalid.Index}");
        }
    }

    public static Span<byte> BytesOf(Array array) => MemoryMarshal.CreateSpan(ref MemoryMarshal.GetArrayDataReference(array), Buffer.ByteLength(array));

    private static long Shape(Kind kind, long variety) => variety << 8 | (long)kind + 1;

    private static Conversion? FindStandard(Value* value, Type type)
    {
        if (value->Kind == Kind.Null) return !type.IsValueType || Nullable.GetUnderlyingType(type) != null ? FromNull(type) : null;
        if (Nullable.GetUnderlyingType(type) is Type inner) return Dearer(Find(value, inner), 1);
        if (Spans.ElementOf(type) is Type element) return ToSpan(value, type, element);
        return value->Kind switch
        {
            Kind.Bool when type == typeof(bool) => new(0, v => v->Boolean != 0),
            Kind.Int or Kind.UInt when type.IsEnum => Numbers.Find(value, Enum.GetUnderlyingType(type)) is Conversion number
                ? new(ToEnum, v => Enum.ToObject(type, number.Convert(v)!))
                : null,
            Kind.Int or Kind.UInt or Kind.Float or Kind.Decimal => Numbers.Find(value, type),
            Kind.String => FromString(value, type),
            Kind.Buffer when type == value->ElementType.MakeArrayType() => new(1, CopyBuffer),
            Kind.List or Kind.Tuple => FromList(value, type),
            Kind.Map => FromMap(value, type),
            Kind.Object => FromObject(value, type),
            Kind.Function => HostFunction.Find(value->Function, type),
            _ => null,
        } ?? ToBaseOfNaturalType(value, type);
    }

    private static Conversion FromNull(Type type) => type.IsPointer || type.IsFunctionPointer ? new(2, _ => (nint)0) : new(1, _ => null);

    private static Conversion? Dearer(Conversion? conversion, int cost) => conversion == null ? null : conversion with { Cost = conversion.Cost + cost };

    private static Conversion? ToBaseOfNaturalType(Value* value, Type type) =>
        NaturalTypeOf(value) is Type natural && natural != type && type.IsAssignableFrom(natural)
            ? Dearer(FindStandard(value, natural), type == typeof(object) ? ToObject : ToBase)
            : null;

    private static Conversion? FindOperator(Value* value, Type type)
    {
        if (type.IsPrimitive || type.IsByRefLike || type == typeof(decimal)) return null;
        Conversion? best = null;
        foreach (MethodInfo method in type.GetMember("op_Implicit", MemberTypes.Method, BindingFlags.Public | BindingFlags.Static))
        {
            if (method.ReturnType != type || FindStandard(value, method.GetParameters()[0].ParameterType) is not Conversion first) continue;
            if (best == null || first.Cost < best.Cost) best = new(first.Cost, v => Invokers.For(method)(null, [first.Convert(v)]));
        }
        return Dearer(best, ByOperator);
    }

    // One UTF-16 code unit.
    private static bool IsCharacter(Value* text) => text->Size switch
    {
        1 => true,
        2 => text->Data[0] >> 5 == 0b110,
        3 => text->Data[0] >> 4 == 0b1110,
        _ => false,
    };

    private static Conversion? FromString(Value* value, Type type) =>
        type == typeof(string) ? new(0, TextOf)
        : type == typeof(char) && IsCharacter(value) ? new(2, v => TextOf(v)[0])
        : type.IsEnum ? new(ToObject + 1, v => Enum.Parse(type, TextOf(v)))
        : null;

    private static Conversion? FromObject(Value* value, Type type)
    {
        object argument = Handles.Find(value->Id).Argument;
        int cost = type == argument.GetType() ? 0 : type == typeof(object) ? ToObject : 1;
        return type.IsInstanceOfType(argument) ? new(cost, v => Handles.Find(v->Id).Argument) : null;
    }

    private static Conversion? ToSpan(Value* value, Type span, Type element)
    {
        bool isReadOnly = span.GetGenericTypeDefinition() == typeof(ReadOnlySpan<>);
        if (value->Kind == Kind.String) return isReadOnly && element == typeof(char) ? new(3, TextOf) : null;
        if (value->Kind != Kind.Buffer) return Dearer(FindStandard(value, element.MakeArrayType()), 2);
        if (element != value->ElementType || !(isReadOnly || value->IsWritableBuffer)) return null;
        return new(0, v => new Spans.HostMemory((nint)v->Data, (int)v->Size));
    }

    private static Array CopyBuffer(Value* buffer)
    {
        var array = Array.CreateInstance(buffer->ElementType, (int)buffer->Size / Marshal.SizeOf(buffer->ElementType));
        buffer->Bytes.CopyTo(BytesOf(array));
        return array;
    }

    private static Conversion? FromList(Value* list, Type type)
    {
        if ((type.IsSZArray ? type.GetElementType() : type.GenericTypeArguments is [var only] ? only : null) is not Type element) return null;
        if (element.IsByRefLike || element.IsPointer || CostOfItems(list, 0, 1, element) is not int cost) return null;
        if (type.IsAssignableFrom(element.MakeArrayType())) return new(cost + (type.IsSZArray ? 2 : 3), v => ArrayOf(v, 0, 1, element));
        foreach (Type definition in (Type[])[typeof(List<>), typeof(HashSet<>)])
        {
            Type collection = definition.MakeGenericType(element);
            if (type.IsAssignableFrom(collection)) return new(cost + 5, v => Activator.CreateInstance(collection, [ArrayOf(v, 0, 1, element)]));
        }
        return null;
    }

    private static Conversion? FromMap(Value* map, Type type)
    {
        if (type.GenericTypeArguments is not [{ IsByRefLike: false } key, { IsByRefLike: false } item]) return null;
        Type dictionary = typeof(Dictionary<,>).MakeGenericType(key, item);
        if (!type.IsAssignableFrom(dictionary) || CostOfItems(map, 0, 2, key) + CostOfItems(map, 1, 2, item) is not int cost) return null;
        return new(cost + 2, v =>
        {
            var made = (IDictionary)Activator.CreateInstance(dictionary)!;
            Array keys = ArrayOf(v, 0, 2, key), items = ArrayOf(v, 1, 2, item);
            for (int i = 0; i < keys.Length; i++) made[keys.GetValue(i)!] = items.GetValue(i);
            return made;
        });
    }

    // These three look at every `step`th item from `first` on.
    private static int? CostOfItems(Value* list, int first, int step, Type type)
    {
        var conversions = new RunOfItems(type);
        int dearest = 0;
        for (long i = first; i < list->Size; i += step)
        {
            if (conversions.For(list->Items + i) is not Conversion conversion) return null;
            dearest = Math.Max(dearest, conversion.Cost);
        }
        return dearest;
    }

    private static Array ArrayOf(Value* list, int first, int step, Type type)
    {
        var conversions = new RunOfItems(type);
        var array = Array.CreateInstance(type, (int)list->Size / step);
        for (int i = 0; i < array.Length; i++)
        {
            Value* item = list->Items + first + ((long)i * step);
            array.SetValue(conversions.For(item)!.Convert(item), i);
        }
        return array;
    }

    private static Type CommonTypeOf(Value* list, int first, int step)
    {
        Type? common = null;
        for (long i = first; i < list->Size && common != typeof(object); i += step)
        {
            Type own = NaturalTypeOf(list->Items + i) ?? typeof(object);
            common = common == null || common == own ? own : Numbers.WiderOf(common, own) ?? typeof(object);
        }
        return common ?? typeof(object);
    }

    // Neighbours in a list mostly have one shape, and then share a conversion.
    private sealed class RunOfItems(Type type)
    {
        private long shape;
        private Conversion? conversion;

        public Conversion? For(Value* item)
        {
            long own = ShapeOf(item);
            if (own == 0 || own != shape) (shape, conversion) = (own, Find(item, type));
            return conversion;
        }
    }
}
