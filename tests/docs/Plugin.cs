// The component that Holders.cs fails to unload.
using System.Runtime.CompilerServices;

namespace Plugin;

public class Item : IProgress<Action>
{
    public int Version() => 1;

    void IProgress<Action>.Report(Action action) => Run(action);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Run(Action action)
    {
        action();
        Console.Out.Flush();  // so that the call above is no tail call
    }
}
