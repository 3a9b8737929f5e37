// Each kind of reference keeps an unloaded context alive and usable, and the context goes once it is dropped.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.Loader;

public class Plugin
{
    public struct Pair { public int A; public string B; }
    public interface IMarker { }

    static readonly string[] names = ["kept"];
    static int counter = 41;
    [ThreadStatic] static Plugin current;

    public override string ToString() => $"{names[0]} {++counter}";
    public static string Describe() => new Plugin().ToString();
    public static string Suffix(string text) => text + names[0];
    public static object Box() => new Pair { A = 1, B = "b" };
    public static object EmptyArray() => new Plugin[0];
    public static object EmptyList() => new List<Pair>();
    public static object Open() => new Func<string>(Describe);
    public static object Fail()
    {
        try { throw new InvalidOperationException(); } catch (Exception e) { return e; }
    }
    public static object Run(Action collect) { collect(); return Describe(); }
    public static object Remember() { current = new Plugin(); return "a literal of the plug-in"; }
    public static object Test(object host) => host is IMarker || host is IEnumerable<Pair>;
    public static ref int Counter() => ref counter;
    public static ReadOnlySpan<byte> Text() => "data in the image"u8;
}

public class Visitor { public virtual string Name<T>() => typeof(T).Name; }

public class Finalizable
{
    static readonly string word = new('z', 3);
    public Action<string> Report;
    ~Finalizable() => Report(word);
}

static class Program
{
    delegate ref int RefGetter();
    delegate ReadOnlySpan<byte> SpanGetter();

    // A second copy of this program, already told to unload.
    static Assembly Copy(out WeakReference weak)
    {
        var context = new AssemblyLoadContext("copy", isCollectible: true);
        Assembly assembly = context.LoadFromAssemblyPath(typeof(Program).Assembly.Location);
        weak = new WeakReference(context, trackResurrection: true);
        context.Unload();
        return assembly;
    }

    static Type Plugin(Assembly assembly) => assembly.GetType("Plugin");
    static object Call(Assembly assembly, string name, params object[] arguments) =>
        Plugin(assembly).GetMethod(name).Invoke(null, arguments);

    static bool Survives(WeakReference weak, int collections = 3)
    {
        for (int i = 0; i < collections && weak.IsAlive; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        return weak.IsAlive;
    }

    static string Fate(WeakReference weak) => Survives(weak, 20) ? "stays" : "goes";

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Apart<T>(Func<T> work) => work();

    static object held;

    static void Hold(string what, Func<Assembly, object> take, Func<object, object> use)
    {
        WeakReference weak = Apart(() => { held = take(Copy(out WeakReference made)); return made; });
        bool survives = Survives(weak);
        string result = Apart(() => use(held).ToString());
        held = null;
        Console.WriteLine($"{what}: {survives} {result}, then {Fate(weak)}");
    }

    static void DoesNotHold(string what, Func<Assembly, object> take)
    {
        WeakReference weak = Apart(() => { held = take(Copy(out WeakReference made)); return made; });
        Console.WriteLine($"{what}: {Fate(weak)}, {held}");
    }

    static object Caller(MethodInfo callee)
    {
        var method = new DynamicMethod("Caller", typeof(string), []);
        method.GetILGenerator().Emit(OpCodes.Call, callee);
        method.GetILGenerator().Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<string>>();
    }

    static void Objects()
    {
        Hold("instance", a => a.CreateInstance("Plugin"), o => o);
        Hold("box", a => Call(a, "Box"), o => o);
        Hold("array", a => Call(a, "EmptyArray"), o => o);
        Hold("instantiation", a => Call(a, "EmptyList"), o => o);
        Hold("type", Plugin, o => Activator.CreateInstance((Type)o));
        Hold("assembly", a => a, o => Call((Assembly)o, "Describe"));
        Hold("module", a => a.ManifestModule, o => ((Module)o).GetType("Plugin"));
        Hold("method", a => Plugin(a).GetMethod("Describe"), o => ((MethodInfo)o).Invoke(null, null));
        Hold("handle", a => Plugin(a).GetMethod("Describe").MethodHandle,
            o => MethodBase.GetMethodFromHandle((RuntimeMethodHandle)o));
        Hold("generic method", a => typeof(Array).GetMethod("Empty").MakeGenericMethod(Plugin(a)),
            o => ((MethodInfo)o).Invoke(null, null));
        Hold("open delegate", a => Call(a, "Open"), o => ((Func<string>)o)());
        Hold("closed delegate", a => Plugin(a).GetMethod("Suffix").CreateDelegate<Func<string>>("still "),
            o => ((Func<string>)o)());
        Hold("dynamic method", a => Caller(Plugin(a).GetMethod("Describe")), o => ((Func<string>)o)());
        Hold("exception", a => Call(a, "Fail"), o => ((Exception)o).TargetSite);
        Hold("captured trace", a => ExceptionDispatchInfo.Capture((Exception)Call(a, "Fail")),
            o => ((ExceptionDispatchInfo)o).SourceException.TargetSite);
        Hold("stack trace", a => new StackTrace((Exception)Call(a, "Fail")), o => ((StackTrace)o).GetFrame(0).GetMethod());
        Hold("two contexts", a => Activator.CreateInstance(
            typeof(Dictionary<,>).MakeGenericType(Plugin(a), Plugin(Copy(out _)))), o => o);
    }

    static void Frame()
    {
        WeakReference weak = null;
        Func<Action, object> Entry() => Plugin(Copy(out weak)).GetMethod("Run").CreateDelegate<Func<Action, object>>();
        Console.Write(Apart(() => Apart(Entry)(() => Console.Write($"frame: {Survives(weak)} "))));
        Console.WriteLine($", then {Fate(weak)}");
    }

    static void Byrefs()
    {
        WeakReference weak = null;
        ref int counter = ref Apart(() => Plugin(Copy(out weak)).GetMethod("Counter").CreateDelegate<RefGetter>())();
        Survives(weak);
        ReadOnlySpan<byte> text = Apart(() => Plugin(Copy(out weak)).GetMethod("Text").CreateDelegate<SpanGetter>())();
        Survives(weak);
        Apart(() => Call(Copy(out _), "Describe"));
        Console.WriteLine($"byrefs: {counter} {System.Text.Encoding.UTF8.GetString(text)}");
    }

    static void Finalizer()
    {
        WeakReference weak = Apart(() =>
        {
            object target = Copy(out WeakReference made).CreateInstance("Finalizable");
            target.GetType().GetField("Report").SetValue(target, new Action<string>(word =>
            {
                GC.Collect();
                Console.Write($"finalizer: {word}, ");
            }));
            return made;
        });
        Console.WriteLine($"then {Fate(weak)}");
    }

    static void Main()
    {
        Objects();
        Frame();
        Byrefs();
        Finalizer();
        for (int round = 0; round < 2; round++)
        {
            DoesNotHold("thread static", a => Call(a, "Remember"));
            DoesNotHold("type test", a => Call(a, "Test", new List<int>()));
            DoesNotHold("generic virtual call", a =>
                typeof(Visitor).GetMethod("Name").MakeGenericMethod(Plugin(a)).Invoke(new Visitor(), null));
        }
        Console.WriteLine(AppDomain.CurrentDomain.GetAssemblies().Count(a => a.IsCollectible));
    }
}
