// A heap that fills up throws, keeps what is in it, and works again once that is let go.
using System;

static class Program
{
    sealed record Link(Link Next, object Item);

    static Link head;

    static void Fill(string what, Func<object> make)
    {
        int made = 0;
        try
        {
            for (; ; made++) head = new Link(head, make());
        }
        catch (OutOfMemoryException)
        {
            int kept = 0;
            for (; head != null; head = head.Next) kept++;
            Console.WriteLine($"{what}: {made > 10} {kept == made}");
        }
    }

    static void Main()
    {
        AppContext.SetData("GCHeapHardLimit", 16UL << 20);
        GC.RefreshMemoryLimit();
        Fill("small", () => new long[20]);                               // expect: small: True True
        Fill("large", () => new byte[200_000]);                          // expect: large: True True
        Fill("pinned", () => GC.AllocateArray<byte>(900, pinned: true)); // expect: pinned: True True
        Console.WriteLine(new byte[12 << 20].Length >> 20);              // expect: 12
    }
}
