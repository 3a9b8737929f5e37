// Built in three versions. The third lacks a member of the others.
using System.Collections.Generic;
using System.Reflection;

#if V1
[assembly: AssemblyVersion("1.0.0.0")]
#elif V2
[assembly: AssemblyVersion("2.0.0.0")]
#else
[assembly: AssemblyVersion("3.0.0.0")]
#endif

public static class Library<T>
{
#if V1 || V2
    public static string Describe(List<T> unused) => "Library " + typeof(Library<>).Assembly.GetName().Version.Major;
#endif
}
