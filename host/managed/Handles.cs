using System.Runtime.InteropServices;

namespace Cilbridge.Hosting;

// A handle to a type has its TypeView as the target.
internal sealed class Handle(object target, GCHandle pin)
{
    public ulong Id;
    public readonly object Target = target;
    public readonly TypeView View = target as TypeView ?? TypeView.Of(target.GetType());
    public readonly GCHandle Pin = pin;

    public bool IsType => ReferenceEquals(Target, View);

    // What a method receives for it.
    public object Argument => IsType ? View.Type : Target;
}

// An id is an index and a serial number, so a stale one does not find the slot's next tenant. Look-up takes no lock.
internal static class Handles
{
    private static readonly Lock Gate = new();
    private static readonly Stack<uint> Free = new();
    private static Handle?[] slots = new Handle?[64];
    private static uint used;
    private static uint serial;

    public static Handle Add(object target, GCHandle pin = default)
    {
        var handle = new Handle(target, pin);
        lock (Gate)
        {
            uint index = Free.Count > 0 ? Free.Pop() : ++used;
            if (index == slots.Length) Array.Resize(ref slots, slots.Length * 2);
            handle.Id = (ulong)++serial << 32 | index;
            return slots[index] = handle;
        }
    }

    public static Handle? TryFind(ulong id)
    {
        Handle?[] all = Volatile.Read(ref slots);
        return (uint)id < (uint)all.Length && all[(uint)id] is Handle handle && handle.Id == id ? handle : null;
    }

    public static Handle Find(ulong id) =>
        TryFind(id) ?? throw new Refusal(Code.Handle, "the handle was released, its component was unloaded, or it never was one");

    public static void Release(ulong id)
    {
        lock (Gate) Remove(Find(id));
    }

    public static void ReleaseAll(Func<Handle, bool> condition)
    {
        lock (Gate)
        {
            foreach (Handle? handle in slots)
            {
                if (handle != null && condition(handle)) Remove(handle);
            }
        }
    }

    private static void Remove(Handle handle)
    {
        slots[(uint)handle.Id] = null;
        Free.Push((uint)handle.Id);
        if (handle.Pin.IsAllocated) handle.Pin.Free();
    }
}
