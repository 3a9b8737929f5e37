using System.Runtime.InteropServices;

namespace Work;

public class Counter
{
    public long Total { get; set; }

    public static int Add(int a, int b) => a + b;

    public static string Echo(string text) => text;

    public long Step(int by) => Total += by;

    [UnmanagedCallersOnly]
    public static int AddUnmanaged(int a, int b) => a + b;

    // Under CoreCLR: gives the C++ loop the same method.
    private static unsafe void Main(string[] arguments)
    {
        var measure = (delegate* unmanaged<delegate* unmanaged<int, int, int>, void>)NativeLibrary.GetExport(NativeLibrary.Load(arguments[0]), "measure");
        measure(&AddUnmanaged);
    }
}
