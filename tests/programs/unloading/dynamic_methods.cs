// A dynamic method lasts while it runs, while another calls it and while a trace names it, and no longer.
using System;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

public static class Program
{
    static WeakReference weak;

    public static bool Survives()
    {
        for (int i = 0; i < 4 && weak.IsAlive; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        return weak.IsAlive;
    }

    static DynamicMethod Make(string name, Action<ILGenerator> write)
    {
        var method = new DynamicMethod(name, typeof(bool), [], typeof(Program).Module);
        write(method.GetILGenerator());
        method.GetILGenerator().Emit(OpCodes.Ret);
        return method;
    }

    static DynamicMethod Watched(string name, Action<ILGenerator> write)
    {
        DynamicMethod method = Make(name, write);
        weak = new WeakReference(method, trackResurrection: true);
        return method;
    }

    // The negation keeps the call from being the method's last act.
    static DynamicMethod Collector() => Watched("Collector", il =>
    {
        il.Emit(OpCodes.Call, typeof(Program).GetMethod(nameof(Survives)));
        il.Emit(OpCodes.Ldc_I4_0);
        il.Emit(OpCodes.Ceq);
    });

    static DynamicMethod Thrower() => Watched("Thrower", il => il.ThrowException(typeof(FormatException)));

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Apart<T>(Func<T> work) => work();

    static Func<bool> caller;
    static Exception failure;

    static void Main()
    {
        bool wasCollected = Apart(() => Apart(() => Collector().CreateDelegate<Func<bool>>())());
        Console.WriteLine($"while running: {wasCollected}, kept: {Survives()}");

        Apart(() => (caller = Make("Caller", il => il.Emit(OpCodes.Call, Collector())).CreateDelegate<Func<bool>>()) != null);
        Console.WriteLine($"as a callee: {Survives()} {Apart(() => caller())}");
        caller = null;
        Console.WriteLine($"without its caller: {Survives() && Survives()}");

        Apart(() =>
        {
            try { return Thrower().CreateDelegate<Func<bool>>()(); } catch (FormatException e) { failure = e; return false; }
        });
        Console.WriteLine($"in a trace: {Survives()} {Apart(() => failure.StackTrace.Contains("Thrower"))}");
        failure = null;
        Console.WriteLine($"without the trace: {Survives()}");
    }
}
