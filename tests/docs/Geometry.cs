// The library of docs/resolution.md. Its second version has lost a method.
using System.Reflection;

#if FIRST
[assembly: AssemblyVersion("1.0.0.0")]
#else
[assembly: AssemblyVersion("2.0.0.0")]
#endif

namespace Geometry;

public class Shape
{
#if FIRST
    public double Area() => 1;
#endif
}
