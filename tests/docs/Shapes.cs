// The application of docs/resolution.md, built against the first Geometry.dll.
[assembly: System.Reflection.AssemblyVersion("1.0.0.0")]

Console.WriteLine(new Geometry.Shape().Area());
