// Compiled under the name Samples, for Library's second version to refer to: the compiler refuses a cycle that it can see.
namespace Skew;

public class DerivesFromLoop { }
public struct HoldsInner { }
public struct HoldsExpanding<T> { }
