// The processes of the soak: one host, which reports to `run` in lines of JSON, and the peers that it starts.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using Cilbridge;

sealed record Settings(string Command, string Folder, int Seed)
{
    public string Plugin => Path.Combine(Folder, "plugin/Plugin.dll");
    public string HostAddress => $"unix:{Folder}/host.sock";
}

static class Program
{
    const int HostMebibytes = 80; // enough that the old generation is marked concurrently
    const int PeerMebibytes = 2;

    static void Main(string[] arguments)
    {
        var settings = new Settings(arguments[1], arguments[2], int.Parse(arguments[3]));
        if (arguments[0] == "host") RunHost(settings, TimeSpan.FromMilliseconds(int.Parse(arguments[4])));
        else RunPeer(settings, arguments[4]);
    }

    static void RunHost(Settings settings, TimeSpan duration)
    {
        var crew = new Crew(settings.Seed);
        new Thread(() => Report(crew)) { IsBackground = true }.Start();
        var forest = new Forest(HostMebibytes);
        using var server = Remote.Serve(new Service(crew), settings.HostAddress);
        using var peers = new Peers(settings);
        var components = new Components(settings.Plugin, peers);

        crew.Add("heap", threads: 2, forest.Mutate, restMilliseconds: 1);
        crew.Add("handles", threads: 1, new Lifetimes().Round);
        crew.Add("threads", threads: 1, Threading.Round);
        crew.Add("native callbacks", threads: 1, Native.Round, restMilliseconds: 2);
        crew.Add("emitted methods", threads: 1, Emitting.Round);
        crew.Add("remote", threads: 3, peers.Call);
        crew.Add("peers killed", threads: 1, peers.KillOne, restMilliseconds: 1500);
        crew.Add("contexts", threads: 2, components.InContext, restMilliseconds: 100);
        crew.Add("children", threads: 1, components.InChild, restMilliseconds: 2000);

        int checkpoints = Math.Clamp((int)duration.TotalSeconds / 10, 3, 10);
        for (int i = 0; i < checkpoints; i++)
        {
            Thread.Sleep(duration / checkpoints);
            while (!crew.HasAllWorked) Thread.Sleep(50);
            crew.WhileResting(() =>
            {
                forest.CheckAll();
                Console.WriteLine($$"""{"usage": {"host": {{Usage.Measure()}}, "peer": {{peers.Steady.Measure()}} } }""");
                components.CheckFreed();
            });
        }
        crew.Stop();
        PrintCounts(crew);
    }

    static void Report(Crew crew)
    {
        for (; ; Thread.Sleep(1000)) PrintCounts(crew);
    }

    static void PrintCounts(Crew crew) =>
        Console.WriteLine($$"""{"rounds": {{Json.Of(crew.Rounds)}}, "events": {{Json.Of(Events.Counts)}} }""");

    // A peer is the host's client too, so that killing it cuts calls short in both directions.
    static void RunPeer(Settings settings, string address)
    {
        var crew = new Crew(settings.Seed);
        using var server = Remote.Serve(new Service(crew), address, Peers.Options);
        Console.WriteLine(server.Address);
        IService host = Remote.Connect<IService>(settings.HostAddress);
        crew.Add("heap", threads: 1, new Forest(PeerMebibytes).Mutate, restMilliseconds: 10);
        crew.Add("remote", threads: 1, random => Conversation.Round(host, random), restMilliseconds: 2);
        Console.In.ReadToEnd();
        crew.Stop();
    }
}

static class Json
{
    public static string Of(IEnumerable<(string Name, long Value)> members) =>
        $"{{{string.Join(", ", members.Select(member => $"\"{member.Name}\": {member.Value}"))}}}";
}
