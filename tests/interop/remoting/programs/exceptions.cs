using System;
using System.IO;
using System.Runtime.CompilerServices;
using Cilbridge;

public class OverdrawnException(long amount, Exception inner) : Exception("overdrawn", inner)
{
    public long Amount { get; } = amount;
}

public class PriceException(decimal price) : Exception
{
    public override string Message => $"costs {price}";
}

public class GenericException<T>() : Exception("generic");

public interface IThrower { void Throw(string what); }

class Thrower : IThrower
{
    static Exception Lattice(int depth) => depth > 0 && Lattice(depth - 1) is var inner ? new AggregateException("", inner, inner) : new Exception("");

    [MethodImpl(MethodImplOptions.NoInlining)]
    public void Throw(string what) => throw what switch
    {
        "contract" => new OverdrawnException(12, new IOException("disk", 28)),
        "range" => new ArgumentOutOfRangeException("count", 5, "too many"),
        "other assembly" => new UriFormatException("bad"),
        "aggregate" => new AggregateException("both", new FormatException("one"), new TimeoutException("two")),
        "lattice" => Lattice(16),
        "price" => new PriceException(3m),
        "connection" => new RemoteConnectionException("the server's own"),
        _ => (Exception)new GenericException<int>(),
    };
}

class Program
{
    static void Main()
    {
        using var server = Remote.Serve(new Thrower(), "unix:" + Path.Combine(Path.GetTempPath(), Path.GetRandomFileName()));
        var remote = Remote.Connect<IThrower>(server.Address);
        Exception Thrown(string what)
        {
            try
            {
                remote.Throw(what);
                return null;
            }
            catch (Exception e)
            {
                return e;
            }
        }

        var overdrawn = (OverdrawnException)Thrown("contract");
        Console.WriteLine($"{overdrawn.Message} {overdrawn.Amount}"); // expect: overdrawn 12
        var inner = (IOException)overdrawn.InnerException;
        Console.WriteLine($"{inner.Message} {inner.HResult}"); // expect: disk 28
        Console.WriteLine(overdrawn.StackTrace.StartsWith("   at Thrower.Throw(")); // expect: True

        var range = (ArgumentOutOfRangeException)Thrown("range");
        Console.WriteLine($"{range.ParamName} {range.ActualValue}"); // expect: count 5
        Console.WriteLine(range.Message == new ArgumentOutOfRangeException("count", 5, "too many").Message); // expect: True

        Console.WriteLine(Thrown("other assembly").GetType()); // expect: System.UriFormatException

        var aggregate = (AggregateException)Thrown("aggregate");
        Console.WriteLine(aggregate.Message); // expect: both (one) (two)
        Console.WriteLine(aggregate.InnerExceptions[0] == aggregate.InnerException); // expect: True

        Console.WriteLine(((PriceException)Thrown("price")).Message); // expect: costs 3

        Console.WriteLine(Thrown("lattice").GetType().Name); // expect: RemoteException

        // These cannot be rebuilt as themselves.
        foreach (string what in new[] { "generic", "connection" })
        {
            var standIn = (RemoteException)Thrown(what);
            Console.WriteLine($"{standIn.GetType().Name} for {standIn.RemoteType}: {standIn.Message}");
        }
        // expect: RemoteException for GenericException`1[System.Int32]: generic
        // expect: RemoteException for Cilbridge.RemoteConnectionException: the server's own
    }
}
