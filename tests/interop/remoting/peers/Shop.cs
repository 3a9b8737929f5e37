// A service for `cilbridge serve`, and its C# clients.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Cilbridge;

namespace Shop;

public enum Grade : sbyte { Poor = -1, Fine = 1 }
public record struct Size(bool Tall, int Width);
public abstract record Payment;
public record Cash(long Cents) : Payment;
public record Stamp(Guid Id, DateTime At, DateTimeOffset Local, TimeSpan Took, DateOnly? Day, char Mark, byte[] Data);

public class Item
{
    public string Name;
    public decimal Price;
    public Size Size;
    public Grade Grade;
    public List<string> Tags;
    public Item Spare;
}

public interface IBasket
{
    IReadOnlyList<Item> Items { get; }
    void Put(List<Item> items);
}

public interface IShop
{
    event Action<Size> Resized;
    int ProcessId { get; }
    IBasket Kept { get; set; }
    int Add(int a, int b);
    double Add(double a, double b);
    string Add(string a, string b);
    IBasket NewBasket();
    int CountOf(IBasket basket);
    void Resize(Size size);
    Item Loop(Item item);
    Stamp Restamp(Stamp stamp);
    Payment Refund(Payment payment);
    object Same(object value);
    Dictionary<string, float> Halve(IReadOnlyDictionary<string, float> shares);
    bool TryParse(string text, out int number);
    IAsyncEnumerable<int> Count(int limit);
    void Fail(string message);
    string Hold(int milliseconds, CancellationToken token);
    Task<int> Meet(int parties);
    T Default<T>();
}

class Basket : IBasket
{
    readonly List<Item> items = [];

    public IReadOnlyList<Item> Items => items;
    public void Put(List<Item> more) => items.AddRange(more);
}

public class Store : IShop, IDisposable
{
    readonly TaskCompletionSource<int> meeting = new();
    int arrived;

    public event Action<Size> Resized;
    public int ProcessId => Environment.ProcessId;
    public IBasket Kept { get; set; }
    public int Add(int a, int b) => a + b;
    public double Add(double a, double b) => a + b + 1000;
    public string Add(string a, string b) => a + b;
    public IBasket NewBasket() => new Basket();
    public int CountOf(IBasket basket) => basket.Items.Count;
    public void Resize(Size size) => Resized?.Invoke(size);
    public Item Loop(Item item) => item.Spare = item;
    public Stamp Restamp(Stamp stamp) => stamp with { Local = stamp.Local.ToOffset(TimeSpan.Zero), Day = stamp.Day?.AddDays(1) };
    public Payment Refund(Payment payment) => new Cash(-((Cash)payment).Cents);
    public object Same(object value) => value is "queue" ? new Queue<DayOfWeek>([DayOfWeek.Monday]) : value;
    public Dictionary<string, float> Halve(IReadOnlyDictionary<string, float> shares) =>
        shares.ToDictionary(share => share.Key, share => share.Value / 2, StringComparer.OrdinalIgnoreCase);
    public bool TryParse(string text, out int number) => int.TryParse(text, out number);
    public void Fail(string message) => throw new InvalidOperationException(message);
    public T Default<T>() => default;
    public void Dispose() => Console.WriteLine("disposed");

    public async IAsyncEnumerable<int> Count(int limit)
    {
        for (int i = 1; i <= limit; i++) yield return await Task.FromResult(i);
    }

    public string Hold(int milliseconds, CancellationToken token)
    {
        Console.WriteLine("holding");
        if (token.WaitHandle.WaitOne(milliseconds)) Console.WriteLine("cancelled");
        return "held";
    }

    public Task<int> Meet(int parties)
    {
        if (Interlocked.Increment(ref arrived) == parties) meeting.SetResult(parties);
        return meeting.Task;
    }
}

static class Client
{
    static void Main(string[] arguments)
    {
        var shop = Remote.Connect<IShop>(arguments[0]);
        switch (arguments[1])
        {
            case "hold":
                for (int attempt = 0; attempt < 2; attempt++)
                {
                    try
                    {
                        shop.Hold(Timeout.Infinite, default);
                    }
                    catch (RemoteException e)
                    {
                        Console.WriteLine(e.GetType().Name);
                    }
                }
                break;
            case "lend":
                var basket = new Basket();
                shop.Kept = basket;
                shop.Resized += _ => Console.WriteLine($"{basket.Items.Count} items; home: {shop.Kept == basket}");
                Console.WriteLine("lent");
                Thread.Sleep(Timeout.Infinite);
                break;
            case "borrow":
                shop.Kept.Put([new(), new()]);
                shop.Resize(default);
                break;
        }
    }
}
