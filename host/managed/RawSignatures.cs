using System.Reflection;

namespace Cilbridge.Hosting;

// The signatures of cilbridge_function_pointer, such as "double(int32,pointer)".
internal static class RawSignatures
{
    public static MethodInfo Find(Type type, string name, string signature)
    {
        MethodInfo[] methods = [.. TypeView.Of(type).Members(name, staticOnly: true).OfType<MethodInfo>()];
        string fullName = $"{Descriptions.NameOf(type)}.{name}";
        if (methods.Length == 0) throw new Refusal(Code.NotFound, $"there is no public static method {fullName}");
        string wanted = signature.Replace(" ", "", StringComparison.Ordinal);
        return Array.Find(methods, method => SignatureOf(method) == wanted) ?? throw new Refusal(
            Code.Arguments,
            $"{fullName} is not {signature}, but {string.Join(" or ", methods.Select(each => SignatureOf(each) ?? $"{Descriptions.SignatureOf(each)}, which C cannot call"))}");
    }

    private static string? SignatureOf(MethodInfo method)
    {
        string?[] words = [WordFor(method.ReturnType), .. method.GetParameters().Select(parameter => WordFor(parameter.ParameterType))];
        bool isCallable = !words.Contains(null) && !method.ContainsGenericParameters && !method.IsAbstract;
        return isCallable ? $"{words[0]}({string.Join(',', words[1..])})" : null;
    }

    private static string? WordFor(Type type)
    {
        if (type == typeof(void)) return "void";
        if (type.IsPointer || type.IsUnmanagedFunctionPointer || type == typeof(nint) || type == typeof(nuint)) return "pointer";
        return Type.GetTypeCode(type) switch
        {
            TypeCode.Boolean => "bool",
            TypeCode.SByte => "int8",
            TypeCode.Byte => "uint8",
            TypeCode.Int16 => "int16",
            TypeCode.UInt16 or TypeCode.Char => "uint16",
            TypeCode.Int32 => "int32",
            TypeCode.UInt32 => "uint32",
            TypeCode.Int64 => "int64",
            TypeCode.UInt64 => "uint64",
            TypeCode.Single => "float",
            TypeCode.Double => "double",
            _ => null,
        };
    }
}
