using System.Reflection;

namespace Cilbridge.Hosting;

// Types and members in words, for cilbridge_describe and for messages.
internal static class Descriptions
{
    public static Items Of(TypeView view)
    {
        Type type = view.Type;
        IEnumerable<Items> members = view.Members(null, staticOnly: false).Select(Describe).OfType<Items>();
        return new Items(Kind.Map,
        [
            "name", NameOf(type),
            "number", view.Number,
            "form", FormOf(type),
            "base", type.BaseType is Type parent ? TypeView.Of(parent) : null,
            "members", new Items(Kind.List, [.. members]),
        ]);
    }

    public static string NameOf(Type type) => Spell(type, withNamespace: true);

    public static string SignatureOf(MethodBase method)
    {
        string parameters = ListOf(method.GetParameters());
        if (method is not MethodInfo { ReturnType: var result }) return $"{Spell(method.DeclaringType!)}({parameters})";
        string generics = method.IsGenericMethod ? Spell(method.GetGenericArguments()) : "";
        return $"{method.Name}{generics}({parameters}){(result == typeof(void) ? "" : $" -> {Spell(result)}")}";
    }

    private static string FormOf(Type type) =>
        type.IsEnum ? "enum"
        : type.IsArray ? "array"
        : type.IsInterface ? "interface"
        : type.IsValueType ? "struct"
        : type.BaseType == typeof(MulticastDelegate) ? "delegate"
        : "class";

    // Null for what only the compiler uses.
    private static Items? Describe(MemberInfo member) => member switch
    {
        ConstructorInfo { IsStatic: false } constructor => Member(member, "constructor", true, SignatureOf(constructor)),
        MethodInfo method when !method.IsSpecialName || method.Name.StartsWith("op_", StringComparison.Ordinal) =>
            Member(member, "method", method.IsStatic, SignatureOf(method)),
        PropertyInfo property when property.GetIndexParameters() is { Length: > 0 } indices =>
            Member(member, "indexer", false, $"{member.Name}[{ListOf(indices)}]: {Spell(property.PropertyType)}"),
        PropertyInfo property => Member(member, "property", property.GetAccessors()[0].IsStatic, $"{member.Name}: {Spell(property.PropertyType)}"),
        FieldInfo { IsSpecialName: false } field => Member(member, "field", field.IsStatic, $"{member.Name}: {Spell(field.FieldType)}"),
        EventInfo source => Member(member, "event", source.AddMethod!.IsStatic, $"{member.Name}: {Spell(source.EventHandlerType!)}"),
        Type nested => Member(member, "type", true, Spell(nested)),
        _ => null,
    };

    private static Items Member(MemberInfo member, string kind, bool isStatic, string signature) =>
        new(Kind.Map, ["name", member.Name, "kind", kind, "static", isStatic, "signature", signature]);

    private static string ListOf(ParameterInfo[] parameters) => string.Join(", ", Array.ConvertAll(parameters, parameter =>
    {
        string passing = Candidate.IsOut(parameter) ? "out " : parameter.ParameterType.IsByRef && !parameter.IsIn ? "ref " : "";
        return $"{passing}{Spell(parameter.ParameterType)} {parameter.Name}{(parameter.IsOptional ? " = ..." : "")}";
    }));

    private static string Spell(Type[] arguments) => $"<{string.Join(", ", Array.ConvertAll(arguments, each => Spell(each)))}>";

    private static string Spell(Type type, bool withNamespace = false)
    {
        if (type.GetElementType() is Type element)
        {
            return Spell(element, withNamespace) + (type.IsArray ? $"[{new string(',', type.GetArrayRank() - 1)}]" : type.IsPointer ? "*" : "");
        }
        if (type.IsGenericParameter || type.IsFunctionPointer) return type.ToString();
        string name = type.Name.Split('`')[0];
        for (Type? outer = type.DeclaringType; outer != null; outer = outer.DeclaringType) name = $"{outer.Name.Split('`')[0]}.{name}";
        if (withNamespace && type.Namespace != null) name = $"{type.Namespace}.{name}";
        return type.IsGenericType ? name + Spell(type.GetGenericArguments()) : name;
    }
}
