using System.Reflection;
using System.Runtime.InteropServices;

namespace Cilbridge.Hosting;

// The requests that use a member: call, construct, get, set, index and subscribe.
internal static unsafe class Members
{
    public static void Access(Handle handle, Request* request)
    {
        if (request->Operation is Operation.GetItem or Operation.SetItem && AccessBuiltInItem(handle, request)) return;
        bool isType = handle.IsType;
        bool constructs = isType && MemoryMarshal.CreateReadOnlySpanFromNullTerminated(request->Name).SequenceEqual(".ctor"u8);
        if (constructs)
        {
            Results.WriteHandle(Construct(handle.View, request), &request->Result);
            return;
        }
        object member = handle.View.Find(request, isType);
        object? target = isType ? null : handle.Target;
        Results.Write(member is Overloads overloads ? overloads.Invoke(target, request) : AccessData(member, target, request), &request->Result);
    }

    private static object? AccessData(object member, object? target, Request* request)
    {
        if (member is not FieldInfo field) return member;
        if (request->Operation == Operation.Get) return field.GetValue(target);
        field.SetValue(target, Conversions.Convert(request->Arguments, field.FieldType));
        return null;
    }

    // Numbers, enums, delegates and arrays have no constructors worth calling: their one argument is converted.
    private static object Construct(TypeView view, Request* request)
    {
        Type type = view.Type;
        if (type.ContainsGenericParameters) throw new Refusal(Code.Usage, $"{Descriptions.NameOf(type)} needs its type arguments");
        if (type.IsByRefLike || Nullable.GetUnderlyingType(type) != null) throw new Refusal(Code.Usage, $"{Descriptions.NameOf(type)} cannot have a handle");
        if (type.IsArray && request->Count == type.GetArrayRank() && request->Arguments->Kind == Kind.Int)
        {
            return Array.CreateInstanceFromArrayType(type, IndicesOf(request->Arguments, request->Count));
        }
        if (type.IsValueType && request->Count == 0) return Activator.CreateInstance(type)!;
        if (type.IsPrimitive || type.IsEnum || type.IsArray || type.BaseType == typeof(MulticastDelegate))
        {
            object? converted = request->Count == 1 ? Conversions.Convert(request->Arguments, type) : null;
            return converted ?? throw new Refusal(Code.Arguments, $"{Descriptions.NameOf(type)} is made from one argument, which is not null");
        }
        return ((Overloads)view.Find(request, staticOnly: true)).Invoke(null, request)!;
    }

    // An array's elements, and a generic type's instantiations. False for any other target.
    private static bool AccessBuiltInItem(Handle handle, Request* request)
    {
        bool gets = request->Operation == Operation.GetItem;
        if (handle.IsType)
        {
            if (!gets) throw new Refusal(Code.Usage, "a type has no items to set");
            var arguments = new Type[request->Count];
            for (int i = 0; i < arguments.Length; i++) arguments[i] = TypeOf(request->Arguments + i);
            Results.WriteHandle(TypeView.Of(Generics.Instantiate(handle.View.Type, arguments)), &request->Result);
            return true;
        }
        if (handle.Target is not Array array) return false;
        int[] indices = IndicesOf(request->Arguments, gets ? request->Count : request->Count - 1);
        if (gets) Results.Write(array.GetValue(indices), &request->Result);
        else array.SetValue(Conversions.Convert(request->Arguments + indices.Length, array.GetType().GetElementType()!), indices);
        return true;
    }

    private static Type TypeOf(Value* value) =>
        (Type?)Conversions.Convert(value, typeof(Type)) ?? throw new Refusal(Code.Arguments, "a type argument is null");

    private static int[] IndicesOf(Value* values, long count)
    {
        int[] indices = new int[count];
        for (int i = 0; i < count; i++) indices[i] = (int)Conversions.Convert(values + i, typeof(int))!;
        return indices;
    }
}
