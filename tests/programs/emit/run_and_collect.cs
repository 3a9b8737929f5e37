// A RunAndCollect assembly goes when nothing uses it, and no sooner.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using static System.Reflection.Emit.OpCodes;

static class Program
{
    static Func<string> kept;

    static Type Make(AssemblyBuilderAccess access, string text, MethodInfo prefix = null)
    {
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new(text), access).DefineDynamicModule(text).DefineType("T", TypeAttributes.Public);
        ILGenerator il = type.DefineMethod("Get", MethodAttributes.Public | MethodAttributes.Static, typeof(string), []).GetILGenerator();
        if (prefix != null) il.Emit(Call, prefix); else il.Emit(Ldnull);
        il.Emit(Ldstr, text);
        il.Emit(Call, typeof(string).GetMethod("Concat", [typeof(string), typeof(string)]));
        il.Emit(Ret);
        return type.CreateType();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference[] MakeThree()
    {
        Type callee = Make(AssemblyBuilderAccess.RunAndCollect, "callee "), unused = Make(AssemblyBuilderAccess.RunAndCollect, "unused");
        Type caller = Make(AssemblyBuilderAccess.RunAndCollect, "caller", callee.GetMethod("Get"));
        kept = caller.GetMethod("Get").CreateDelegate<Func<string>>();
        Console.WriteLine($"{unused.IsCollectible} {Activator.CreateInstance(typeof(List<>).MakeGenericType(unused))}");
        try { Make(AssemblyBuilderAccess.Run, "permanent", callee.GetMethod("Get")); }
        catch (NotSupportedException e) { Console.WriteLine(e.Message); }
        return [new(callee, true), new(caller, true), new(unused, true)];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void UseAndDrop()
    {
        Console.WriteLine(kept());
        kept = null;
    }

    static void Report(WeakReference[] types)
    {
        for (int i = 0; i < 10; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        Console.WriteLine(string.Join(" ", Array.ConvertAll(types, type => type.IsAlive)));
    }

    static void Main()
    {
        WeakReference[] types = MakeThree();
        Report(types);
        UseAndDrop();
        Report(types);
    }
}
