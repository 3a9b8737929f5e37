// What a failed cast throws, and how it names the types.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text.RegularExpressions;

static class Program
{
    sealed class Nested;

    sealed class Picky : IDynamicInterfaceCastable
    {
        public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool mayThrow) =>
            mayThrow ? throw new FormatException("its own refusal") : false;

        public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => default;
    }

    static void Show(Action cast)
    {
        try { cast(); }
        catch (Exception exception)
        {
            // dotnet adds the class and the number of a load context to its name.
            string message = Regex.Replace(exception.Message, "'\"(\\w+)\" [^']*'", "'$1'");
            Console.WriteLine($"{exception.GetType().Name}: {message}");
        }
    }

    static void Cast<T>(object value) => Show(() => Console.WriteLine((T)value));

    static void Main()
    {
        Cast<string>(new Nested());
        Cast<int?>(new Nested());
        Cast<List<Nested>>(new Dictionary<Nested, int>().Keys);
        Cast<Nested[]>(new Nested[1, 1][]);

        var copy = new AssemblyLoadContext("plugins").LoadFromAssemblyPath(typeof(Program).Assembly.Location);
        Cast<Nested>(Activator.CreateInstance(copy.GetType("Program+Nested")));

        object picky = new Picky();
        Console.WriteLine(picky is IDisposable);
        Cast<IDisposable>(picky);
        Show(() => Array.Copy(new[] { picky }, new IDisposable[1], 1));
    }
}
