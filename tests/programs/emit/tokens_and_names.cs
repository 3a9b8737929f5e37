// What emitted code can name, and how emitted things are found again.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using static System.Reflection.Emit.OpCodes;
using FA = System.Reflection.FieldAttributes;
using MA = System.Reflection.MethodAttributes;
using TA = System.Reflection.TypeAttributes;

public class KindAttribute(Type kind) : Attribute { public Type Kind => kind; }

public unsafe class Pointers
{
    public static int Apply(delegate*<int, int> function, int* value) => function(*value);
    public static ref readonly int First(ReadOnlySpan<int> values) => ref values[0];
}

public interface IParse<T> { static abstract T Parse(); }

static class Program
{
    const MA Static = MA.Public | MA.Static, Abstract = MA.Public | MA.Abstract | MA.Virtual;
    static readonly ModuleBuilder module = NewModule("Tokens");
    static int serial;

    static ModuleBuilder NewModule(string name) =>
        AssemblyBuilder.DefineDynamicAssembly(new(name), AssemblyBuilderAccess.Run).DefineDynamicModule(name);

    static void Try(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetBaseException().GetType().Name}"); }
    }

    static object Run(Type result, Action<ILGenerator, TypeBuilder> body)
    {
        TypeBuilder type = module.DefineType($"T{serial++}", TA.Public);
        ILGenerator il = type.DefineMethod("Run", Static, result, []).GetILGenerator();
        body(il, type);
        il.Emit(Ret);
        return type.CreateType().GetMethod("Run").Invoke(null, null);
    }

    static void Tokens()
    {
        foreach (Type named in new[] { typeof(List<>), typeof(Dictionary<,>.Enumerator), typeof(int[,]), typeof(void), typeof(List<int>[]), typeof(int*) })
            Try("ldtoken", () => Run(typeof(Type), (il, _) => { il.Emit(Ldtoken, named); il.Emit(Call, typeof(Type).GetMethod("GetTypeFromHandle")); }));
        foreach (MethodInfo named in new[] { typeof(Array).GetMethod("Empty"), typeof(List<int>).GetMethod("Add") })
            Try("ldtoken", () => Run(typeof(MethodBase), (il, _) =>
            {
                il.Emit(Ldtoken, named);
                il.Emit(Ldtoken, named.DeclaringType);
                il.Emit(Call, typeof(MethodBase).GetMethod("GetMethodFromHandle", [typeof(RuntimeMethodHandle), typeof(RuntimeTypeHandle)]));
            }));
        Try("function pointer", () => Run(typeof(int), (il, _) =>
        {
            il.DeclareLocal(typeof(int));
            il.Emit(Ldc_I4, -9); il.Emit(Stloc_0);
            il.Emit(Ldftn, typeof(Math).GetMethod("Abs", [typeof(int)])); il.Emit(Ldloca, (short)0); il.Emit(Conv_U);
            il.Emit(Call, typeof(Pointers).GetMethod("Apply"));
        }));
        Try("span of data", () => Run(typeof(int), (il, type) =>
        {
            il.Emit(Ldtoken, type.DefineInitializedData("Data", [1, 1, 0, 0, 2, 0, 0, 0], FA.Private));
            il.Emit(Call, typeof(RuntimeHelpers).GetMethod("CreateSpan").MakeGenericMethod(typeof(int)));
            il.Emit(Call, typeof(Pointers).GetMethod("First")); il.Emit(Ldind_I4);
        }));
        Try("native calli", () => Run(typeof(int), (il, _) =>
        {
            il.Emit(Ldc_I4, -3); il.Emit(Ldc_I8, NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "abs")); il.Emit(Conv_I);
            il.EmitCalli(Calli, CallingConvention.Cdecl, typeof(int), [typeof(int)]);
        }));
        Try("interned", () => ReferenceEquals(Run(typeof(string), (il, _) => il.Emit(Ldstr, "")), ""));
        Try("stack", () => Run(typeof(StackFrame), (il, _) => { il.Emit(Newobj, typeof(StackFrame).GetConstructor([])); }) is StackFrame f ? f.GetMethod().Name : null);
        Try("invalid", () => Run(typeof(int), (il, _) => il.Emit(Add)));
        Try("resolved", () => $"{module.ResolveString(module.GetStringMetadataToken("text"))} " +
            $"{module.ResolveType(module.GetTypeMetadataToken(typeof(Uri)))} {module.ResolveField(module.GetFieldMetadataToken(typeof(string).GetField("Empty")))}");
    }

    // None of these needs the class that is never created.
    static void BesideAnUncreatedClass()
    {
        TypeBuilder never = module.DefineType("Never", TA.Public);
        Try("statics", () => Run(typeof(int), (il, type) =>
        {
            type.DefineField("Unused", never, FA.Static);
            type.DefineField("List", typeof(List<>).MakeGenericType(never), FA.Static);
            type.DefineField("Instance", never, FA.Public);
            il.Emit(Ldsfld, type.DefineField("Used", typeof(int), FA.Static));
        }));
        Try("overrides", () =>
        {
            TypeBuilder contract = module.DefineType("IUsesNever", TA.Public | TA.Interface | TA.Abstract);
            MethodBuilder declared = contract.DefineMethod("Explicit", Abstract, never, [never]);
            contract.DefineMethod("Implicit", Abstract, never, [never]);
            contract.CreateType();
            TypeBuilder type = module.DefineType("UsesNever", TA.Public, null, [contract]);
            MethodBuilder Define(string name)
            {
                MethodBuilder method = type.DefineMethod(name, MA.Public | MA.Virtual, never, [never]);
                method.GetILGenerator().ThrowException(typeof(Exception));
                return method;
            }
            Define("Implicit");
            type.DefineMethodOverride(Define("Other"), declared);
            return Activator.CreateInstance(type.CreateType());
        });
    }

    static void SelfReference()
    {
        Try("own argument", () =>
        {
            TypeBuilder type = module.DefineType("Self", TA.Public | TA.Sealed, typeof(ValueType));
            Type contract = typeof(IParse<>).MakeGenericType(type);
            type.AddInterfaceImplementation(contract);
            MethodBuilder parse = type.DefineMethod("Parse", Static, type, []);
            parse.GetILGenerator().Emit(Ldsfld, type.DefineField("Zero", type, FA.Static));
            parse.GetILGenerator().Emit(Ret);
            type.DefineMethodOverride(parse, TypeBuilder.GetMethod(contract, typeof(IParse<>).GetMethod("Parse")));
            return typeof(Program).GetMethod("Parse").MakeGenericMethod(type.CreateType()).Invoke(null, null);
        });
        Try("own field", () =>
        {
            TypeBuilder type = module.DefineType("Endless", TA.Public | TA.Sealed, typeof(ValueType));
            type.DefineField("Next", type, FA.Public);
            return type.CreateType();
        });
    }

    public static T Parse<T>() where T : IParse<T> => T.Parse();

    static void Names()
    {
        Try("by name", () => Type.GetType("T0, Tokens") == null);
        Try("listed", () => AppDomain.CurrentDomain.GetAssemblies().Count(a => a.IsDynamic && a.GetName().Name == "Tokens"));
        Try("references", () => module.Assembly.GetReferencedAssemblies().Any(name => name.FullName == typeof(Program).Assembly.FullName));
        Try("dynamic method", () =>
        {
            var method = new DynamicMethod("M", typeof(Type), [], module.Assembly.ManifestModule);
            method.GetILGenerator().Emit(Call, module.GetType("T0").GetMethod("Run"));
            method.GetILGenerator().Emit(Ret);
            return method.Invoke(null, null);
        });

        var context = new AssemblyLoadContext("plug-in");
        Type copy = context.LoadFromStream(new MemoryStream(File.ReadAllBytes(typeof(Program).Assembly.Location))).GetType("Pointers");
        using (context.EnterContextualReflection())
        {
            ModuleBuilder guest = NewModule("Guest");
            Try("context", () => AssemblyLoadContext.GetLoadContext(guest.Assembly).Name);
            Try("base in the context", () => guest.DefineType("Heir", TA.Public, copy).CreateType().BaseType == copy);
            Try("attribute in the context", () =>
            {
                TypeBuilder type = guest.DefineType("Marked", TA.Public);
                type.SetCustomAttribute(new(copy.Assembly.GetType("KindAttribute").GetConstructors()[0], [copy]));
                object attribute = type.CreateType().GetCustomAttributes(false)[0];
                return (Type)attribute.GetType().GetProperty("Kind").GetValue(attribute) == copy;
            });
        }
    }

    static void Main()
    {
        Tokens();
        BesideAnUncreatedClass();
        SelfReference();
        Names();
    }
}
