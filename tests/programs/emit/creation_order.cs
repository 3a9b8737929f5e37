// Builders that refer to one another, and types that are needed before they are created.
using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading.Tasks;
using static System.Reflection.Emit.OpCodes;
using FA = System.Reflection.FieldAttributes;
using MA = System.Reflection.MethodAttributes;
using TA = System.Reflection.TypeAttributes;

static class Program
{
    static ModuleBuilder NewModule(string name) =>
        AssemblyBuilder.DefineDynamicAssembly(new(name), AssemblyBuilderAccess.Run).DefineDynamicModule(name);

    static void Try(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetBaseException().GetType().Name}"); }
    }

    static MethodBuilder Returning(TypeBuilder type, int value, MethodInfo plus = null)
    {
        MethodBuilder method = type.DefineMethod("Get", MA.Public | MA.Static, typeof(int), []);
        ILGenerator il = method.GetILGenerator();
        il.Emit(Ldc_I4, value);
        if (plus != null) { il.Emit(Call, plus); il.Emit(Add); }
        il.Emit(Ret);
        return method;
    }

    static int Get(Type type) => (int)type.GetMethod("Get").Invoke(null, null);

    static void Mutual(ModuleBuilder first, ModuleBuilder second)
    {
        TypeBuilder a = first.DefineType("A", TA.Public), b = second.DefineType("B", TA.Public);
        a.DefineField("Other", b, FA.Public);
        a.DefineField("Shared", b.MakeArrayType(), FA.Public | FA.Static);
        FieldBuilder back = b.DefineField("Other", a, FA.Public);
        ILGenerator il = a.DefineMethod("Back", MA.Public | MA.Virtual, a, [b]).GetILGenerator();
        il.Emit(Ldarg_1); il.Emit(Ldfld, back); il.Emit(Ret);
        Returning(a, 1, Returning(b, 2));
        Type madeA = a.CreateType();
        object instance = Activator.CreateInstance(madeA);
        Try("not yet found", () => second.Assembly.ManifestModule.Assembly.GetType("B") == null);
        Try("field type", () => madeA.GetField("Other").FieldType);
        Type madeB = b.CreateType();
        object other = Activator.CreateInstance(madeB);
        madeB.GetField("Other").SetValue(other, instance);
        Try("both", () => $"{Get(madeA)} {madeA.GetMethod("Back").Invoke(instance, [other]) == instance} {madeA.GetField("Other").FieldType}");
    }

    static void Nested(ModuleBuilder module)
    {
        TypeBuilder outer = module.DefineType("Ns.Outer", TA.Public);
        TypeBuilder early = outer.DefineNestedType("Early", TA.NestedPrivate), late = outer.DefineNestedType("Late", TA.NestedPublic);
        Returning(outer, 1, Returning(early, 10, Returning(late, 100)));
        Try("nested first", () => early.CreateType().Name);
        Type made = outer.CreateType();
        Try("some", () => made.GetNestedTypes(BindingFlags.Public | BindingFlags.NonPublic).Length);
        late.CreateType();
        Try("all", () => $"{made.GetNestedTypes(BindingFlags.Public | BindingFlags.NonPublic).Length} {Get(made)} {made.Assembly.GetType("Ns.Outer+Late")}");
    }

    static void Resolved(ModuleBuilder module)
    {
        TypeBuilder Holder(string name, out TypeBuilder part)
        {
            TypeBuilder holder = module.DefineType(name, TA.Public);
            part = holder.DefineNestedType("Part", TA.NestedPublic | TA.Sealed, typeof(ValueType));
            part.DefineField("X", typeof(long), FA.Public);
            holder.DefineField("Part", part, FA.Public);
            return holder;
        }
        Try("no handler", () => Holder("Unresolved", out _).CreateType());

        TypeBuilder wanted = null;
        AppDomain.CurrentDomain.TypeResolve += (_, e) =>
        {
            Console.WriteLine("  resolving " + e.Name);
            return wanted.CreateType().Assembly;
        };
        Try("field", () => Activator.CreateInstance(Holder("Holder", out wanted).CreateType()));
        wanted = module.DefineType("Ns.Callee", TA.Public);
        TypeBuilder caller = module.DefineType("Caller", TA.Public);
        Returning(caller, 1, Returning(wanted, 4));
        Try("call", () => Get(caller.CreateType()));
        wanted = module.DefineType("IFace", TA.Public | TA.Interface | TA.Abstract);
        Try("interface", () => module.DefineType("Implementer", TA.Public, null, [wanted]).CreateType().GetInterfaces()[0]);
    }

    // Each thread runs and reflects over its types while the others add theirs to the same module.
    static void Concurrent(ModuleBuilder module)
    {
        int[] sums = new int[4];
        Parallel.For(0, sums.Length, thread =>
        {
            MethodInfo previous = null;
            for (int i = 0; i < 60; i++)
            {
                TypeBuilder type = module.DefineType($"Thread{thread}.Step{i}", TA.Public);
                Returning(type, thread, previous);
                Type made = type.CreateType();
                previous = made.Assembly.GetType(made.FullName).GetMethod("Get");
                sums[thread] += Get(made);
            }
        });
        Console.WriteLine($"{string.Join(" ", sums)} {module.GetTypes().Length}");
    }

    static void Main()
    {
        ModuleBuilder module = NewModule("Order");
        Mutual(module, module);
        Mutual(NewModule("Twin"), NewModule("Twin"));
        Nested(module);
        Concurrent(NewModule("Concurrent"));
        Resolved(module);
    }
}
