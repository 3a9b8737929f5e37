using System.Reflection;

namespace Cilbridge.Hosting;

internal static unsafe class Generics
{
    // `type` names a family: Func and Task stand for their namesakes of any arity, and Array for the vectors.
    public static Type Instantiate(Type type, Type[] arguments)
    {
        if (type == typeof(Array) && arguments is [var element]) return element.MakeArrayType();
        if (type.IsGenericTypeDefinition && type.GetGenericArguments().Length == arguments.Length) return type.MakeGenericType(arguments);
        string name = $"{type.FullName?.Split('`')[0]}`{arguments.Length}";
        Type? namesake = type.IsConstructedGenericType ? null : type.Assembly.GetType(name) ?? Scope.Shared.TryFind(name);
        return namesake?.MakeGenericType(arguments)
            ?? throw new Refusal(Code.Arguments, $"{Descriptions.NameOf(type)} does not take {arguments.Length} type arguments");
    }

    // With the call's own type arguments, or else those that its values imply. Null if none fit.
    public static MethodInfo? Instantiate(MethodInfo method, Type[] parameters, Arguments arguments)
    {
        Type?[] types = arguments.Types.Length > 0 ? arguments.Types : Infer(method.GetGenericArguments().Length, parameters, arguments);
        if (types.Length != method.GetGenericArguments().Length || types.Contains(null)) return null;
        try
        {
            return method.MakeGenericMethod(types!);
        }
        catch (ArgumentException)
        {
            return null; // they break a constraint
        }
    }

    // A function says nothing of its types, so what only functions and nulls mention is Object.
    private static Type?[] Infer(int count, Type[] parameters, Arguments arguments)
    {
        var found = new Type?[count];
        for (int i = 0; i < parameters.Length; i++)
        {
            Value* value = arguments.Values + i;
            if (value->Kind != Kind.Function && Conversions.NaturalTypeOf(value) is Type actual) Unify(parameters[i], actual, found);
        }
        foreach (Type parameter in parameters) FillWithObject(parameter, found);
        return found;
    }

    private static void Unify(Type parameter, Type actual, Type?[] found)
    {
        if (parameter.IsGenericMethodParameter)
        {
            ref Type? known = ref found[parameter.GenericParameterPosition];
            known = known == null || actual.IsAssignableFrom(known) ? actual : Numbers.WiderOf(known, actual) ?? known;
        }
        else if (parameter.IsGenericType && AncestorLike(parameter, actual) is Type ancestor)
        {
            foreach ((Type open, Type closed) in parameter.GetGenericArguments().Zip(ancestor.GetGenericArguments())) Unify(open, closed, found);
        }
        else if (PartsOf(parameter) is [var only])
        {
            Unify(only, actual.GetElementType() ?? actual, found); // an array for a span or a list, or a value for its Nullable
        }
    }

    private static Type? AncestorLike(Type generic, Type actual)
    {
        bool IsLike(Type type) => type.IsGenericType && type.GetGenericTypeDefinition() == generic.GetGenericTypeDefinition();

        for (Type? level = actual; level != null; level = level.BaseType)
        {
            if (IsLike(level)) return level;
        }
        return Array.Find(actual.GetInterfaces(), IsLike);
    }

    private static void FillWithObject(Type type, Type?[] found)
    {
        if (type.IsGenericMethodParameter) found[type.GenericParameterPosition] ??= typeof(object);
        foreach (Type part in PartsOf(type)) FillWithObject(part, found);
    }

    public static Type[] PartsOf(Type type) => type.HasElementType ? [type.GetElementType()!] : type.GenericTypeArguments;
}
