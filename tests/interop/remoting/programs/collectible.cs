// A connection keeps the types that it may have to read for as long as it can be used, and no longer.
using System;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using Cilbridge;

public interface IEcho { object Echo(object value); }

class Mirror : IEcho { public object Echo(object value) => value; }

class Program
{
    static readonly string Address = "unix:" + Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());
    static RemoteServer server;
    static IEcho proxy;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference WithNewType(Action<RemoteOptions> use)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Plugin"), AssemblyBuilderAccess.RunAndCollect);
        Type type = assembly.DefineDynamicModule("Plugin").DefineType("Item", TypeAttributes.Public).CreateType();
        use(new RemoteOptions { AllowedTypes = [type] });
        return new WeakReference(type, trackResurrection: true);
    }

    // A connection lets go on threads of its own, so freeing may take a moment.
    static bool Survives(WeakReference type, int collections)
    {
        for (int i = 0; i < collections && type.IsAlive; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            System.Threading.Thread.Sleep(5);
        }
        return type.IsAlive;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static object RoundTrip(WeakReference type) => proxy.Echo(Activator.CreateInstance((Type)type.Target)).ToString();

    static void Main()
    {
        WeakReference served = WithNewType(options => server = Remote.Serve(new Mirror(), Address, options));
        WeakReference asked = WithNewType(options => proxy = Remote.Connect<IEcho>(Address, options));
        Console.WriteLine($"{Survives(served, 4)} {Survives(asked, 4)}"); // expect: True True
        Console.WriteLine(RoundTrip(asked)); // expect: Item
        proxy = null;
        server.Dispose();
        Console.WriteLine($"{Survives(served, 1000)} {Survives(asked, 1000)}"); // expect: False False
    }
}
