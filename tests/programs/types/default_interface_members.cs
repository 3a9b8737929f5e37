// The most specific default implementation wins, a class's own wins over all, and a struct's default runs on a box.
using System;

interface IShape { string Name() => "shape"; string Describe<T>() => $"{Name()} of {typeof(T).Name}"; }
interface IRound : IShape { string IShape.Name() => "round"; }
interface IFlat : IShape;
interface IBlank : IRound { abstract string IShape.Name(); }
interface ITally { int Count { get; set; } void Add() => Count++; }
interface IKind<T> { string Kind() => typeof(T).Name; }

class Plain : IShape;
class Disc : IFlat, IRound;
class Own : IRound { public virtual string Name() => "own"; }
class Heir : Own { public override string Name() => "heir"; }
class Unrelated : Disc { public string Name() => "not an implementation"; }
class Relisted : Disc, IShape { public string Name() => "relisted"; }
class Filled : IBlank { string IShape.Name() => "filled"; }
class Twice : IKind<int>, IKind<string>;
struct Tally : ITally, IRound { public int Count { get; set; } }

static class Program
{
    static int AddThroughConstraint<T>(T tally) where T : ITally
    {
        tally.Add();
        return tally.Count;
    }

    static void Main()
    {
        IShape[] shapes =
            [new Plain(), new Disc(), new Own(), new Heir(), new Unrelated(), new Relisted(), new Filled(), new Tally()];
        foreach (IShape shape in shapes)
            Console.WriteLine($"{shape.Name()}, {shape.Describe<int>()}, {new Func<string>(shape.Name)()}");
        Console.WriteLine($"{((IKind<int>)new Twice()).Kind()} {((IKind<string>)new Twice()).Kind()}");
        Console.WriteLine($"{AddThroughConstraint(new Tally())} {AddThroughConstraint<ITally>(new Tally())}");
    }
}
