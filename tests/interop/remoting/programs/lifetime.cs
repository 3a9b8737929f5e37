using System;
using System.IO;
using Cilbridge;

public interface ICounter { int Next(); }

struct Counter : ICounter
{
    int count;

    public int Next() => ++count;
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
            Console.WriteLine(e.GetType().Name);
        }
    }

    static void Main()
    {
        string path = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());
        string address = "unix:" + path;
        Show(() => Remote.Connect<ICounter>(address)); // expect: RemoteConnectionException
        Show(() => Remote.Connect<ICounter>("not an address")); // expect: ArgumentException

        var server = Remote.Serve(new Counter(), address);
        Show(() => Remote.Serve(new Counter(), address)); // expect: RemoteException
        var first = Remote.Connect<ICounter>(address);
        var second = Remote.Connect<ICounter>(address);
        Remote.Connect<ICounter>(address);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine($"{first.Next()} {second.Next()}"); // expect: 1 2

        Remote.Disconnect(first);
        Show(() => first.Next()); // expect: RemoteConnectionException
        Show(() => Remote.Disconnect(address)); // expect: ArgumentException
        Console.WriteLine(second.Next()); // expect: 3

        server.Dispose();
        server.Dispose();
        Console.WriteLine(File.Exists(path)); // expect: False
        using var successor = Remote.Serve(new Counter(), address);
        Show(() => second.Next()); // expect: RemoteConnectionException
        Console.WriteLine(Remote.Connect<ICounter>(address).Next()); // expect: 1
    }
}
