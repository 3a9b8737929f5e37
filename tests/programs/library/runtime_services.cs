// What the class library asks of the runtime itself: accessors, dynamic casts, events, GUIDs and the like.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

[assembly: TypeMap<Anonymous>("java/lang/String", typeof(string))]
[assembly: TypeMap<Identified>("other group", typeof(int))]
[assembly: TypeMapAssociation<Anonymous>(typeof(List<int>), typeof(Chameleon))]
[assembly: TypeMapAssemblyTarget<Anonymous>("System.Linq")]

class Secretive<T>
{
    T value;
    static int count = 5;
    Secretive(T value) => this.value = value;
    string Pair<U>(U other) => $"{value} {other} {count}";
}

static class Accessors<T>
{
    [UnsafeAccessor(UnsafeAccessorKind.Constructor)] public static extern Secretive<T> Make(T value);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "value")] public static extern ref T Value(Secretive<T> target);
    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "count")] public static extern ref int Count(Secretive<T> target);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern string Pair<U>(Secretive<T> target, U other);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern void Absent(Secretive<T> target);
}

interface IGreeter { string Greet<T>(T whom); int Number { get; } }

[DynamicInterfaceCastableImplementation]
interface IGreeterImplementation : IGreeter
{
    string IGreeter.Greet<T>(T whom) => $"{GetType()} greets {whom}";
    int IGreeter.Number => 7;
}

class Chameleon : IDynamicInterfaceCastable
{
    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool mustBe) => type.Equals(typeof(IGreeter).TypeHandle);
    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => typeof(IGreeterImplementation).TypeHandle;
}

[EventSource(Name = "Tests-Shop")]
sealed class ShopEvents : EventSource
{
    [Event(1, Level = EventLevel.Informational)] public void Sold(string product, int count) => WriteEvent(1, product, count);
    [Event(2, Level = EventLevel.Verbose)] public void Browsed() => WriteEvent(2);
    [Event(3)] public void OrderStart() => WriteEvent(3);
    [Event(4)] public void OrderStop() => WriteEvent(4);
}

sealed class Printer : EventListener
{
    protected override void OnEventWritten(EventWrittenEventArgs written) =>
        Console.WriteLine($"{written.EventName}({string.Join(", ", written.Payload)}) {written.ActivityId}");
}

[Guid("12345678-1234-1234-1234-123456789abc")] class Identified;
class Anonymous;

static class Program
{
    static void UnsafeAccessors()
    {
        Secretive<string> made = Accessors<string>.Make("a");
        Accessors<string>.Value(made) += "b";
        Accessors<string>.Count(null)++;
        Console.WriteLine(Accessors<string>.Pair(made, 1.5));
        Accessors<string>.Absent(made);
    }

    static void DynamicCasts()
    {
        object it = new Chameleon();
        Func<int, string> greet = ((IGreeter)it).Greet;
        Console.WriteLine($"{it is IGreeter} {it is IDisposable} {((IGreeter)it).Number} {greet(1)} {typeof(IGreeter).IsInstanceOfType(it)}");
        Console.WriteLine(typeof(IGreeter).GetProperty("Number").GetValue(it));
        ((IDisposable)it).Dispose();
    }

    static void FirstChance()
    {
        EventHandler<FirstChanceExceptionEventArgs> report = (sender, raised) => Console.WriteLine($"first chance: {raised.Exception.GetType()} {sender is AppDomain}");
        AppDomain.CurrentDomain.FirstChanceException += report;
        try
        {
            try { _ = ((string)null).Length; }
            catch (NullReferenceException) { throw; }
        }
        finally { AppDomain.CurrentDomain.FirstChanceException -= report; }
    }

    static void Events()
    {
        using var source = new ShopEvents();
        using var printer = new Printer();
        source.Sold("unheard", 0);
        printer.EnableEvents(source, EventLevel.Informational);
        source.Sold("bolt", 3);
        source.Browsed();
        source.Write("Loose", new EventSourceOptions { Level = EventLevel.Warning }, new { Size = 2, Name = "x" });
        Console.WriteLine($"{source.Name} {source.Guid} {source.IsEnabled()} {source.ConstructionException}");
        var activity = new Guid("00000000-0000-0000-0000-000000000007");
        EventSource.SetCurrentThreadActivityId(activity, out Guid previous);
        source.Sold("nut", 1);
        Console.WriteLine($"{previous} {EventSource.CurrentThreadActivityId}");
        Console.WriteLine(EventSource.GetSources().Any(known => known.Name == "System.Runtime"));
    }

    static void Metrics()
    {
        var seen = new SortedSet<string>();
        using var listener = new MeterListener { InstrumentPublished = (instrument, it) => it.EnableMeasurementEvents(instrument) };
        listener.SetMeasurementEventCallback<long>((instrument, _, _, _) => seen.Add(instrument.Name));
        listener.Start();
        listener.RecordObservableInstruments();
        Console.WriteLine(seen.Contains("dotnet.jit.compiled_methods"));
        Console.WriteLine($"{JitInfo.GetCompiledMethodCount() > 0} {JitInfo.GetCompiledILBytes(true) > 0} {JitInfo.GetCompilationTime() > TimeSpan.Zero}");
    }

    static void Guids()
    {
        Console.WriteLine($"{typeof(Identified).GUID} {typeof(int[]).GUID}");
        Console.WriteLine($"{typeof(Anonymous).GUID} {typeof(string).GUID}");
    }

    static void TypeMaps()
    {
        IReadOnlyDictionary<string, Type> external = TypeMapping.GetOrCreateExternalTypeMapping<Anonymous>();
        Console.WriteLine($"{external["java/lang/String"]} {external.TryGetValue("other group", out _)}");
        Console.WriteLine(TypeMapping.GetOrCreateProxyTypeMapping<Anonymous>()[typeof(List<int>)]);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void DelegateFrames()
    {
        Func<int> depth = [MethodImpl(MethodImplOptions.NoInlining)] () => Array.FindIndex(new StackTrace().GetFrames(), frame => frame.GetMethod().Name == nameof(DelegateFrames));
        Console.WriteLine(depth());
    }

    static void MissingAssembly() => Assembly.Load("Absent");

    static void Interrupts()
    {
        object gate = new();
        Action[] waits = [() => Thread.Sleep(-1), () => Monitor.Enter(gate), () => new SemaphoreSlim(0).Wait(), () => new AutoResetEvent(false).WaitOne(), Thread.CurrentThread.Join];
        lock (gate)
        {
            foreach (Action wait in waits)
            {
                var thread = new Thread(() => Run(wait));
                thread.Start();
                while (!thread.ThreadState.HasFlag(System.Threading.ThreadState.WaitSleepJoin)) Thread.Sleep(1);
                thread.Interrupt();
                thread.Join();
            }
        }
    }

    class WatchingContext : SynchronizationContext
    {
        public WatchingContext() => SetWaitNotificationRequired();

        public override int Wait(IntPtr[] handles, bool all, int timeout)
        {
            Console.WriteLine($"waits for {handles.Length}");
            return base.Wait(handles, all, timeout);
        }
    }

    static void Waits()
    {
        using var done = new CountdownEvent(2);
        using var signal = new AutoResetEvent(true);
        using var timer = new Timer(_ => done.Signal(), null, 1, Timeout.Infinite);
        ThreadPool.RegisterWaitForSingleObject(signal, (_, _) => done.Signal(), null, -1, true);
        done.Wait();
        SynchronizationContext.SetSynchronizationContext(new WatchingContext());
        Console.WriteLine(signal.WaitOne(1));
        SynchronizationContext.SetSynchronizationContext(null);
    }

    static unsafe void Helpers()
    {
        MethodInfo method = typeof(Program).GetMethod(nameof(Run), BindingFlags.NonPublic | BindingFlags.Static);
        RuntimeHelpers.PrepareMethod(method.MethodHandle);
        RuntimeHelpers.PrepareDelegate(Main);
        RuntimeHelpers.RunClassConstructor(typeof(Secretive<int>).TypeHandle);
        RuntimeHelpers.RunModuleConstructor(method.Module.ModuleHandle);
        Console.WriteLine($"{RuntimeHelpers.SizeOf(typeof(Guid).TypeHandle)} {method.Module.Assembly.TryGetRawMetadata(out _, out _)} {MetadataUpdater.IsSupported}");
        Console.WriteLine($"{MethodBase.GetCurrentMethod()} {new StackFrame(0).GetMethod()} {Assembly.GetEntryAssembly().EntryPoint}");
        Console.WriteLine($"{RuntimeInformation.FrameworkDescription.StartsWith(".NET 10")} {AppDomain.CurrentDomain.FriendlyName} {Debugger.IsAttached}");
        Console.WriteLine($"{Thread.GetCurrentProcessorId() >= 0} {Thread.CurrentThread.GetApartmentState()} {Environment.WorkingSet > 0}");
        ProfileOptimization.SetProfileRoot(".");
        ProfileOptimization.StartProfile(null);
    }

    static void Run(Action test)
    {
        try { test(); }
        catch (Exception error) { Console.WriteLine($"{error.GetType()}: {error.Message}"); }
    }

    static void Main()
    {
        Action[] tests = [UnsafeAccessors, DynamicCasts, FirstChance, Events, Metrics, Guids, TypeMaps, DelegateFrames, MissingAssembly, Interrupts, Waits, Helpers];
        foreach (Action test in tests) Run(test);
    }
}
