// The program whose import docs/native-interop.md remaps.
using System.Runtime.InteropServices;

class App
{
    [DllImport("IMAGING.DLL")] static extern void Resize();

    static void Main() => Resize();
}
