using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Cilbridge.Hosting;

// What a host function's error is while it passes through managed code.
internal sealed unsafe class HostException : Exception
{
    public HostException(nint error) : base(Marshal.PtrToStringUTF8(Gateway.Native.MessageOf(error)))
    {
        Gateway.Native.Hold(Gateway.Native.Holdings, error);
        Error = error;
    }

    ~HostException()
    {
        if (Error != 0) Gateway.Native.Drop(Gateway.Native.Holdings, Error);
    }

    public nint Error { get; }
}

// The target of a delegate that calls a cilbridge_function.
internal sealed unsafe class HostFunction
{
    private const int MostFuncParameters = 16;

    private static readonly ConditionalWeakTable<Type, DynamicMethod> Adapters = [];

    private readonly nint function;
    private readonly Type resultType;

    private HostFunction(nint function, Type resultType)
    {
        Gateway.Native.Hold(Gateway.Native.Holdings, function);
        this.function = function;
        this.resultType = resultType;
    }

    ~HostFunction() => Gateway.Native.Drop(Gateway.Native.Holdings, function);

    // A delegate that takes any result is preferred, since nothing is known of the function's.
    public static Conversion? Find(nint function, Type type)
    {
        if (type.BaseType != typeof(MulticastDelegate)) return null;
        MethodInfo invoke = type.GetMethod("Invoke")!;
        ParameterInfo[] parameters = invoke.GetParameters();
        int arity = Gateway.Native.ArityOf(function);
        if ((arity >= 0 && arity != parameters.Length) || !CanAdapt(invoke.ReturnType)) return null;
        if (!Array.TrueForAll(parameters, parameter => CanAdapt(parameter.ParameterType))) return null;
        int cost = invoke.ReturnType == typeof(object) ? 0 : invoke.ReturnType == typeof(void) ? 1 : 2;
        return new(cost, v => Adapters.GetValue(type, MakeAdapter).CreateDelegate(type, new HostFunction(v->Function, invoke.ReturnType)));
    }

    public static Type? NaturalTypeOf(nint function)
    {
        int arity = Gateway.Native.ArityOf(function);
        if (arity is < 0 or > MostFuncParameters) return null;
        return Type.GetType($"System.Func`{arity + 1}")!.MakeGenericType([.. Enumerable.Repeat(typeof(object), arity + 1)]);
    }

    public object? Call(object?[] arguments)
    {
        Value list = default, result = default;
        try
        {
            Results.Write(new Items(Kind.List, arguments), &list);
            nint error = Gateway.Native.Invoke(Gateway.Native.Owner, function, &list, &result);
            if (error != 0) Throw(error);
            if (resultType == typeof(void)) return null;
            Conversion conversion = Conversions.Find(&result, resultType) ?? throw new InvalidCastException(
                $"A host function returned {Conversions.Describe(&result)}, which does not convert to {Descriptions.NameOf(resultType)}.");
            object? converted = conversion.Convert(&result);
            return converted is Spans.HostMemory ? Conversions.Convert(&result, result.ElementType.MakeArrayType()) : converted;
        }
        finally
        {
            Gateway.Native.FreeValue(&list);
            if (result.Kind > Kind.Float) Gateway.Native.FreeValue(&result);
            GC.KeepAlive(this);
        }
    }

    private static bool CanAdapt(Type type) => !type.IsByRef && Invokers.CanBox(type);

    private static void Throw(nint error)
    {
        Value* carried = Gateway.Native.ExceptionOf(error);
        bool isOurs = carried->Kind == Kind.Object && carried->Owner == Gateway.Native.Owner;
        Exception exception = (isOurs ? Handles.TryFind(carried->Id)?.Target as Exception : null) ?? new HostException(error);
        Gateway.Native.ReleaseError(error);
        ExceptionDispatchInfo.Throw(exception);
    }

    private static DynamicMethod MakeAdapter(Type delegateType)
    {
        MethodInfo invoke = delegateType.GetMethod("Invoke")!;
        Type[] parameters = Array.ConvertAll(invoke.GetParameters(), parameter => parameter.ParameterType);
        var adapter = new DynamicMethod(Invokers.MethodName, invoke.ReturnType, [typeof(HostFunction), .. parameters], typeof(HostFunction).Module, skipVisibility: true);
        ILGenerator il = adapter.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Ldc_I4, parameters.Length);
        il.Emit(OpCodes.Newarr, typeof(object));
        for (short i = 0; i < parameters.Length; i++)
        {
            il.Emit(OpCodes.Dup);
            il.Emit(OpCodes.Ldc_I4, (int)i);
            il.Emit(OpCodes.Ldarg, (short)(i + 1));
            Invokers.EmitBox(il, parameters[i]);
            il.Emit(OpCodes.Stelem_Ref);
        }
        il.Emit(OpCodes.Call, typeof(HostFunction).GetMethod(nameof(Call))!);
        Invokers.EmitUnbox(il, invoke.ReturnType);
        il.Emit(OpCodes.Ret);
        return adapter;
    }
}
