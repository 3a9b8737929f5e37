// The parts of the class library that hold threads, descriptors and process-wide callbacks.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;
using Cilbridge;

namespace Subject;

public static class Services
{
    private static readonly List<object> LeftOpen = [];

    // It closes nothing.
    public static string UseAll()
    {
        Console.Write(".");
        var ticked = new TaskCompletionSource();
        LeftOpen.Add(new Timer(_ => ticked.TrySetResult(), null, 1, 1));
        int pooled = Task.Run(() => 42).Result;

        (Socket client, Socket server) = ConnectedPair();
        byte[] received = new byte[1];
        Task<int> receiving = server.ReceiveAsync(received);
        client.Send([7]);
        receiving.Wait();
        LeftOpen.Add(server.ReceiveAsync(new byte[1]));

        ticked.Task.Wait();
        return $"{pooled} {received[0]} {RunChild(3)}";
    }

    public static int RunChild(int status)
    {
        Process child = Process.Start(new ProcessStartInfo("/bin/sh", ["-c", $"exit {status}"]) { RedirectStandardOutput = true })!;
        LeftOpen.Add(child);
        child.WaitForExit();
        return child.ExitCode;
    }

    // Returns the id of a child that lives until its input is closed.
    public static int BlockEverywhere(string folder)
    {
        Process child = Process.Start(new ProcessStartInfo("/bin/cat") { RedirectStandardInput = true, RedirectStandardOutput = true })!;
        (Socket client, Socket server) = ConnectedPair();
        Socket listener = Listen();
        var pipe = new System.IO.Pipes.AnonymousPipeServerStream();
        string address = $"unix:{folder}/socket";
        LeftOpen.AddRange([child, new FileSystemWatcher(folder) { EnableRaisingEvents = true }, Remote.Serve(new Account(), address)]);
        LeftOpen.Add(new FileStream(folder + "/temporary", FileMode.Create, FileAccess.Write, FileShare.None, 1, FileOptions.DeleteOnClose));
        IAccount proxy = Remote.Connect<IAccount>(address);
        Action[] waits =
        [
            () => server.Receive(new byte[1]),
            () => client.Poll(-1, SelectMode.SelectRead),
            () => listener.Accept(),
            () => child.StandardOutput.ReadLine(),
            () => pipe.Write(new byte[1 << 20]),
            () => proxy.Sleep(Timeout.Infinite),
            () => Thread.Sleep(Timeout.Infinite),
            () => { while (true) { } },
        ];
        foreach (Action wait in waits) new Thread(() => wait()).Start();
        Thread.Sleep(300);
        return child.Id;
    }

    public static void ReadInNativeCode(int descriptor, Action started) => new Thread(() =>
    {
        byte value = 0;
        read(-1, ref value, 1); // so that it is bound and compiled
        started();
        read(descriptor, ref value, 1);
    }) { Name = "reader" }.Start();

    public static void WaitAfter(Action started)
    {
        started();
        Thread.Sleep(Timeout.Infinite);
    }

    public static void OnExit(Action action) => AppDomain.CurrentDomain.ProcessExit += (_, _) => action();

    public static void OnSignal(int signal, Action action) => LeftOpen.Add(PosixSignalRegistration.Create((PosixSignal)signal, context =>
    {
        context.Cancel = true;
        action();
    }));

    private static Socket Listen()
    {
        var listener = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        listener.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        listener.Listen();
        LeftOpen.Add(listener);
        return listener;
    }

    private static (Socket Client, Socket Server) ConnectedPair()
    {
        Socket listener = Listen();
        var client = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        client.Connect(listener.LocalEndPoint!);
        LeftOpen.Add(client);
        return (client, listener.Accept());
    }

    [DllImport("libc")]
    private static extern nint read(int descriptor, ref byte buffer, nint count);
}
