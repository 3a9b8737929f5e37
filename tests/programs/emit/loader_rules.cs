// Emitted types that the loader must refuse, and emitted code that may or may not reach what is hidden.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using static System.Reflection.Emit.OpCodes;
using MA = System.Reflection.MethodAttributes;
using TA = System.Reflection.TypeAttributes;

public class Guarded
{
    private static int Private() => 1;
    internal static int Internal() => 2;
    protected static int Protected() => 3;
    protected int Instance() => 4;
    public static int OfHidden<T>() => 5;
}

public class Sibling : Guarded { }

public class Maker { public virtual object Make() => null; }

public class NarrowMaker : Maker { public override Guarded Make() => null; }

class Hidden { }

interface IHidden { }

public interface IOpen<T> { }

static class Program
{
    const BindingFlags All = (BindingFlags)60;
    static int serial;

    static ModuleBuilder NewModule(string name) =>
        AssemblyBuilder.DefineDynamicAssembly(new(name), AssemblyBuilderAccess.Run).DefineDynamicModule(name);

    static string Try(Func<object> action)
    {
        try { return action() is int number ? number.ToString() : "ok"; }
        catch (Exception e) { return e.GetBaseException().GetType().Name.Replace("Exception", ""); }
    }

    static Type WithVirtual(ModuleBuilder module, Type parent, MA access)
    {
        TypeBuilder type = module.DefineType($"T{serial++}", TA.Public, parent);
        type.DefineMethod("M", access | MA.Virtual).GetILGenerator().Emit(Ret);
        return type.CreateType();
    }

    static void Overrides(ModuleBuilder home, ModuleBuilder other)
    {
        MA[] all = [.. Enumerable.Range(0, 7).Select(i => (MA)i)];
        foreach (MA inherited in all)
        {
            Type parent = WithVirtual(home, null, inherited);
            foreach (ModuleBuilder module in new[] { home, other })
                Console.WriteLine($"{inherited}: " + string.Join(" ", all.Select(access => Try(() => WithVirtual(module, parent, access)))));
        }
    }

    static MethodBuilder DefineGeneric(TypeBuilder type, string name, MA kind, Action<GenericTypeParameterBuilder> constrain)
    {
        MethodBuilder method = type.DefineMethod(name, MA.Public | kind);
        constrain(method.DefineGenericParameters("T")[0]);
        if (!kind.HasFlag(MA.Abstract)) method.GetILGenerator().Emit(Ret);
        return method;
    }

    // A row for each way to override and each constraint of the overridden method; a column for each of the overrider.
    static void Constraints(ModuleBuilder module)
    {
        Action<GenericTypeParameterBuilder>[] constraints =
        [
            _ => { },
            t => t.SetGenericParameterAttributes(GenericParameterAttributes.ReferenceTypeConstraint),
            t => t.SetGenericParameterAttributes(GenericParameterAttributes.NotNullableValueTypeConstraint),
            t => t.SetGenericParameterAttributes(GenericParameterAttributes.DefaultConstructorConstraint),
            t => t.SetGenericParameterAttributes(GenericParameterAttributes.AllowByRefLike),
            t => t.SetInterfaceConstraints(typeof(IDisposable)),
            t => t.SetInterfaceConstraints(typeof(IOpen<>).MakeGenericType(t)),
        ];
        const TA Class = TA.Public | TA.Abstract, Interface = Class | TA.Interface;
        foreach (string way in new[] { "class", "explicit class", "interface", "explicit interface", "inherited interface", "default interface", "static interface" })
        {
            MA isStatic = way == "static interface" ? MA.Static : 0;
            foreach (var declared in constraints)
            {
                TypeBuilder declaring = module.DefineType($"T{serial++}", way.EndsWith("class") ? Class : Interface);
                DefineGeneric(declaring, "M", MA.Virtual | MA.Abstract | isStatic, declared);
                Type parent = declaring.CreateType();
                Console.WriteLine($"{way}: " + string.Join(" ", constraints.Select(actual => Try(() =>
                {
                    TypeBuilder type = module.DefineType($"T{serial++}", way == "default interface" ? Interface : Class);
                    bool isExplicit = way is not ("class" or "interface" or "inherited interface");
                    MethodBuilder body = DefineGeneric(type, isExplicit ? "N" : "M", isStatic != 0 ? isStatic : MA.Virtual | MA.Final, actual);
                    if (way == "inherited interface") type = module.DefineType($"T{serial++}", Class, type.CreateType());
                    if (parent.IsInterface) type.AddInterfaceImplementation(parent); else type.SetParent(parent);
                    if (isExplicit) type.DefineMethodOverride(body, parent.GetMethod("M"));
                    return type.CreateType();
                }))));
            }
        }
    }

    // A class that was compiled before its base narrowed the result must not take the narrower method's place.
    static void CovariantResults(ModuleBuilder module)
    {
        foreach (bool isExplicit in new[] { false, true })
        {
            Console.WriteLine("covariant " + string.Join(" ", new[] { typeof(object), typeof(Guarded), typeof(Sibling), typeof(string) }.Select(result => Try(() =>
            {
                TypeBuilder type = module.DefineType($"T{serial++}", TA.Public, typeof(NarrowMaker));
                MethodBuilder make = type.DefineMethod("Make", MA.Public | MA.Virtual | (isExplicit ? MA.NewSlot : 0), result, []);
                make.GetILGenerator().ThrowException(typeof(Exception));
                if (isExplicit) type.DefineMethodOverride(make, typeof(Maker).GetMethod("Make"));
                return type.CreateType();
            }))));
        }
        foreach (Type argument in new[] { typeof(string), typeof(int) })
        {
            Console.WriteLine($"covariant {argument.Name} " + Try(() =>
            {
                TypeBuilder type = module.DefineType($"T{serial++}", TA.Public, typeof(Maker));
                GenericTypeParameterBuilder t = type.DefineGenericParameters("T")[0];
                if (!argument.IsValueType) t.SetGenericParameterAttributes(GenericParameterAttributes.ReferenceTypeConstraint);
                MethodBuilder make = type.DefineMethod("Make", MA.Public | MA.Virtual | MA.NewSlot, t, []);
                make.GetILGenerator().ThrowException(typeof(Exception));
                type.DefineMethodOverride(make, typeof(Maker).GetMethod("Make"));
                return type.CreateType().MakeGenericType(argument);
            }));
        }
    }

    static void Variance(ModuleBuilder module)
    {
        Func<Type, Type>[] shapes =
        [
            t => t, t => t.MakeArrayType(), t => t.MakeByRefType(), t => typeof(List<>).MakeGenericType(t),
            t => typeof(IEnumerable<>).MakeGenericType(t), t => typeof(Action<>).MakeGenericType(t),
            t => typeof(Action<>).MakeGenericType(typeof(Action<>).MakeGenericType(t)), t => typeof(Func<,>).MakeGenericType(typeof(int), t),
        ];
        const MA Abstract = MA.Public | MA.Abstract | MA.Virtual;
        foreach (var variance in new[] { GenericParameterAttributes.Covariant, GenericParameterAttributes.Contravariant })
        {
            string Define(Action<TypeBuilder, Type> use, TA kind = TA.Interface) => Try(() =>
            {
                TypeBuilder type = module.DefineType($"T{serial++}", TA.Public | TA.Abstract | kind);
                GenericTypeParameterBuilder t = type.DefineGenericParameters("T")[0];
                t.SetGenericParameterAttributes(variance);
                use(type, t);
                return type.CreateType();
            });
            Console.WriteLine("result " + string.Join(" ", shapes.Select(s => Define((type, t) => type.DefineMethod("M", Abstract, s(t), [])))));
            Console.WriteLine("parameter " + string.Join(" ", shapes.Select(s => Define((type, t) => type.DefineMethod("M", Abstract, null, [s(t)])))));
            Console.WriteLine("static " + Define((type, t) => type.DefineMethod("M", MA.Public | MA.Static, null, [t.MakeByRefType()]).GetILGenerator().Emit(Ret)));
            Console.WriteLine("base " + Define((type, t) => type.AddInterfaceImplementation(typeof(IEnumerable<>).MakeGenericType(t))));
            Console.WriteLine("constraint " + Define((type, t) => type.DefineMethod("M", Abstract).DefineGenericParameters("U")[0].SetBaseTypeConstraint(t)));
            Console.WriteLine("class " + Define((_, _) => { }, TA.Class));
        }
    }

    static void EmitCall(ILGenerator il, MethodInfo target)
    {
        if (!target.IsStatic) il.Emit(Newobj, typeof(Sibling).GetConstructor([]));
        il.Emit(Call, target);
        il.Emit(Ret);
    }

    static void Access(ModuleBuilder module)
    {
        MethodInfo[] targets =
        [
            .. new[] { "Private", "Internal", "Protected", "Instance" }.Select(name => typeof(Guarded).GetMethod(name, All)),
            typeof(Guarded).GetMethod("OfHidden").MakeGenericMethod(typeof(Hidden)),
        ];
        void FromType(string what, Type parent) => Console.WriteLine($"{what}: " + string.Join(" ", targets.Select(target => Try(() =>
        {
            TypeBuilder type = module.DefineType($"T{serial++}", TA.Public, parent);
            EmitCall(type.DefineMethod("M", MA.Public | MA.Static, typeof(int), []).GetILGenerator(), target);
            return type.CreateType().GetMethod("M").Invoke(null, null);
        }))));
        void FromDynamic(string what, Func<DynamicMethod> make) => Console.WriteLine($"{what}: " + string.Join(" ", targets.Select(target => Try(() =>
        {
            DynamicMethod method = make();
            EmitCall(method.GetILGenerator(), target);
            return method.Invoke(null, null);
        }))));

        FromType("stranger", null);
        FromType("heir", typeof(Guarded));
        FromDynamic("anonymous", () => new("M", typeof(int), []));
        FromDynamic("anonymous, skipping", () => new("M", typeof(int), [], true));
        FromDynamic("in the module", () => new("M", typeof(int), [], typeof(Guarded).Module));
        FromDynamic("in another module", () => new("M", typeof(int), [], typeof(Uri).Module));
        FromDynamic("in another module, skipping", () => new("M", typeof(int), [], typeof(Uri).Module, true));
        FromDynamic("in the type", () => new("M", typeof(int), [], typeof(Guarded)));
        FromDynamic("in an heir", () => new("M", typeof(int), [], typeof(Sibling)));
        FromDynamic("in another type", () => new("M", typeof(int), [], typeof(Uri)));

        TypeBuilder attribute = module.DefineType("System.Runtime.CompilerServices.IgnoresAccessChecksToAttribute", TA.Public, typeof(Attribute));
        attribute.DefineConstructor(MA.Public, CallingConventions.Standard, [typeof(string)]).GetILGenerator().Emit(Ret);
        ((AssemblyBuilder)module.Assembly).SetCustomAttribute(new(attribute.CreateType().GetConstructors()[0], [typeof(Guarded).Assembly.GetName().Name]));
        FromType("ignoring checks", null);
    }

    static void Main()
    {
        ModuleBuilder module = NewModule("Rules");
        Overrides(module, NewModule("Other"));
        Constraints(module);
        CovariantResults(module);
        Variance(module);
        Console.WriteLine(Try(() => module.DefineType("Unimplemented", TA.Public, null, [typeof(IDisposable)]).CreateType()));
        Console.WriteLine(Try(() => module.DefineType("OfSealed", TA.Public | TA.Abstract | TA.Sealed, typeof(string)).CreateType()));
        Console.WriteLine(Try(() => module.DefineType("OfArray", TA.Public | TA.Abstract | TA.Sealed, typeof(Array)).CreateType()));
        Console.WriteLine(Try(() => module.DefineType("OfDelegate", TA.Public | TA.Abstract | TA.Sealed, typeof(Delegate)).CreateType()));
        Console.WriteLine(Try(() => module.DefineType("OfHidden", TA.Public, typeof(Hidden)).CreateType()));
        Console.WriteLine(Try(() => module.DefineType("OfHiddenArgument", TA.Public, typeof(List<Hidden>)).CreateType()));
        Console.WriteLine(Try(() => module.DefineType("OfHiddenInterface", TA.Public, null, [typeof(IHidden)]).CreateType()));
        Console.WriteLine(Try(() => module.DefineType("OfHiddenInInterface", TA.Public, null, [typeof(IOpen<Hidden>)]).CreateType()));
        Access(module);
    }
}
