// What the runtime says about things that it does not have.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Runtime.InteropServices;

static class Program
{
    static void Show(Action attempt)
    {
        try { attempt(); }
        catch (Exception exception) { Console.WriteLine($"{exception.GetType().Name}: {exception.Message}"); }
    }

    static void Main()
    {
        Show(() => MetadataUpdater.ApplyUpdate(typeof(Program).Assembly, [1], [1], []));
#pragma warning disable CS0618
        Console.WriteLine($"{Marshal.GetExceptionPointers()} {Marshal.GetExceptionCode()}");
#pragma warning restore CS0618

        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Emitted"), AssemblyBuilderAccess.Run);
        ModuleBuilder module = assembly.DefineDynamicModule("Emitted");
        module.DefineType("Unfinished");
        Console.WriteLine(module.DefineType("Finished").CreateType().Module.FullyQualifiedName);
        Show(() => assembly.GetTypes());
    }
}
