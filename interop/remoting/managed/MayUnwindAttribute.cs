using System;

namespace Cilbridge;

/// <summary>
/// Marks an import whose native code is safe to unwind, as C++ that holds its resources in destructors is. An exception
/// that leaves a callback under this import then reaches the import's caller, instead of ending the process.
/// </summary>
[AttributeUsage(AttributeTargets.Method, Inherited = false)]
public sealed class MayUnwindAttribute : Attribute;
