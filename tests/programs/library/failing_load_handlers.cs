// What code throws when it is asked for an assembly arrives inside one of the loader's own exceptions.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

static class Program
{
    sealed class Throwing(Exception exception) : AssemblyLoadContext
    {
        protected override Assembly Load(AssemblyName name) => throw exception;
    }

    static Exception Refuse(string wanted, Exception exception)
    {
        Console.WriteLine($"asked for {wanted}");
        return exception;
    }

    static void Show(Action load)
    {
        try { load(); }
        catch (Exception e)
        {
            string file = (e as FileLoadException)?.FileName ?? (e as FileNotFoundException)?.FileName;
            Console.WriteLine($"{e.GetType().Name} {e.HResult:x} [{file}] {e.InnerException?.GetType().Name}");
        }
    }

    static void Main()
    {
        Exception[] exceptions =
        [
            new FormatException(), new FileNotFoundException(), new DirectoryNotFoundException(),
            new BadImageFormatException(), new OutOfMemoryException(),
        ];
        foreach (Exception exception in exceptions)
        {
            string name = "For" + exception.GetType().Name;
            Show(() => new Throwing(exception).LoadFromAssemblyName(new AssemblyName(name + ", Version=1.0.0.0")));

            var context = new AssemblyLoadContext(null);
            context.Resolving += (_, wanted) => throw Refuse(wanted.FullName, exception);
            Show(() => context.LoadFromAssemblyName(new AssemblyName(name)));

            ResolveEventHandler handler = (_, wanted) => throw Refuse(wanted.Name, exception);
            AppDomain.CurrentDomain.AssemblyResolve += handler;
            Show(() => Type.GetType("Any, " + name));
            AppDomain.CurrentDomain.AssemblyResolve -= handler;
        }
    }
}
