// Compiled twice. Samples.cs is built against the first version and meets the second, which breaks it in ways that no
// compiler would let one assembly break itself.
[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Samples")]

namespace Library;

internal class Shared { }

public interface IRoot { void M() { } }
public interface ILeft : IRoot { void IRoot.M() { } }

#if !SECOND
public class Removed { }
public class Changed { public int Field; public void Method(int a, string b) { } public void Moved() { } }
public class Loop { }
public struct Inner { }
public struct Expanding<T> { }
public class Sealed { }
public class Constrained<T> { }
public interface IGrown { }
public interface IRight : IRoot { }
public class Final { public virtual void M() { } }
#else
public class NewBase<T> { public void Moved() { } }
public class Changed : NewBase<int> { public long Field; public void Method(long a, string b) { } }
public class Loop : Skew.DerivesFromLoop { }
public struct Inner { public Skew.HoldsInner Outer; }
public struct Expanding<T> { public Skew.HoldsExpanding<(T, T)> Next; }
public sealed class Sealed { }
public class Constrained<T> where T : struct { }
public interface IGrown { void Added(); }
public interface IRight : IRoot { void IRoot.M() { } }
public class FinalBase { public virtual void M() { } }
public class Final : FinalBase { public sealed override void M() { } }
#endif
