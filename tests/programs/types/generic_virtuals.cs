// Generic virtual methods dispatch on the object and the type arguments, also ones first made at run time.
using System;

interface IVisitor { string Visit<T>(T value); }
record struct Wrap<T>(T Inner);

class Base : IVisitor
{
    public virtual string Visit<T>(T value) => $"base {typeof(T).Name} {value}";
    public virtual string Nest<T>(T value, int depth) => depth == 0 ? $"{value}" : Nest(new Wrap<T>(value), depth - 1);
}

class Derived<U> : Base { public override string Visit<T>(T value) => $"{typeof(U).Name} over {base.Visit(value)}"; }
class Skips : Derived<long>;
class Hides : Base { public new virtual string Visit<T>(T value) => "hidden"; }
class Explicit : Base, IVisitor { string IVisitor.Visit<T>(T value) => "explicit"; }

struct Counting : IVisitor
{
    int count;
    public string Visit<T>(T value) => $"visit {++count}";
}

static class Program
{
    static string Twice<V>(V visitor) where V : IVisitor => visitor.Visit(1) + ", " + visitor.Visit("s");

    static void Main()
    {
        foreach (Base each in new[] { new Base(), new Derived<string>(), new Skips(), new Hides(), new Explicit() })
        {
            Func<double, string> bound = ((IVisitor)each).Visit;
            Console.WriteLine($"{each.Visit((1L, 2.5, "x"))}; {Twice(each)}; {bound(0.5)}");
        }
        Console.WriteLine($"{Twice(new Counting())}; {Twice<IVisitor>(new Counting())}");
        Console.WriteLine(new Skips().Nest((byte)1, 5));
    }
}
