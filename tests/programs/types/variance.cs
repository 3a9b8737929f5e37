// Variance decides casts and dispatch for reference type arguments, nested to any depth, and never for value types.
using System;
using System.Collections.Generic;

interface ISource<out T> { T Get(); }
interface ISink<in T> { string Put(T value); }
class Animal;
class Cat : Animal;

class Source<T>(T value) : ISource<T> { public T Get() => value; }
class Sink<T> : ISink<T> { public string Put(T value) => $"{typeof(T).Name} takes {value}"; }

class Exact : ISource<Cat>, ISource<Animal>
{
    Cat ISource<Cat>.Get() => new();
    Animal ISource<Animal>.Get() => new();
}

static class Program
{
    static int Is<T>(object value) => value is T ? 1 : 0;

    static void Main()
    {
        object[] values =
        [
            new Source<Cat>(new()), new Source<int>(1), new Source<Cat[]>([]), new Source<ISink<Animal>>(null),
            new Sink<object>(), new Sink<Cat>(), new Sink<ISink<Cat>>(), new Cat[0], new int[0], new List<Cat>(),
            new Func<Animal, Cat>(_ => null),
        ];
        foreach (object v in values)
        {
            Console.WriteLine(string.Join("", Is<ISource<Animal>>(v), Is<ISource<object>>(v), Is<ISource<uint>>(v),
                Is<ISource<IList<Animal>>>(v), Is<ISource<ISink<Cat>>>(v), Is<ISink<Animal>>(v), Is<ISink<int>>(v),
                Is<ISink<ISink<Animal>>>(v), Is<IEnumerable<object>>(v), Is<IList<Animal>>(v), Is<IList<uint>>(v),
                Is<Func<Cat, Animal>>(v), Is<Func<object, Cat>>(v)) + " " + v.GetType());
        }
        Console.WriteLine($"{((ISource<object>)values[0]).Get()}, {((ISink<Cat>)values[4]).Put(new Cat())}");
        Console.WriteLine($"{((ISource<Animal>)new Exact()).Get()} {((ISource<Cat>)new Exact()).Get()}");
    }
}
