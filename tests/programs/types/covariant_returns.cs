// An override that narrows its return type takes over every slot that it inherits.
using System;

class Base { public virtual object Make() => "base"; public virtual Base Self<T>() => this; }
class Middle : Base { public override IComparable Make() => "middle"; public override Middle Self<T>() => new(); }
class Leaf : Middle { public override string Make() => "leaf of " + base.Make(); }
class SameType : Middle { public override IComparable Make() => "same type"; }
class Hides : Middle { public new virtual string Make() => "hidden"; }
class Generic<T> : Base where T : class, new() { public override T Make() => new(); }

static class Program
{
    static void Main()
    {
        Base[] all = [new Base(), new Middle(), new Leaf(), new SameType(), new Hides(), new Generic<Leaf>()];
        foreach (Base each in all)
        {
            Console.Write($"{each.Make()}, {(each as Middle)?.Make()}, {(each as Leaf)?.Make()}, ");
            Console.WriteLine($"{new Func<object>(each.Make)()}, {each.Self<int>()}, {(each as Middle)?.Self<string>()}");
        }
    }
}
