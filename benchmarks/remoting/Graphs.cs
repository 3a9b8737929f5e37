// Writes one graph to a stream and reads it back: with Cilbridge.Serializer, or with the argument "json", with
// System.Text.Json. The graph is a tree, so that JSON needs no reference handling.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text.Json;
using Cilbridge;

public enum Status { Open, Paid, Shipped }
public record struct Place(double Latitude, double Longitude);
public record Customer(Guid Id, string Name, string Email, Place Place);
public record Line(string Product, int Quantity, decimal Price);
public record Order(long Number, DateTime Placed, Status Status, Customer Customer, List<Line> Lines, Dictionary<string, int> Tags);

static class Program
{
    static List<Order> MakeOrders()
    {
        var random = new Random(1);
        Line MakeLine(int _) => new($"product {random.Next(10_000)}", random.Next(1, 9), random.Next(100_000) / 100m);
        Order MakeOrder(int number) => new(
            number, DateTime.UnixEpoch.AddSeconds(random.Next()), (Status)random.Next(3),
            new(new Guid(random.GetItems<byte>([1, 77, 200], 16)), $"Customer {number}", $"customer{number}@example.org",
                new(random.Next(90_0000) / 1e4, random.Next(180_0000) / 1e4)),
            [.. Enumerable.Range(0, random.Next(1, 10)).Select(MakeLine)],
            new() { ["priority"] = random.Next(5), ["region"] = random.Next(50) });
        return [.. Enumerable.Range(0, 1000).Select(MakeOrder)];
    }

    static void Main(string[] arguments)
    {
        bool isJson = arguments[0] == "json";
        List<Order> orders = MakeOrders(), copy = null;
        var stream = new MemoryStream();
        double write = MedianMilliseconds(() =>
        {
            stream.SetLength(0);
            if (isJson) JsonSerializer.Serialize(stream, orders);
            else Store(stream, orders);
        });
        double read = MedianMilliseconds(() =>
        {
            stream.Position = 0;
            copy = isJson ? JsonSerializer.Deserialize<List<Order>>(stream) : Load(stream);
        });
        if (JsonSerializer.Serialize(copy) != JsonSerializer.Serialize(orders)) throw new InvalidDataException("the copy differs");
        Console.WriteLine(FormattableString.Invariant($"{{\"write_ms\": {write}, \"read_ms\": {read}, \"bytes\": {stream.Length}}}"));
    }

    // Apart, so that dotnet never looks for Cilbridge.dll.
    static void Store(Stream stream, List<Order> orders) => Serializer.Serialize(stream, orders);

    static List<Order> Load(Stream stream) => Serializer.Deserialize<List<Order>>(stream);

    // The first second and a half is for tiered compilation.
    static double MedianMilliseconds(Action work)
    {
        var times = new List<double>();
        for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < 2 || times.Count == 0;)
        {
            TimeSpan start = clock.Elapsed;
            work();
            if (start.TotalSeconds > 1.5) times.Add((clock.Elapsed - start).TotalMilliseconds);
        }
        times.Sort();
        return times[times.Count / 2];
    }
}
