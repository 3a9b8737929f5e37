using System.Reflection;
using System.Runtime.CompilerServices;

namespace Cilbridge.Hosting;

// A method that can take a call's arguments, and how each reaches its parameter.
internal sealed unsafe class Candidate
{
    // The conversions decide. Among equals a plain call beats a generic one, that one with defaults, and all a params call.
    private const long GenericCost = 1;
    private const long DefaultCost = 2;
    private const long ExpansionCost = 1 << 16;
    private const long ConversionCost = 1 << 17;

    private readonly int parameterCount;
    private readonly Input[] inputs;
    private readonly (int Position, object? Value)[] defaults;
    private readonly int[] outputs;
    private readonly Type? restType; // of the params array, if the call expands it
    private readonly int restCount;
    private Invoker? invoker;

    private Candidate(MethodBase method, ParameterInfo[] parameters, Input[] inputs, bool expands)
    {
        Method = method;
        parameterCount = parameters.Length;
        this.inputs = inputs;
        defaults = [.. Omitted(parameters, [.. inputs.Select(input => input.Position)], expands).Select(each => (each.Position, DefaultOf(each)))];
        outputs = [.. parameters.Where(each => each.ParameterType.IsByRef && !each.IsIn).Select(each => each.Position)];
        restType = expands ? parameters[^1].ParameterType : null;
        restCount = expands ? inputs.Count(input => input.Position == parameters.Length - 1) : 0;
        Cost = (inputs.Sum(input => input.Conversion.Cost) * ConversionCost) + (expands ? ExpansionCost : 0)
            + ((defaults.Length + outputs.Length) * DefaultCost) + (method.IsGenericMethod ? GenericCost : 0);
    }

    public MethodBase Method { get; }

    public long Cost { get; }

    // Null if the method cannot take them. With `expands`, its params array takes those that are left over.
    public static Candidate? For(MethodBase method, Arguments arguments, bool expands)
    {
        ParameterInfo[] parameters = method.GetParameters();
        if (expands && (parameters is not [.., var last] || !last.IsDefined(typeof(ParamArrayAttribute)))) return null;
        if (PositionsOf(parameters, arguments, expands) is not int[] positions) return null;
        if (Omitted(parameters, positions, expands).Any(parameter => !parameter.IsOptional)) return null;
        if (method is MethodInfo { IsGenericMethodDefinition: true } generic)
        {
            if (Generics.Instantiate(generic, TypesAt(positions, parameters, expands), arguments) is not MethodInfo closed) return null;
            (method, parameters) = (closed, closed.GetParameters());
        }
        else if (arguments.Types.Length > 0)
        {
            return null;
        }
        if (!CanInvoke(method, parameters)) return null;

        Type[] types = TypesAt(positions, parameters, expands);
        var inputs = new Input[arguments.Count];
        for (int i = 0; i < inputs.Length; i++)
        {
            if (Conversions.Find(arguments.Values + i, types[i]) is not Conversion conversion) return null;
            inputs[i] = new Input(positions[i], types[i], conversion, arguments.Values[i].IsWritableBuffer);
        }
        return new Candidate(method, parameters, inputs, expands);
    }

    public static bool IsOut(ParameterInfo parameter) => parameter.ParameterType.IsByRef && parameter.IsOut && !parameter.IsIn;

    public bool IsAsSpecificAs(Candidate other) => inputs.Zip(other.inputs).All(pair => pair.Second.Type.IsAssignableFrom(pair.First.Type));

    public object?[] Convert(Value* values)
    {
        if (parameterCount == 0) return [];
        object?[] arguments = new object?[parameterCount];
        int plain = inputs.Length - restCount;
        for (int i = 0; i < plain; i++) arguments[inputs[i].Position] = inputs[i].Conversion.Convert(values + i);
        foreach ((int position, object? value) in defaults) arguments[position] = value;
        if (restType != null) arguments[^1] = ConvertRest(values, plain);
        return arguments;
    }

    public object? Invoke(object? target, object?[] arguments, Value* values)
    {
        object? result = (invoker ??= Invokers.For(Method))(target, arguments);
        for (int i = 0; i < inputs.Length - restCount; i++)
        {
            if (inputs[i].IsWritable) CopyBack(arguments[inputs[i].Position], values + i);
        }
        return outputs.Length == 0 || Method.IsConstructor ? result : WithOutputs(result, arguments);
    }

    private Items WithOutputs(object? result, object?[] arguments)
    {
        IEnumerable<object?> changed = outputs.Select(position => arguments[position]);
        return new Items(Kind.Tuple, ((MethodInfo)Method).ReturnType == typeof(void) ? [.. changed] : [result, .. changed]);
    }

    private Array ConvertRest(Value* values, int first)
    {
        var rest = Array.CreateInstanceFromArrayType(restType!, restCount);
        for (int i = first; i < inputs.Length; i++) rest.SetValue(inputs[i].Conversion.Convert(values + i), i - first);
        return rest;
    }

    private static void CopyBack(object? argument, Value* buffer)
    {
        if (argument is Array array && array.GetType().GetElementType() == buffer->ElementType && Buffer.ByteLength(array) == buffer->Size)
        {
            Conversions.BytesOf(array).CopyTo(buffer->Bytes);
        }
    }

    // The parameter of each argument. Out parameters take none.
    private static int[]? PositionsOf(ParameterInfo[] parameters, Arguments arguments, bool expands)
    {
        ParameterInfo[] open = Array.FindAll(parameters, parameter => !IsOut(parameter));
        int positional = arguments.Count - arguments.Names.Length;
        if (positional > open.Length && !expands) return null;
        if (expands && arguments.Names.Length > 0 && (positional >= open.Length || arguments.Names.Contains(open[^1].Name))) return null;

        List<int> positions = [.. Enumerable.Range(0, positional).Select(i => open[Math.Min(i, open.Length - 1)].Position)];
        foreach (string name in arguments.Names)
        {
            if (Array.Find(open, parameter => parameter.Name == name) is not ParameterInfo named || positions.Contains(named.Position)) return null;
            positions.Add(named.Position);
        }
        return [.. positions];
    }

    private static IEnumerable<ParameterInfo> Omitted(ParameterInfo[] parameters, int[] positions, bool expands) =>
        parameters.SkipLast(expands ? 1 : 0).Where(parameter => !IsOut(parameter) && !positions.Contains(parameter.Position));

    private static Type[] TypesAt(int[] positions, ParameterInfo[] parameters, bool expands) => Array.ConvertAll(positions, position =>
    {
        Type type = parameters[position].ParameterType;
        return expands && position == parameters.Length - 1 ? type.GetElementType()! : Invokers.Referent(type);
    });

    private static bool CanInvoke(MethodBase method, ParameterInfo[] parameters) =>
        !method.ContainsGenericParameters && !(method.IsStatic && method.IsAbstract) && !method.CallingConvention.HasFlag(CallingConventions.VarArgs)
        && (method is not MethodInfo withResult || Invokers.CanBox(withResult.ReturnType))
        && Array.TrueForAll(parameters, parameter => Invokers.CanBox(parameter.ParameterType));

    private static object? DefaultOf(ParameterInfo parameter)
    {
        Type declared = Invokers.Referent(parameter.ParameterType), type = Nullable.GetUnderlyingType(declared) ?? declared;
        if (parameter.HasDefaultValue && parameter.DefaultValue is object value)
        {
            return type.IsEnum ? Enum.ToObject(type, value) : type == typeof(nint) ? (nint)System.Convert.ToInt64(value, null) : value;
        }
        if (Spans.ElementOf(type) is Type element) return Array.CreateInstance(element, 0);
        if (type.IsPointer || type.IsFunctionPointer) return (nint)0;
        return declared.IsValueType && type == declared ? RuntimeHelpers.GetUninitializedObject(type) : null;
    }

    private readonly record struct Input(int Position, Type Type, Conversion Conversion, bool IsWritable);
}
