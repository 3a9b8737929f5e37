using System;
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
    void Fill(Span<byte> bytes);
    bool Shift(ref int first, in int second, out string text);
    T Same<T>(T value) where T : class;
}

public interface IAbsent { void Missing(); }
interface IHidden { void Secret(); }

class Everything : IEverything, IHidden, IDisposable
{
    string ILeft.Name() => "left";
    string IRight.Name() => "right";
    int IBox<int>.Value { get; set; }
    string[] IBox<string[]>.Value { get; set; }
    public int this[int index] => index * 2;
    public string Label { get; init; } = "label";
    public string Overridden() => "the server's";
    public void Fill(Span<byte> bytes) { }
    public bool Shift(ref int first, in int second, out string text) => (text = $"{first += second}") != "";
    public void Dispose() { }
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

        int[] numbers = [1, 2];
        Console.WriteLine($"{remote.Shift(ref numbers[0], numbers[1], out string text)} {numbers[0]} {text}"); // expect: True 3 3

        Show(() => remote.Fill([]));
        // expect: NotSupportedException: IEverything::Fill cannot be called remotely: System.Span`1[System.Byte] is a ref struct
        Show(Remote.Connect<IDisposable>(server.Address).Dispose);
        // expect: RemoteException: System.IDisposable::Dispose failed: the served object has no such method
        Show(() => remote.Same("text"));
        // expect: NotSupportedException: IEverything::Same cannot be called remotely: it is a generic method
        Show(() => Remote.Connect<IAbsent>(server.Address).Missing());
        // expect: RemoteException: IAbsent::Missing failed: the served object has no such method
        Show(() => Remote.Connect<IHidden>(server.Address));
        // expect: ArgumentException: the interface IHidden is not public
        Show(() => Remote.Connect<string>(server.Address));
        // expect: ArgumentException: System.String is not an interface, a delegate or a MarshalByRefObject
        Show(() => Remote.Serve(new object(), server.Address + "2"));
        // expect: ArgumentException: System.Object cannot be served: it implements no public interface, and is not a MarshalByRefObject
    }
}
