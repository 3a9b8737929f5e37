// A weak reference that dies gives up its handle. One that is revived shows it: its target lives, and it has none.
using System;
using System.Runtime.CompilerServices;

class Holder(object target, bool tracks)
{
    public static Holder Revived;
    public readonly WeakReference Plain = new(target, tracks);
    public readonly WeakReference<object> Generic = new(target, tracks);

    ~Holder() => Revived = this;
}

static class Program
{
    static readonly object target = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Drop(bool tracks) => _ = new Holder(target, tracks);

    static void Main()
    {
        var living = new WeakReference<object>(target);
        foreach (bool tracks in new[] { false, true })
        {
            Drop(tracks);
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Console.WriteLine($"{Holder.Revived.Plain.IsAlive} {Holder.Revived.Generic.TryGetTarget(out _)} {living.TryGetTarget(out _)}");
        }
    }
}
