// Drives one NuGet package through a task and prints the results. With no argument, lists the packages.
using System.Reflection;
using System.Security.Cryptography;

var drivers = typeof(DrivesAttribute).Assembly.GetTypes()
    .Where(type => type.Namespace == "Drivers")
    .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
    .Where(method => method.IsDefined(typeof(DrivesAttribute)))
    .ToDictionary(method => method.GetCustomAttribute<DrivesAttribute>().Package);

if (args.Length == 0)
{
    foreach (var (package, method) in drivers.OrderBy(driver => driver.Key))
        Console.WriteLine($"{package}\t{method.GetCustomAttribute<DrivesAttribute>().Task}");
}
else if (drivers[args[0]].Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null) is Task running)
{
    await running;
}

[AttributeUsage(AttributeTargets.Method)]
sealed class DrivesAttribute(string package, string task) : Attribute
{
    public string Package => package;
    public string Task => task;
}

public enum Status { Open, Shipped }

public class Line
{
    public string Product { get; set; }
    public int Quantity { get; set; }
    public decimal Price { get; set; }

    public override string ToString() => $"{Quantity} x {Product} at {Price}";
}

public class Order
{
    public int Id { get; set; }
    public string Customer { get; set; }
    public Status Status { get; set; }
    public DateTime Placed { get; set; }
    public List<Line> Lines { get; set; } = [];

    public override string ToString() => $"{Id} {Customer} {Status} {Placed:s} [{string.Join("; ", Lines)}]";
}

static class Sample
{
    public static List<Order> Orders(int count) => [.. Enumerable.Range(1, count).Select(Order)];

    public static Order Order(int id) => new()
    {
        Id = id,
        Customer = new[] { "Zoë", "O'Neil, \"Pat\"", "李" }[id % 3],
        Status = (Status)(id % 2),
        Placed = new DateTime(2024, 2, 27, 8, 30, 0, DateTimeKind.Utc).AddDays(id),
        Lines = [new() { Product = "bolt", Quantity = id, Price = 0.25m }, new() { Product = "nut", Quantity = 7, Price = id * 1.5m }],
    };

    public static string Digest(ReadOnlySpan<byte> bytes) => $"{bytes.Length} bytes, {Convert.ToHexString(SHA256.HashData(bytes))}";

    public static void Show<T>(IEnumerable<T> items) => Console.WriteLine(string.Join("\n", items));
}
