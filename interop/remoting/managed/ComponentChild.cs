using System;
using System.Collections.Concurrent;
using System.ComponentModel;
using System.IO;
using System.Runtime.Loader;
using System.Threading;

namespace Cilbridge;

// The interfaces between a host and its child. They are public only because a proxy needs that.
#pragma warning disable CS1591

[EditorBrowsable(EditorBrowsableState.Never)]
public interface IComponentInbox<T>
{
    void Put(T item);
}

[EditorBrowsable(EditorBrowsableState.Never)]
public interface IComponentChild
{
    void Load(string path, string[] hostFiles);

    void SendFactory(string contractName, string[] contractFiles, string inboxAddress);

    void Exit();
}

[EditorBrowsable(EditorBrowsableState.Never)]
public interface IComponentFactory<T>
{
    T Create(string typeName, object?[] arguments);
}

#pragma warning restore CS1591

// The child's side of Isolation.Process. It loads the component as Isolation.Context does, with the host's files standing
// in for the host, so that names bind alike under both.
internal sealed class ComponentChild : IComponentChild
{
    private readonly ConcurrentDictionary<string, string> filesByName = new(StringComparer.OrdinalIgnoreCase);
    private readonly ManualResetEventSlim isAskedToExit = new();
    private Component? component;

    public void Load(string path, string[] hostFiles)
    {
        Remember(hostFiles);
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            filesByName.TryGetValue(name.Name!, out string? file) ? context.LoadFromAssemblyPath(file) : null;
        AppContext.SetData("APP_CONTEXT_BASE_DIRECTORY", Path.GetDirectoryName(path) + "/");
        component = Component.Load(path, Isolation.Context);
    }

    public void SendFactory(string contractName, string[] contractFiles, string inboxAddress)
    {
        Remember(contractFiles);
        Type factory = typeof(Factory<>).MakeGenericType(Type.GetType(contractName, throwOnError: true)!);
        ((Sender)Activator.CreateInstance(factory, component)!).SendTo(inboxAddress);
    }

    public void Exit() => isAskedToExit.Set();

    private static int Main(string[] arguments)
    {
        if (arguments.Length != 1 || !Console.IsInputRedirected)
        {
            Console.Error.WriteLine("Cilbridge.dll is a library. Only Component.Load starts it as a program.");
            return 2;
        }
        ComponentNative.DieWithHost();
        var child = new ComponentChild();
        Remote.Connect<IComponentInbox<IComponentChild>>(arguments[0]).Put(child);
        child.isAskedToExit.Wait();
        Environment.Exit(0); // without waiting for the component's threads
        return 0;
    }

    private void Remember(string[] files)
    {
        foreach (string file in files) filesByName[Path.GetFileNameWithoutExtension(file)] = file;
    }

    private abstract class Sender
    {
        public abstract void SendTo(string inboxAddress);
    }

    private sealed class Factory<T>(Component component) : Sender, IComponentFactory<T> where T : class
    {
        public T Create(string typeName, object?[] arguments) => component.Create<T>(typeName, arguments);

        public override void SendTo(string inboxAddress) => Remote.Connect<IComponentInbox<IComponentFactory<T>>>(inboxAddress).Put(this);
    }
}
