// The program and the service that the tests of limits run.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using Cilbridge;

public interface IEcho
{
    int Depth(Chain chain);
}

public class Chain
{
    public Chain Next;
}

public class Echo : IEcho
{
    public int Depth(Chain chain) => chain == null ? 0 : Depth(chain.Next) + 1;
}

static class Program
{
    static readonly Dictionary<string, Action<int>> Trials = new()
    {
        ["Array"] = length => GC.AllocateUninitializedArray<byte>(length),
        ["String"] = length => string.Create(length, 0, (_, _) => { }),
        ["Generic"] = depth => Activator.CreateInstance(Nest(typeof(StrongBox<>), depth)),
        ["Stored"] = depth => RoundTrip(Activator.CreateInstance(Nest(typeof(List<>), depth))),
        ["Overflow"] = Ping,
    };

    // For each argument TRIAL-SIZE, prints "ok" or the exception.
    static void Main(string[] arguments)
    {
        foreach (string[] words in arguments.Select(argument => argument.Split('-')))
        {
            try
            {
                Trials[words[0]](int.Parse(words[1]));
                Console.WriteLine("ok");
            }
            catch (Exception refusal)
            {
                Console.WriteLine($"{refusal.GetType().Name}: {refusal.Message}");
            }
        }
    }

    static Type Nest(Type generic, int depth) =>
        Enumerable.Range(0, depth).Aggregate(typeof(int), (inner, _) => generic.MakeGenericType(inner));

    static void RoundTrip(object value)
    {
        var stream = new MemoryStream();
        Serializer.Serialize(stream, value);
        stream.Position = 0;
        Serializer.Deserialize<object>(stream);
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Ping(int depth) => Pong(depth + 1);

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Pong(int depth) => Ping(depth + 1);
}
