using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace Cilbridge.Hosting;

// Calls one method or constructor. The arguments of ref and out parameters are replaced by their new values.
internal delegate object? Invoker(object? target, object?[] arguments);

// Reflection's own invocation is slower, and cannot pass a span.
internal static class Invokers
{
    public const string MethodName = "Cilbridge.Hosting.Invoke"; // traces leave out this namespace

    private static readonly ConditionalWeakTable<MethodBase, Invoker> Made = [];

    public static Invoker For(MethodBase method) => Made.GetValue(method, Make);

    public static bool CanBox(Type type) => !Referent(type).IsByRefLike || Spans.ElementOf(type) != null;

    public static Type Referent(Type type) => type.IsByRef ? type.GetElementType()! : type;

    public static void EmitBox(ILGenerator il, Type type)
    {
        if (type == typeof(void)) il.Emit(OpCodes.Ldnull);
        else if (Spans.ElementOf(type) != null) il.Emit(OpCodes.Call, Spans.CopierOf(type));
        else il.Emit(OpCodes.Box, type.IsPointer || type.IsFunctionPointer ? typeof(nint) : type);
    }

    public static void EmitUnbox(ILGenerator il, Type type)
    {
        if (type == typeof(void)) il.Emit(OpCodes.Pop);
        else if (Spans.ElementOf(type) != null) il.Emit(OpCodes.Call, Spans.MakerOf(type));
        else il.Emit(OpCodes.Unbox_Any, type.IsPointer || type.IsFunctionPointer ? typeof(nint) : type);
    }

    private static Invoker Make(MethodBase method)
    {
        var stub = new DynamicMethod(MethodName, typeof(object), [typeof(object), typeof(object[])], typeof(Invokers).Module, skipVisibility: true);
        ILGenerator il = stub.GetILGenerator();
        Type owner = method.DeclaringType!;
        if (method is MethodInfo { IsStatic: false })
        {
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(owner.IsValueType ? OpCodes.Unbox : OpCodes.Castclass, owner);
        }
        LocalBuilder?[] variables = Array.ConvertAll(method.GetParameters(), parameter => EmitArgument(il, parameter));
        EmitCall(il, method, owner);
        for (int i = 0; i < variables.Length; i++)
        {
            if (variables[i] is not LocalBuilder variable) continue;
            il.Emit(OpCodes.Ldarg_1);
            il.Emit(OpCodes.Ldc_I4, i);
            il.Emit(OpCodes.Ldloc, variable);
            EmitBox(il, variable.LocalType);
            il.Emit(OpCodes.Stelem_Ref);
        }
        il.Emit(OpCodes.Ret);
        return stub.CreateDelegate<Invoker>();
    }

    // Returns the variable that a parameter by reference points to.
    private static LocalBuilder? EmitArgument(ILGenerator il, ParameterInfo parameter)
    {
        Type type = Referent(parameter.ParameterType);
        LocalBuilder? variable = parameter.ParameterType.IsByRef ? il.DeclareLocal(type) : null;
        if (!Candidate.IsOut(parameter))
        {
            il.Emit(OpCodes.Ldarg_1);
            il.Emit(OpCodes.Ldc_I4, parameter.Position);
            il.Emit(OpCodes.Ldelem_Ref);
            EmitUnbox(il, type);
            if (variable != null) il.Emit(OpCodes.Stloc, variable);
        }
        if (variable != null) il.Emit(OpCodes.Ldloca, variable);
        return variable;
    }

    private static void EmitCall(ILGenerator il, MethodBase callee, Type owner)
    {
        if (callee is not MethodInfo method)
        {
            il.Emit(OpCodes.Newobj, (ConstructorInfo)callee);
            EmitBox(il, owner);
            return;
        }
        il.Emit(method.IsStatic || owner.IsValueType ? OpCodes.Call : OpCodes.Callvirt, method);
        if (method.ReturnType.IsByRef) il.Emit(OpCodes.Ldobj, Referent(method.ReturnType));
        EmitBox(il, Referent(method.ReturnType));
    }
}
