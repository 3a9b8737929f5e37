// Addresses that outlive what they point to, and writes through read-only ones.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly lifetimes { }
.module lifetimes.dll

.custom instance void [System.Runtime]System.Runtime.CompilerServices.RefSafetyRulesAttribute::.ctor(int32) = (01 00 0B 00 00 00 00 00)

.class public abstract sealed Cases extends [System.Runtime]System.Object {
  .method public static int32& Same(int32& n) {
    ldarg.0
    ret
  }
  .method public static valuetype [System.Runtime]System.Span`1<int32>& SameSpan(valuetype [System.Runtime]System.Span`1<int32>& s) {
    ldarg.0
    ret
  }
  .method public static void Copy(valuetype [System.Runtime]System.Span`1<int32>& target, valuetype [System.Runtime]System.Span`1<int32> source) {
    ldarg.0
    ldarg.1
    stobj valuetype [System.Runtime]System.Span`1<int32>
    ret
  }
  .method public static void LeavesAsItWas([out] valuetype [System.Runtime]System.Span`1<int32>& s) {
    ret
  }
  .method public static int32& Argument(int32 n) {
    ldarga.s 0
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static int32& ThroughCall() {
    .locals init (int32 n)
    ldloca.s 0
    call int32& Cases::Same(int32&)
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static int32& OnOnePath(int32& other, bool flag) {
    .locals init (int32 n)
    ldarg.0
    ldarg.1
    brtrue.s DONE
    pop
    ldloca.s 0
  DONE:
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static int32& RoundALoop(int32& other) {
    .locals init (int32 n, int32& a, int32& b)
  TOP:
    ldloc.2
    ldloc.0
    brtrue.s MORE
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  MORE:
    pop
    ldloc.1
    stloc.2
    ldloca.s 0
    stloc.1
    br.s TOP
  }
  .method public static int32& Overwritten(int32& other) {
    .locals init (int32 n, int32& a)
    ldloca.s 0
    stloc.1
    ldarg.0
    stloc.1
    ldloc.1
    ret
  }
  .method public static int32& FromFinally(int32& other) {
    .locals init (int32 n, int32& a)
    .try {
      ldarg.0
      stloc.1
      leave.s DONE
    } finally {
      ldloca.s 0
      stloc.1
      endfinally
    }
  DONE:
    ldloc.1
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static int32& FromMidTry(int32& other) {
    .locals init (int32 n, int32& a)
    .try {
      ldloca.s 0
      stloc.1
      ldarg.0
      stloc.1
      leave.s DONE
    } catch [System.Runtime]System.Object {
      leave.s DONE
    }
  DONE:
    ldloc.1
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static valuetype [System.Runtime]System.Span`1<int32> InSpan() {
    .locals init (int32 n)
    ldloca.s 0
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(!0&)
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static int32& OutOfSpan() {
    .locals init (int32 n, valuetype [System.Runtime]System.Span`1<int32> s)
    ldloca.s 0
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(!0&)
    stloc.1
    ldloca.s 1
    ldc.i4.0
    call instance !0& valuetype [System.Runtime]System.Span`1<int32>::get_Item(int32)
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static valuetype [System.Runtime]System.Span`1<int32> StoredByCallee() {
    .locals init (int32 n, valuetype [System.Runtime]System.Span`1<int32> s)
    ldloca.s 1
    ldloca.s 0
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(!0&)
    call void Cases::Copy(valuetype [System.Runtime]System.Span`1<int32>&, valuetype [System.Runtime]System.Span`1<int32>)
    ldloc.1
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static valuetype [System.Runtime]System.Span`1<int32> StoredThroughAlias() {
    .locals init (int32 n, valuetype [System.Runtime]System.Span`1<int32> s, valuetype [System.Runtime]System.Span`1<int32>& r)
    ldloca.s 1
    call valuetype [System.Runtime]System.Span`1<int32>& Cases::SameSpan(valuetype [System.Runtime]System.Span`1<int32>&)
    stloc.2
    ldloc.2
    ldloca.s 0
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(!0&)
    stobj valuetype [System.Runtime]System.Span`1<int32>
    ldloc.1
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static valuetype [System.Runtime]System.Span`1<int32> KeptByOut() {
    .locals init (int32 n, valuetype [System.Runtime]System.Span`1<int32> s)
    ldloca.s 0
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(!0&)
    stloc.1
    ldloca.s 1
    call void Cases::LeavesAsItWas(valuetype [System.Runtime]System.Span`1<int32>&)
    ldloc.1
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static void Relay([out] valuetype [System.Runtime]System.Span`1<int32>& a, valuetype [System.Runtime]System.Span`1<int32>& b, valuetype [System.Runtime]System.Span`1<int32>& c, int32& n) {
    ldarg.0
    ldarg.3
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(!0&)
    stobj valuetype [System.Runtime]System.Span`1<int32>
    ldarg.2
    ldarg.1
    cpobj valuetype [System.Runtime]System.Span`1<int32>
    ret
  }
  .method public static void OutUnderAnotherName(valuetype [System.Runtime]System.Span`1<int32>& callers) {
    .locals init (int32 n, valuetype [System.Runtime]System.Span`1<int32> s)
    ldloca.s 1
    ldloca.s 1
    ldarg.0
    ldloca.s 0
    call void Cases::Relay(valuetype [System.Runtime]System.Span`1<int32>&, valuetype [System.Runtime]System.Span`1<int32>&, valuetype [System.Runtime]System.Span`1<int32>&, int32&)  // expect unverifiable: escapes into a ref struct of the caller's
    ret
  }
  .method public static void OutApart(valuetype [System.Runtime]System.Span`1<int32>& callers) {
    .locals init (int32 n, valuetype [System.Runtime]System.Span`1<int32> s)
    ldloca.s 1
    ldarg.0
    ldarg.0
    ldloca.s 0
    call void Cases::Relay(valuetype [System.Runtime]System.Span`1<int32>&, valuetype [System.Runtime]System.Span`1<int32>&, valuetype [System.Runtime]System.Span`1<int32>&, int32&)
    ret
  }
  .method public static void IntoCallers(valuetype [System.Runtime]System.Span`1<int32>& s) {
    .locals init (int32 n)
    ldarg.0
    ldloca.s 0
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(!0&)
    stobj valuetype [System.Runtime]System.Span`1<int32>  // expect unverifiable: a reference into this method's frame escapes into a ref struct of the caller's
    ret
  }
  .method public static int32& InTypedReference() {
    .locals init (int32 n)
    ldloca.s 0
    mkrefany int32
    refanyval int32
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static int32& IntoTailCall() {
    .locals init (int32 n)
    ldloca.s 0
    tail.
    call int32& Cases::Same(int32&)  // expect unverifiable: escapes into a tail call
    ret
  }
  .method public static object InBox(valuetype [System.Runtime]System.Span`1<int32> s) {
    ldarg.0
    box valuetype [System.Runtime]System.Span`1<int32>  // expect invalid: cannot be boxed
    ret
  }
  .method public static void WritesIn(int32& n) {
    .param [1]
    .custom instance void [System.Runtime]System.Runtime.CompilerServices.IsReadOnlyAttribute::.ctor() = (01 00 00 00)
    ldarg.0
    ldc.i4.0
    stind.i4  // expect unverifiable: expected a writable address, found readonly System.Int32&
    ret
  }
  .method public static void LendsIn(int32& n) {
    .param [1]
    .custom instance void [System.Runtime]System.Runtime.CompilerServices.IsReadOnlyAttribute::.ctor() = (01 00 00 00)
    .locals init (int32& r)
    ldarg.0
    stloc.0
    ldloc.0
    call int32& Cases::Same(int32&)  // expect unverifiable: expected a writable address
    pop
    ret
  }
  .method public static int32& OpensView(valuetype [System.Runtime]System.ReadOnlySpan`1<int32> s) {
    ldarga.s 0
    ldc.i4.0
    call instance !0& modreq([System.Runtime]System.Runtime.InteropServices.InAttribute) valuetype [System.Runtime]System.ReadOnlySpan`1<int32>::get_Item(int32)
    ret  // expect unverifiable: expected a writable address
  }
  .method public static class Picker Loosens() {
    ldnull
    ldftn int32& Cases::Same(int32&)
    newobj instance void Picker::.ctor(object, native int)  // expect unverifiable: Cases::Same does more with its references than Picker allows
    ret
  }
}

.class public sealed Picker extends [System.Runtime]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime { }
  .method public virtual instance int32& Invoke(int32& n) runtime {
    .param [1]
    .custom instance void [System.Runtime]System.Runtime.CompilerServices.ScopedRefAttribute::.ctor() = (01 00 00 00)
  }
}

.class public interface abstract IPicker {
  .method public newslot abstract virtual instance int32& Pick(int32& n) {
    .param [1]
    .custom instance void [System.Runtime]System.Runtime.CompilerServices.ScopedRefAttribute::.ctor() = (01 00 00 00)
  }
}

.class public Implicit extends [System.Runtime]System.Object implements IPicker {
  .method public newslot virtual instance int32& Pick(int32& n) {
    ldarg.1  // expect unverifiable: than IPicker::Pick allows
    ret
  }
}

.class public Explicit extends [System.Runtime]System.Object implements IPicker {
  .method private newslot virtual instance int32& Other(int32& n) {
    .override IPicker::Pick
    ldarg.1  // expect unverifiable: than IPicker::Pick allows
    ret
  }
}

.class public Strict extends [System.Runtime]System.Object {
  .method public newslot virtual instance int32& Choose(int32& n) {
    .param [1]
    .custom instance void [System.Runtime]System.Runtime.CompilerServices.ScopedRefAttribute::.ctor() = (01 00 00 00)
    ldnull
    throw
  }
}

.class public Loose extends Strict {
  .method public virtual instance int32& Choose(int32& n) {
    ldarg.1  // expect unverifiable: than Strict::Choose allows
    ret
  }
}

.class public abstract LooseAbstract extends Strict {
  .method public abstract virtual instance int32& Choose(int32& n) { }
}

.class public LooseHeir extends LooseAbstract {
  .method public virtual instance int32& Choose(int32& n) {
    ldarg.1  // expect unverifiable: than Strict::Choose allows
    ret
  }
}

.class public Unaware extends [System.Runtime]System.Object {
  .method public newslot virtual instance int32& Pick(int32& n) {
    ldarg.1
    ret
  }
}

.class public Inherits extends Unaware implements IPicker {
  .method public specialname rtspecialname instance void .ctor() {
    ldnull  // expect unverifiable: the inherited Unaware::Pick does more with its references than IPicker::Pick allows
    throw
  }
}
