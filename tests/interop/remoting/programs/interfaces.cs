using System;
using System.Collections.Generic;
using System.IO;
using Cilbridge;

public interface ILeft { string Name(); }
public interface IRight { string Name(); }
public interface IBox<T> { T Value { get; set; } }

public interface IEverything : ILeft, IRight, IBox<int>, IBox<string[]>
{
    int this[int index] { get; }
    string Label { get; init; }
    string Overridden() => "the interface's";
    string Inherited() => "the default, for " + ((ILeft)this).Name();
    List<int> Listed();
    void Swap(ref int first, in int second);
    T Same<T>(T value) where T : class;
}

public interface IAbsent { void Missing(); }
interface IHidden { void Secret(); }

class Everything : IEverything, IHidden
{
    string ILeft.Name() => "left";
    string IRight.Name() => "right";
    int IBox<int>.Value { get; set; }
    string[] IBox<string[]>.Value { get; set; }
    public int this[int index] => index * 2;
    public string Label { get; init; } = "label";
    public string Overridden() => "the server's";
    public List<int> Listed() => [];
    public void Swap(ref int first, in int second) { }
    public T Same<T>(T value) where T : class => value;
    public void Secret() { }
}

class Program
{
    static void Show(Action action)
    {
        try
        {
            action();
        }
        catch (Exception e)
        {
            Console.WriteLine($"{e.GetType().Name}: {e.Message}");
        }
    }

    static void Main()
    {
        using var server = Remote.Serve(new Everything(), "unix:" + Path.Combine(Path.GetTempPath(), Path.GetRandomFileName()));
        var remote = Remote.Connect<IEverything>(server.Address);

        Console.WriteLine(((ILeft)remote).Name() + " " + ((IRight)remote).Name()); // expect: left right
        ((IBox<int>)remote).Value = 7;
        ((IBox<string[]>)remote).Value = ["eight"];
        Console.WriteLine(Remote.Connect<IBox<int>>(server.Address).Value); // expect: 7
        Console.WriteLine(((IBox<string[]>)remote).Value[0]); // expect: eight
        Console.WriteLine($"{remote[21]} {remote.Label}"); // expect: 42 label
        Console.WriteLine(remote.Overridden()); // expect: the server's
        Console.WriteLine(remote.Inherited()); // expect: the default, for left
        Func<string> name = ((IRight)remote).Name;
        Console.WriteLine(name()); // expect: right
        Console.WriteLine(remote is IAbsent); // expect: False

        int number = 0;
        Show(() => remote.Listed());
        // expect: NotSupportedException: IEverything::Listed cannot be called remotely: System.Collections.Generic.List`1[System.Int32] is not a primitive, an enum, a string or a one-dimensional array of those
        Show(() => remote.Swap(ref number, number));
        // expect: NotSupportedException: IEverything::Swap cannot be called remotely: System.Int32& is not a primitive, an enum, a string or a one-dimensional array of those
        Show(() => remote.Same("text"));
        // expect: NotSupportedException: IEverything::Same cannot be called remotely: it is a generic method
        Show(() => Remote.Connect<IAbsent>(server.Address).Missing());
        // expect: RemoteException: IAbsent::Missing failed: the served object has no such method
        Show(() => Remote.Connect<IHidden>(server.Address));
        // expect: ArgumentException: the interface IHidden is not public
        Show(() => Remote.Connect<string>(server.Address));
        // expect: ArgumentException: System.String is not an interface
        Show(() => Remote.Serve(new object(), server.Address + "2"));
        // expect: ArgumentException: System.Object cannot be served: it implements no public interface
    }
}
