// Managed caller to managed callee: on cilbridge, or with MONO on Mono Remoting. measure.h has the method.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
#if MONO
using System.Runtime.Remoting;
using System.Runtime.Remoting.Channels;
using System.Runtime.Remoting.Channels.Tcp;
#else
using Cilbridge;
#endif

public interface IToken { int Number { get; } }

public interface IBench
{
    int Add(int a, int b);
    Task<int> AddAsync(int a, int b);
    byte[] Echo(byte[] data);
    IToken Exchange(IToken token);
    long ResidentBytes { get; }
}

class Token : IToken
{
    public int Number => 1;
}

class Bench : MarshalByRefObject, IBench
{
    public int Add(int a, int b) => a + b;
    public Task<int> AddAsync(int a, int b) => Task.FromResult(a + b);
    public byte[] Echo(byte[] data) => data;
    public IToken Exchange(IToken token) => new Token();
    public long ResidentBytes => Environment.WorkingSet;
}

static class Program
{
#if MONO
    const int InFlight = 2; // each takes a thread at both ends, and its server is slow to add more
#else
    const int InFlight = 64;
#endif
    const int Batch = 2048;

    static void Main(string[] arguments)
    {
        if (arguments[0] == "serve")
        {
            Console.WriteLine(Serve(arguments[1]));
            Thread.Sleep(Timeout.Infinite);
        }
        IBench bench = Connect(arguments[1]);
        if (arguments[0] == "memory")
        {
            ReportMemory(bench);
            return;
        }
        var data = new byte[1 << 20];
        double call = MedianSeconds(() => Require(bench.Add(1, 2) == 3));
        double rate = Batch / MedianSeconds(() => Task.WaitAll(Enumerable.Range(0, InFlight).Select(_ => Lane(bench)).ToArray()));
        double echo = MedianSeconds(() => Require(bench.Echo(data).Length == data.Length));
        Console.WriteLine(FormattableString.Invariant($"{{\"call_us\": {call * 1e6}, \"calls_per_s\": {rate}, \"echo_ms\": {echo * 1e3}}}"));
    }

#if MONO
    static string Serve(string path)
    {
        var channel = new TcpServerChannel(new Dictionary<string, string> { ["port"] = "0", ["bindTo"] = "127.0.0.1" }, null);
        ChannelServices.RegisterChannel(channel, false);
        RemotingServices.Marshal(new Bench(), "bench");
        return channel.GetUrlsForUri("bench")[0];
    }

    static IBench Connect(string address) => (IBench)RemotingServices.Connect(typeof(IBench), address);

    // Remoting cannot return a task.
    static Task Lane(IBench bench) => Task.Factory.StartNew(() =>
    {
        for (int i = 0; i < Batch / InFlight; i++) Require(bench.Add(i, 1) == i + 1);
    }, TaskCreationOptions.LongRunning);
#else
    static string Serve(string path) => Remote.Serve(new Bench(), "unix:" + path).Address;

    static IBench Connect(string address) => Remote.Connect<IBench>(address);

    static async Task Lane(IBench bench)
    {
        for (int i = 0; i < Batch / InFlight; i++) Require(await bench.AddAsync(i, 1) == i + 1);
    }
#endif

    // Each call passes a fresh remote object, and gets another back.
    static void ReportMemory(IBench bench)
    {
        for (int calls = 1; calls <= 1_000_000; calls++)
        {
            Require(bench.Exchange(new Token()) != null);
            if (calls % 100_000 == 0) Console.WriteLine($"{calls} {Environment.WorkingSet} {bench.ResidentBytes}");
        }
    }

    static double MedianSeconds(Action work)
    {
        var times = new List<long>();
        for (int phase = 0; phase < 2; phase++)
        {
            times.Clear();
            for (long start = Stopwatch.GetTimestamp(), end = start + Stopwatch.Frequency * 3 / 10; start < end;)
            {
                work();
                long now = Stopwatch.GetTimestamp();
                times.Add(now - start);
                start = now;
            }
        }
        times.Sort();
        return (double)times[times.Count / 2] / Stopwatch.Frequency;
    }

    static void Require(bool condition)
    {
        if (!condition) throw new InvalidOperationException("a result is wrong");
    }
}
