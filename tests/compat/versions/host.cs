// Loads all the components that it is given at once, in each kind of isolation, and has each write an order as JSON.
using System;
using System.Linq;
using Cilbridge;

foreach (Isolation isolation in Enum.GetValues<Isolation>())
{
    Component[] components = [.. args.Select(path => Component.Load(path, isolation))];
    IWriter[] writers = [.. components.Select(component => component.Create<IWriter>("Writer"))];
    foreach (IWriter writer in writers) Console.WriteLine(writer.Write(new Order(7, "bolts")));
    foreach (Component component in components) component.Dispose();
}

public record Order(int Id, string Item);

public interface IWriter
{
    string Write(Order order);
}
