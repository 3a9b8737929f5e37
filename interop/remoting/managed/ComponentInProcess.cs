using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Cilbridge;

// The host's side of Isolation.Process. The child runs ComponentChild.Main, and hands objects over by calling an inbox.
internal sealed class ComponentInProcess : Component
{
    // A closed connection keeps its descriptor until its proxies are finalized, so ending many is a reason to collect.
    private const int ChildrenPerCollection = 32;

    private static readonly TimeSpan StartLimit = TimeSpan.FromSeconds(60);
    private static readonly TimeSpan ExitLimit = TimeSpan.FromSeconds(1);

    // The child dies when its standard input closes, so that must not be left to a finalizer while proxies are in use.
    private static readonly HashSet<ComponentInProcess> running = [];
    private static int childrenEnded;

    private readonly Lock gate = new();
    private readonly Process process = new();
    private readonly RemoteOptions options;
    private readonly List<RemoteServer> inboxes = [];
    private readonly Dictionary<Type, object> factories = [];
    private IComponentChild? child;
    private Task? exit;
    private int processId;
    private int isDisposed;

    // A runtime may be destroyed in a process that goes on.
    static ComponentInProcess() => AppDomain.CurrentDomain.ProcessExit += (_, _) =>
    {
        ComponentInProcess[] left;
        lock (running) left = [.. running];
        foreach (ComponentInProcess component in left) component.Dispose();
    };

    public ComponentInProcess(string path, TimeSpan callTimeout) : base(path)
    {
        options = new RemoteOptions { CallTimeout = callTimeout };
        try
        {
            child = Remote.WithTimeout(Receive<IComponentChild>(Start), StartLimit);
            child.Load(path, ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")!).Split(':'));
        }
        catch
        {
            Dispose();
            throw;
        }
    }

    public override int ProcessId => processId;

    public override void Unload() => Dispose();

    public override void Dispose()
    {
        if (Interlocked.Exchange(ref isDisposed, 1) != 0) return;
        if (exit != null) EndChild();
        lock (gate)
        {
            foreach (RemoteServer inbox in inboxes) inbox.Dispose();
            inboxes.Clear();
            factories.Clear();
            child = null;
            process.Dispose();
        }
        lock (running) running.Remove(this);
        if (Interlocked.Increment(ref childrenEnded) % ChildrenPerCollection == 0) GC.Collect();
    }

    private protected override T Instantiate<T>(string typeName, object?[] arguments)
    {
        try
        {
            return FactoryFor<T>().Create(typeName, arguments);
        }
        catch (RemoteConnectionException) when (isDisposed == 0 && exit!.Wait(ExitLimit))
        {
            throw Ended();
        }
    }

    private void Start(string address)
    {
        string library = typeof(Component).Assembly.Location;
        string program = System.IO.Path.GetFullPath("../../bin/cilbridge", library);
        if (!File.Exists(program)) throw new FileNotFoundException($"Isolation.Process needs {program}.", program);
        string[] checks = ComponentNative.IsVerifying() ? ["--verify"] : [];
        string[] arguments = ["run", "--framework", ComponentContract.FrameworkFolder, .. checks, library, address];
        process.StartInfo = new ProcessStartInfo(program, arguments) { RedirectStandardInput = true };
        process.Start();
        processId = process.Id;
        exit = process.WaitForExitAsync();
        lock (running) running.Add(this);
    }

    // It gets a moment to run its ProcessExit handlers.
    private void EndChild()
    {
        try
        {
            if (child != null) Remote.WithTimeout(child, ExitLimit).Exit();
            process.WaitForExit(ExitLimit);
        }
        catch (Exception failure) when (failure is RemoteException or TimeoutException)
        {
            // It has gone already, or is stuck.
        }
        process.StandardInput.Dispose();
        process.Kill();
        process.WaitForExit();
    }

    private IComponentFactory<T> FactoryFor<T>() where T : class
    {
        lock (gate)
        {
            ObjectDisposedException.ThrowIf(isDisposed != 0, typeof(Component));
            if (factories.TryGetValue(typeof(T), out object? known)) return (IComponentFactory<T>)known;
            if (!typeof(T).IsInterface && !typeof(T).IsAssignableTo(typeof(MarshalByRefObject)))
            {
                throw new ArgumentException($"{typeof(T)} cannot cross processes: it is neither an interface nor a MarshalByRefObject.");
            }
            string[] files = [.. ComponentContract.AssembliesOf(typeof(T)).Select(assembly => assembly.Location)];
            var factory = Receive<IComponentFactory<T>>(address => child!.SendFactory(typeof(T).AssemblyQualifiedName!, files, address));
            factories.Add(typeof(T), factory);
            return factory;
        }
    }

    // The socket's name is needed only until the child has connected, so nothing is left behind if the host is killed.
    private T Receive<T>(Action<string> askToSend) where T : class
    {
        DirectoryInfo folder = Directory.CreateTempSubdirectory("cilbridge-");
        try
        {
            var inbox = new Inbox<T>();
            inboxes.Add(Remote.Serve(inbox, $"unix:{folder.FullName}/inbox", options));
            askToSend(inboxes[^1].Address);
            return Task.WaitAny([inbox.Item.Task, exit!], StartLimit) switch
            {
                0 => inbox.Item.Task.Result,
                1 => throw Ended(),
                _ => throw new TimeoutException($"The process for {Path} did not answer within {StartLimit.TotalSeconds} seconds."),
            };
        }
        finally
        {
            folder.Delete(recursive: true);
        }
    }

    private RemoteConnectionException Ended() => new($"The process of {Path} has ended with status {process.ExitCode}.");

    private sealed class Inbox<T> : IComponentInbox<T>
    {
        public TaskCompletionSource<T> Item { get; } = new();

        public void Put(T item) => Item.TrySetResult(item);
    }
}
