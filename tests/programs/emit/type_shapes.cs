// Each kind of thing that a TypeBuilder can define, run and then read back by reflection.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.Emit.OpCodes;
using FA = System.Reflection.FieldAttributes;
using MA = System.Reflection.MethodAttributes;
using TA = System.Reflection.TypeAttributes;

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
public class NoteAttribute(string text) : Attribute
{
    public Type Kind { get; set; }
    public override string ToString() => $"{text}:{Kind?.Name}";
}

public class Outer<T>
{
    public class Inner<U>
    {
        public static volatile int Calls;
        public static string Pair(in T t, U[,] grid, List<Outer<U>> unused) => $"{t}/{grid[0, 1]}";
    }
}

static class Program
{
    const MA Static = MA.Public | MA.Static;
    const BindingFlags Declared = (BindingFlags)62;
    static readonly AssemblyBuilder assembly =
        AssemblyBuilder.DefineDynamicAssembly(new("Shapes, Version=1.2.3.4"), AssemblyBuilderAccess.Run);
    static readonly ModuleBuilder module = assembly.DefineDynamicModule("Shapes");

    static void Emit(ILGenerator il, params object[] code)
    {
        for (int i = 0; i < code.Length; i++)
        {
            var op = (OpCode)code[i];
            if (op.OperandType == OperandType.InlineNone) { il.Emit(op); continue; }
            switch (code[++i])
            {
                case int x: il.Emit(op, x); break;
                case short x: il.Emit(op, x); break;
                case string x: il.Emit(op, x); break;
                case Type x: il.Emit(op, x); break;
                case FieldInfo x: il.Emit(op, x); break;
                case MethodInfo x: il.Emit(op, x); break;
                case ConstructorInfo x: il.Emit(op, x); break;
            }
        }
    }

    static MethodBuilder Body(this MethodBuilder method, params object[] code)
    {
        Emit(method.GetILGenerator(), [.. code, Ret]);
        return method;
    }

    static object Run(Type type, string name, params object[] arguments) => type.GetMethod(name).Invoke(null, arguments);

    static CustomAttributeBuilder Attribute<T>(object[] arguments, params (string Name, object Value)[] fields) =>
        new(typeof(T).GetConstructor([.. arguments.Select(a => a.GetType())]), arguments,
            fields.Select(f => typeof(T).GetField(f.Name)).ToArray(), fields.Select(f => f.Value).ToArray());

    static CustomAttributeBuilder Note(string text) =>
        new(typeof(NoteAttribute).GetConstructors()[0], [text], [typeof(NoteAttribute).GetProperty("Kind")], [typeof(Outer<int>)]);

    static void Show(Type type)
    {
        Console.WriteLine($"{type} : {type.BaseType} [{type.Attributes}] {string.Join(" ", type.GetCustomAttributesData())}");
        foreach (MemberInfo member in type.GetMembers(Declared).OrderBy(m => m.Name, StringComparer.Ordinal))
        {
            object flags = member switch
            {
                MethodBase m => $"{m.Attributes}; {m.MethodImplementationFlags}", FieldInfo f => f.Attributes,
                PropertyInfo p => p.Attributes, _ => "",
            };
            Console.WriteLine($"  {member} [{flags}] {string.Join(" ", member.GetCustomAttributesData())}");
            foreach (ParameterInfo p in (member as MethodBase)?.GetParameters().Where(p => p.Name != null) ?? [])
                Console.WriteLine($"    {p} [{p.Attributes}] = {p.RawDefaultValue} {string.Join(" ", p.GetCustomAttributesData())}");
        }
    }

    static void EnumsAndConstants()
    {
        EnumBuilder builder = module.DefineEnum("Shapes.Colour", TA.Public, typeof(short));
        builder.DefineLiteral("Red", (short)1);
        builder.DefineLiteral("Blue", (short)-32768);
        builder.SetCustomAttribute(Attribute<FlagsAttribute>([]));
        Type colour = builder.CreateType();
        Show(colour);
        Console.WriteLine(Enum.ToObject(colour, -32767));

        TypeBuilder type = module.DefineType("Constants", TA.Public);
        object[] values = [true, 'é', (sbyte)-1, 1UL << 63, 1.5f, -2.25, "", "naïve", null, Enum.Parse(colour, "Red")];
        foreach (var (i, value) in values.Index())
            type.DefineField($"C{i}", value?.GetType() ?? typeof(object), FA.Public | FA.Static | FA.Literal).SetConstant(value);
        Console.WriteLine(string.Join("|", type.CreateType().GetFields().Select(f => f.GetValue(null) ?? "null")));
    }

    static void PropertiesEventsAndAttributes()
    {
        TypeBuilder type = module.DefineType("Shapes.Odd,Name+[]", TA.Public);
        FieldBuilder field = type.DefineField("size", typeof(int), FA.Private), log = type.DefineField("Log", typeof(string), FA.Public | FA.Static);
        PropertyBuilder size = type.DefineProperty("Size", PropertyAttributes.None, typeof(int), null);
        size.SetConstant(3);
        size.SetGetMethod(type.DefineMethod("get_Size", MA.Public, typeof(int), []).Body(Ldarg_0, Ldfld, field));
        size.SetSetMethod(type.DefineMethod("set_Size", MA.Public, null, [typeof(int)]).Body(Ldarg_0, Ldarg_1, Stfld, field));
        size.SetCustomAttribute(Note("property"));
        EventBuilder changed = type.DefineEvent("Changed", EventAttributes.None, typeof(Action<int>));
        changed.SetAddOnMethod(type.DefineMethod("add_Changed", MA.Public, null, [typeof(Action<int>)])
            .Body(Ldarg_1, Ldarg_0, Ldfld, field, Callvirt, typeof(Action<int>).GetMethod("Invoke")));
        changed.SetCustomAttribute(Note("event"));
        Emit(type.DefineTypeInitializer().GetILGenerator(), Ldstr, "a\0b", Stsfld, log, Ret);
        MethodBuilder method = type.DefineMethod("Optional", Static, null, [typeof(string), typeof(int).MakeByRefType()]).Body();
        ParameterBuilder second = method.DefineParameter(2, ParameterAttributes.None, "second");
        second.SetCustomAttribute(Attribute<OutAttribute>([]));
        second.SetCustomAttribute(Note("parameter"));
        method.DefineParameter(1, ParameterAttributes.Optional, "first").SetConstant("default");
        method.SetCustomAttribute(Attribute<MethodImplAttribute>([MethodImplOptions.NoInlining]));
        method.SetCustomAttribute(Attribute<SpecialNameAttribute>([]));
        type.SetCustomAttribute(Attribute<SerializableAttribute>([]));
        field.SetCustomAttribute(Attribute<NonSerializedAttribute>([]));
        assembly.SetCustomAttribute(Note("assembly"));
        module.SetCustomAttribute(Note("module"));
        Type made = type.CreateType();
        type.SetCustomAttribute(Note("after creation"));
        Show(made);
        object instance = Activator.CreateInstance(made);
        made.GetProperty("Size").SetValue(instance, 12);
        made.GetEvent("Changed").AddEventHandler(instance, (Action<int>)Console.WriteLine);
        Console.WriteLine($"{assembly.GetCustomAttribute<NoteAttribute>()} {module.GetCustomAttribute<NoteAttribute>()}");

        TypeBuilder user = module.DefineType("UsesOddName", TA.Public);
        user.DefineMethod("Length", Static, typeof(int), []).Body(Ldsfld, made.GetField("Log"), Callvirt, typeof(string).GetMethod("get_Length"));
        Console.WriteLine(Run(user.CreateType(), "Length"));
    }

    static void Generics()
    {
        TypeBuilder type = module.DefineType("Box`1", TA.Public);
        GenericTypeParameterBuilder t = type.DefineGenericParameters("T")[0];
        t.SetInterfaceConstraints(typeof(IComparable<>).MakeGenericType(t));
        t.SetGenericParameterAttributes(GenericParameterAttributes.DefaultConstructorConstraint);
        t.SetCustomAttribute(Note("T"));
        type.SetParent(typeof(List<>).MakeGenericType(t));
        MethodBuilder pair = type.DefineMethod("Pair", Static);
        Type u = pair.DefineGenericParameters("U")[0];
        pair.SetSignature(typeof(string), null, null, [t, u.MakeArrayType(2)], null, null);
        Type inner = typeof(Outer<>.Inner<>);
        pair.Body(Ldarga, (short)0, Ldarg_1, Ldnull, Call, TypeBuilder.GetMethod(inner.MakeGenericType(t, u), inner.GetMethod("Pair")));
        Type grid = typeof(string[,]), closed = type.MakeGenericType(typeof(int));
        TypeBuilder user = module.DefineType("UsesBox", TA.Public);
        user.DefineMethod("Run", Static, typeof(string), []).Body(
            Ldc_I4, 5, Ldc_I4_1, Ldc_I4_2, Newobj, grid.GetConstructor([typeof(int), typeof(int)]),
            Dup, Ldc_I4_0, Ldc_I4_1, Ldstr, "cell",
            Call, module.GetArrayMethod(grid, "Set", CallingConventions.HasThis, null, [typeof(int), typeof(int), typeof(string)]),
            Ldc_I4_1, Stsfld, typeof(Outer<int>.Inner<int>).GetField("Calls"),
            Call, TypeBuilder.GetMethod(closed, pair).MakeGenericMethod(typeof(string)));
        Emit(type.DefineConstructor(MA.Public, CallingConventions.Standard, []).GetILGenerator(), Ldarg_0,
            Call, TypeBuilder.GetConstructor(type.BaseType, typeof(List<>).GetConstructor([])), Ret);
        Type made = type.CreateType(), parameter = made.GetGenericArguments()[0];
        Show(made);
        Console.WriteLine($"{Run(user.CreateType(), "Run")} {Outer<int>.Inner<int>.Calls} {parameter.GetGenericParameterConstraints()[0]} " +
            $"{parameter.GetCustomAttribute<NoteAttribute>()} {Activator.CreateInstance(made.MakeGenericType(typeof(int))) is List<int>}");
        try { made.MakeGenericType(typeof(object)); }
        catch (ArgumentException) { Console.WriteLine("constraint"); }
    }

    static void LayoutAndNativeCalls()
    {
        TypeBuilder union = module.DefineType("Union", TA.Public | TA.Sealed, typeof(ValueType));
        union.SetCustomAttribute(Attribute<StructLayoutAttribute>([LayoutKind.Explicit], ("Size", 24)));
        union.DefineField("Whole", typeof(int), FA.Public).SetOffset(0);
        union.DefineField("High", typeof(short), FA.Public).SetCustomAttribute(Attribute<FieldOffsetAttribute>([2]));
        Type made = union.CreateType();
        object value = Activator.CreateInstance(made);
        made.GetField("Whole").SetValue(value, 0x12345678);
        Console.WriteLine($"{made.GetField("High").GetValue(value):x} {RuntimeHelpers.SizeOf(made.TypeHandle)}");

        TypeBuilder packed = module.DefineType("Packed", TA.Public | TA.Sealed | TA.SequentialLayout, typeof(ValueType), PackingSize.Size1);
        packed.DefineField("A", typeof(byte), FA.Public);
        packed.DefineField("B", typeof(long), FA.Public);
        Console.WriteLine(RuntimeHelpers.SizeOf(packed.CreateType().TypeHandle));

        TypeBuilder native = module.DefineType("Native", TA.Public);
        native.DefinePInvokeMethod("abs", "libc", Static, CallingConventions.Standard, typeof(int), [typeof(int)], CallingConvention.Cdecl, CharSet.Ansi)
            .SetImplementationFlags(MethodImplAttributes.PreserveSig);
        MethodBuilder length = native.DefineMethod("Length", Static, typeof(nint), [typeof(string)]);
        length.SetCustomAttribute(Attribute<DllImportAttribute>(["libc"], ("EntryPoint", "strlen"), ("SetLastError", true)));
        length.DefineParameter(1, ParameterAttributes.None, "text").SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.LPUTF8Str]));
        made = native.CreateType();
        Show(made);
        Console.WriteLine($"{Run(made, "abs", -4)} {Run(made, "Length", "héllo")}");
    }

    static void HandlersAndDelegates()
    {
        TypeBuilder function = module.DefineType("Function", TA.Public | TA.Sealed, typeof(MulticastDelegate));
        function.DefineConstructor(MA.Public, CallingConventions.Standard, [typeof(object), typeof(nint)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        function.DefineMethod("Invoke", MA.Public | MA.Virtual | MA.NewSlot, typeof(int), [typeof(int)]).SetImplementationFlags(MethodImplAttributes.Runtime);

        TypeBuilder type = module.DefineType("Handlers", TA.Public);
        MethodInfo print = typeof(Console).GetMethod("WriteLine", [typeof(string)]);
        ILGenerator il = type.DefineMethod("Divide", Static, typeof(int), [typeof(int)]).GetILGenerator();
        il.DeclareLocal(typeof(int));
        il.BeginExceptionBlock();
        il.BeginExceptionBlock();
        Emit(il, Ldc_I4, 84, Ldarg_0, Div, Stloc_0);
        il.BeginFaultBlock();
        Emit(il, Ldstr, "fault", Call, print);
        il.EndExceptionBlock();
        il.BeginExceptFilterBlock();
        Emit(il, Pop, Ldstr, "filter", Call, print, Ldc_I4_0);
        il.BeginCatchBlock(null);
        Emit(il, Pop);
        il.BeginCatchBlock(typeof(ArithmeticException));
        Emit(il, Pop, Ldstr, "catch", Call, print);
        il.BeginFinallyBlock();
        Emit(il, Ldstr, "finally", Call, print);
        il.EndExceptionBlock();
        Emit(il, Ldloc_0, Ldftn, typeof(Math).GetMethod("Abs", [typeof(int)]));
        il.EmitCalli(Calli, CallingConventions.Standard, typeof(int), [typeof(int)], null);
        Emit(il, Ret);
        MethodInfo divide = type.CreateType().GetMethod("Divide");
        Delegate bound = divide.CreateDelegate(function.CreateType());
        Console.WriteLine($"{bound.DynamicInvoke(-2)} {bound.DynamicInvoke(0)}");
        Console.WriteLine(string.Join(" ", divide.GetMethodBody().ExceptionHandlingClauses.Select(c => $"{c.Flags}@{c.HandlerOffset}")));
    }

    static void GlobalsAndData()
    {
        var early = new DynamicMethod("Early", typeof(int), [], typeof(Program).Module);
        Emit(early.GetILGenerator(), Ldc_I4_7, Ret);
        Module runtimeModule = assembly.ManifestModule;
        Console.WriteLine($"{early.Invoke(null, null)} {runtimeModule.GetMethods().Length}");
        FieldBuilder data = module.DefineInitializedData("Data", [1, 2, 3, 4, 5], FA.Public), zeros = module.DefineUninitializedData("Zeros", 16, FA.Public);
        MethodBuilder bytes = module.DefineGlobalMethod("Bytes", Static, typeof(byte[]), []).Body(
            Ldc_I4_5, Newarr, typeof(byte), Dup, Ldtoken, data, Call, typeof(RuntimeHelpers).GetMethod("InitializeArray"));
        module.DefineGlobalMethod("Count", Static, typeof(int), []).Body(
            Ldsflda, zeros, Dup, Ldind_I4, Ldc_I4_1, Add, Stind_I4, Ldsflda, zeros, Ldind_I4);
        module.CreateGlobalFunctions();
        TypeBuilder user = module.DefineType("UsesGlobals", TA.Public);
        user.DefineMethod("Run", Static, typeof(byte[]), []).Body(Call, bytes);
        MethodInfo count = module.GetMethod("Count");
        Console.WriteLine($"{Convert.ToHexString((byte[])Run(user.CreateType(), "Run"))} {count.Invoke(null, null)} {count.Invoke(null, null)} {count.DeclaringType == null}");
    }

    static void Main()
    {
        EnumsAndConstants();
        PropertiesEventsAndAttributes();
        Generics();
        LayoutAndNativeCalls();
        HandlersAndDelegates();
        GlobalsAndData();
        Assembly made = assembly.ManifestModule.Assembly;
        Console.WriteLine($"{made} {made.IsDynamic} '{made.Location}' {made.ManifestModule.ScopeName} {made.EntryPoint == null}");
        Console.WriteLine(string.Join(" ", made.GetTypes().Select(t => t.FullName)));
        Console.WriteLine($"{made.GetType("shapes.colour", false, true)} {made.GetManifestResourceNames().Length}");
        try { AssemblyBuilder.DefineDynamicAssembly(new(), AssemblyBuilderAccess.Run); }
        catch (ArgumentException e) { Console.WriteLine(e.Message); }
    }
}
