using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Cilbridge;

// The host's peers. The first is never killed, so that its growth can be measured; each other is replaced when it is.
sealed class Peers : IDisposable
{
    const int KilledStatus = 128 + 9;

    public static readonly RemoteOptions Options = new() { Token = Environment.GetEnvironmentVariable("SOAK_TOKEN") };

    sealed class Peer(Process process, string address)
    {
        public readonly Process Process = process;
        public readonly string Address = address;
        public readonly IService Service = Remote.Connect<IService>(address, Options);
        public volatile bool IsKilled;
    }

    readonly Settings settings;
    readonly Peer[] peers;

    public Peers(Settings settings)
    {
        this.settings = settings;
        peers = [.. Enumerable.Range(0, 3).Select(slot => Start(slot, settings.Seed + slot + 1))];
    }

    public IService Steady => peers[0].Service;

    public void Call(Random random)
    {
        Peer peer = peers[random.Next(peers.Length)];
        try
        {
            switch (random.Next(40))
            {
                case 0: CallOnNewConnection(peer, random); break;
                case 1: Check.Equal(7, peer.Service.AddTo(Steady.NewCounter(3), 4)); break; // through this process
                default: Conversation.Round(peer.Service, random); break;
            }
        }
        catch (RemoteConnectionException) when (peer.IsKilled)
        {
            Events.Count("calls to a killed peer");
        }
    }

    public void KillOne(Random random)
    {
        int slot = random.Next(1, peers.Length);
        Peer victim = peers[slot];
        victim.IsKilled = true;
        victim.Process.Kill();
        Reap(victim, KilledStatus);
        peers[slot] = Start(slot, random.Next(1 << 20));
    }

    public void Dispose()
    {
        foreach (Peer peer in peers) Reap(peer, 0);
    }

    static void CallOnNewConnection(Peer peer, Random random)
    {
        IService service = Remote.Connect<IService>(peer.Address, Options);
        Conversation.Round(service, random);
        Remote.Disconnect(service);
        Events.Count("connections");
    }

    static void Reap(Peer peer, int status)
    {
        using Process process = peer.Process;
        process.StandardInput.Close();
        process.WaitForExit();
        process.StandardOutput.Close();
        Check.Equal(status, process.ExitCode);
    }

    Peer Start(int slot, int seed)
    {
        string address = slot == 2 ? "tcp://127.0.0.1:0" : $"unix:{settings.Folder}/{slot}.sock";
        string[] arguments = ["run", typeof(Peers).Assembly.Location, "peer", settings.Command, settings.Folder, $"{seed}", address];
        var process = Process.Start(new ProcessStartInfo(settings.Command, arguments) { RedirectStandardInput = true, RedirectStandardOutput = true });
        return new Peer(process, process.StandardOutput.ReadLine() ?? throw new IOException("a peer did not start"));
    }
}
