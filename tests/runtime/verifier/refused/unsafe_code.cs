// C# that needs `unsafe`, or an API that is as good as it. None of it is invalid.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[StructLayout(LayoutKind.Explicit)]
struct Punned {
  [FieldOffset(0)] public string Text;
  [FieldOffset(0)] public int[] Numbers;
}

static unsafe class Program {
  static int Dereference(int* p) => *p;  // expect unverifiable: ldind.i4: expected System.Int32&, found native int
  static int Pin(int[] a) { fixed (int* p = a) return p[1]; }  // expect unverifiable: stloc: native int is used as the unmanaged pointer System.Int32*
  static int Indirect(delegate*<int> f) => f();  // expect unverifiable: calli: it is never verifiable
  static int Raw() { int* p = stackalloc int[2]; return p[1]; }  // expect unverifiable: memory from localloc may only be
  static Span<int> Forge(nint p) => new((void*)p, 1);  // expect unverifiable: newobj: native int is used as the unmanaged pointer System.Void*
  static string Cast(object o) => Unsafe.As<string>(o);  // expect unverifiable: Unsafe::As is not type safe
  static ref int Step(ref int n) => ref Unsafe.Add(ref n, 1);  // expect unverifiable: Unsafe::Add is not type safe
  static Func<object, string> CastLater() => Unsafe.As<string>;  // expect unverifiable: ldftn: System.Runtime.CompilerServices.Unsafe::As
  static Span<int> Stretch(ref int n) => MemoryMarshal.CreateSpan(ref n, 9);  // expect unverifiable: MemoryMarshal::CreateSpan is not
  static int[] Pun(Punned p) => p.Numbers;  // expect unverifiable: Numbers holds references in memory that has another type
  [SkipLocalsInit] static int Dirty() { Span<int> s = stackalloc int[1]; return s[0]; }  // expect unverifiable: not zeroed

  // In an unsafe context the compiler only warns of these.
  static ref int Local() { int n = 0; return ref n; }  // expect unverifiable: ret: a reference into this method's frame escapes
  static Span<int> Stack() { Span<int> s = stackalloc int[1]; return s[1..]; }  // expect unverifiable: ret: a reference into this
  static Span<int> Scoped(scoped Span<int> s) => s;  // expect unverifiable: ret: a scoped reference escapes
  static ReadOnlySpan<int> Params(params ReadOnlySpan<int> s) => s;  // expect unverifiable: ret: a scoped reference escapes
  static ref int Out(out int n) { n = 0; return ref n; }  // expect unverifiable: ret: a scoped reference escapes
  static void Assign(out Span<int> s) { int n = 0; s = new(ref n); }  // expect unverifiable: escapes into a ref struct of the caller's
  static void Capture(ref int n, ref Span<int> s) => s = new(ref n);  // expect unverifiable: a reference that may only be returned escapes
  static void Mix(ref Holder h) { Span<int> s = stackalloc int[1]; h.Set(s); }  // expect unverifiable: call: a reference into this
  static Holder Inside() { int n = 0; return new Holder { Target = ref n }; }  // expect unverifiable: ret: a reference into this
  static T Launder<T>(scoped T t) where T : allows ref struct => t;  // expect unverifiable: ret: a scoped reference escapes

  static void Main() { }
}

unsafe ref struct Holder {
  public Span<int> Span;
  public ref int Target;
  int own;
  public void Set(Span<int> s) => Span = s;
  public ref int Own() => ref own;  // expect unverifiable: ret: a scoped reference escapes
}
