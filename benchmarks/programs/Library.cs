// Workloads that spend their time in the class library. The argument names one. Prints "name nanoseconds checksum".
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

#if !MONO
static class Json
{
    public enum Status { Open, Paid, Shipped }
    public record Line(string Product, int Quantity, decimal Price, double Weight);
    public record Order(long Id, string Customer, DateTime Placed, Status Status, List<Line> Lines, Dictionary<string, string> Notes);

    static List<Order> MakeOrders() => Enumerable.Range(0, 1000).Select(id => new Order(
        id, $"Customer \"{id % 97}\" of Zürich", new DateTime(2020, 1, 1).AddHours(id), (Status)(id % 3),
        Enumerable.Range(0, 1 + id % 7).Select(n => new Line($"product-{id * n}", n + 1, id * 0.25m, id / 7.0)).ToList(),
        new() { ["channel"] = "web", ["reference"] = $"R{id:D8}" })).ToList();

    public static Func<long> Write()
    {
        List<Order> orders = MakeOrders();
        return () => System.Text.Json.JsonSerializer.SerializeToUtf8Bytes(orders).Length;
    }

    public static Func<long> Read()
    {
        byte[] text = System.Text.Json.JsonSerializer.SerializeToUtf8Bytes(MakeOrders());
        return () => System.Text.Json.JsonSerializer.Deserialize<List<Order>>(text).Sum(order => order.Id * order.Lines.Count);
    }
}
#endif

static class Patterns
{
    static readonly string[] Sources =
    {
        @"[\w.+-]+@[\w-]+\.[\w.]+",
        @"(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)",
        @"(?<verb>GET|POST) (?<path>/[^\s?]*)(?:\?(?<query>\S*))?",
        @"(?i)\b(?:timeout|refused)\b",
    };

    public static Func<long> Search(RegexOptions options)
    {
        var log = new StringBuilder();
        for (int i = 0; i < 2000; i++)
        {
            log.Append($"10.{i % 256}.{i * 7 % 256}.{i * 13 % 256} user{i}@example.test {(i % 5 == 0 ? "POST" : "GET")} ");
            log.Append($"/orders/{i}?page={i % 9} took {i % 400} ms and ended {(i % 11 == 0 ? "in a Timeout" : "well")}\n");
        }
        string text = log.ToString();
        Regex[] patterns = Sources.Select(source => new Regex(source, options)).ToArray();
        return () => patterns.Sum(pattern => pattern.Matches(text).Cast<Match>().Sum(match => (long)match.Length));
    }
}

// An echo server and its clients, on loopback in one process.
static class Sockets
{
    const int Connections = 16;
    const int RoundTrips = 200;
    const int MessageBytes = 128;

    static async Task<bool> Receive(Stream stream, byte[] message)
    {
        for (int filled = 0, count; filled < message.Length; filled += count)
        {
            count = await stream.ReadAsync(message, filled, message.Length - filled);
            if (count == 0) return false;
        }
        return true;
    }

    static async Task Serve(Stream stream)
    {
        var message = new byte[MessageBytes];
        while (await Receive(stream, message))
        {
            message[0]++;
            await stream.WriteAsync(message, 0, message.Length);
        }
    }

    static async Task<long> Talk(Stream stream)
    {
        var message = new byte[MessageBytes];
        for (int i = 0; i < RoundTrips; i++)
        {
            await stream.WriteAsync(message, 0, message.Length);
            await Receive(stream, message);
        }
        return message[0];
    }

    public static Func<long> Echo()
    {
        var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        var clients = new List<Stream>();
        for (int i = 0; i < Connections; i++)
        {
            var client = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
            client.Connect(listener.LocalEndpoint);
            clients.Add(new NetworkStream(client));
            _ = Serve(new NetworkStream(listener.AcceptSocket()));
        }
        listener.Stop();
        return () => Task.WhenAll(clients.Select(Talk)).Result.Sum();
    }
}

static class Library
{
    static void Main(string[] names)
    {
        Func<long> work = names[0] switch
        {
#if !MONO
            "write" => Json.Write(),
            "read" => Json.Read(),
#endif
            "interpreted" => Patterns.Search(RegexOptions.None),
            "compiled" => Patterns.Search(RegexOptions.Compiled),
            "echo" => Sockets.Echo(),
            _ => throw new ArgumentException($"there is no workload called {names[0]}"),
        };
        long checksum = 0;
        var times = new List<double>();
        for (var budget = Stopwatch.StartNew(); budget.ElapsedMilliseconds < 2000;)
        {
            var watch = Stopwatch.StartNew();
            checksum = work();
            times.Add(watch.Elapsed.TotalMilliseconds * 1e6);
        }
        Console.WriteLine($"{names[0]} {times.Min():F0} {checksum}");
    }
}
