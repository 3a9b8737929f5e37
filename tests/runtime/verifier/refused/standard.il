// The rules of ECMA-335 Partition III itself.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly standard { }
.module standard.dll

.assembly extern Absent { }

.class public Base extends [System.Runtime]System.Object {
  .field family int32 kept
  .field public static initonly int32 Fixed
  .field private static int32 secret
  .method public specialname rtspecialname instance void .ctor() {
    ldarg.0
    call instance void [System.Runtime]System.Object::.ctor()
    ret
  }
  .method public newslot virtual instance void Turn() {
    ret
  }
}

.class public Derived extends Base {
  .method public specialname rtspecialname instance void .ctor() {
    ldarg.0
    call instance void [System.Runtime]System.Object::.ctor()  // expect unverifiable: not a constructor of this class or of its base
    ret
  }
  .method public specialname rtspecialname instance void .ctor(int32 n) {
    ldarg.0
    callvirt instance void Base::Turn()  // expect unverifiable: 'this' is used before
    ldnull
    throw
  }
  .method public specialname rtspecialname instance void .ctor(int64 n) {
    .locals init (class Derived copy)
    ldarg.0
    stloc.0
    ldloc.0
    callvirt instance void Base::Turn()  // expect unverifiable: 'this' is used before
    ldnull
    throw
  }
  .method public specialname rtspecialname instance void .ctor(bool flag) {
    ldarg.1
    brtrue.s DONE
    ldarg.0
    call instance void Base::.ctor()  // expect unverifiable: on only some of the paths
  DONE:
    ldnull
    throw
  }
  .method public specialname rtspecialname instance void .ctor(string text) {
    ret  // expect unverifiable: returns before a base constructor
  }
  .method public instance int32 Cousin(class Base other) {
    ldarg.1
    ldfld int32 Base::kept  // expect unverifiable: expected Derived to reach a protected member, found Base
    ret
  }
  .method public instance void SkipsOverride(class Base other) {
    ldarg.1
    call instance void Base::Turn()  // expect unverifiable: without dispatch
    ret
  }
}

.class public abstract sealed Stack extends [System.Runtime]System.Object {
  .method public static void Underflow() {
    nop
    pop  // expect invalid: pop: expected a value, found an empty stack
    ret
  }
  .method public static void Overflow() {
    .maxstack 1
    .locals init (int32 n)
    ldloc.0
    dup  // expect invalid: past its declared maximum of 1
    throw
  }
  .method public static void LeftOver() {
    ldc.i4.0
    ret  // expect invalid: expected an empty stack, found int32
  }
  .method public static void RunsOff() {
    nop
    nop  // expect invalid: runs off the end
  }
  .method public static void NoSuchLocal() {
    nop
    ldloc.1  // expect invalid: index is out of range
    throw
  }
  .method public static void UnevenJoin(bool flag) {
    ldarg.0
    brtrue.s JOIN
    ldnull  // expect invalid: expected 0 on the stack at IL_0004, as on another path, found 1
  JOIN:
    ret
  }
  .method public static void MixedJoin(bool flag) {
    ldnull
    ldarg.0
    brtrue.s JOIN
    pop
    ldc.r4 1  // expect invalid: found float
  JOIN:
    throw
  }
  .method public static void InvalidWins(native int p) {
    ldarg.0
    ldind.i4
    ldnull
    add  // expect invalid: found int32 and null
    throw
  }
  .method public static void StrayPrefix() {
    nop
    volatile.  // expect invalid: it cannot prefix what follows
    ret
  }
  .method public static void TailWithoutRet() {
    tail.
    call void Stack::Underflow()  // expect invalid: not followed by ret
    nop
    ret
  }
}

.class public abstract sealed Handlers extends [System.Runtime]System.Object {
  .method public static void BranchesIn() {
    br.s INSIDE  // expect invalid: a branch enters or leaves
    .try {
      nop
    INSIDE:
      leave.s DONE
    } fault {
      endfinally
    }
  DONE:
    ret
  }
  .method public static void FallsOut() {
    .try {
      nop  // expect invalid: a branch enters or leaves
    } fault {
      endfinally
    }
    ret
  }
  .method public static void LeavesFinally() {
    .try {
      leave.s DONE
    } finally {
      leave.s DONE  // expect invalid: leave exits a finally
    }
  DONE:
    ret
  }
  .method public static void LeavesIntoAnotherTry() {
    .try {
      leave.s NEXT
    } catch [System.Runtime]System.Object {
      leave.s INSIDE  // expect invalid: the middle of a protected region
    }
  NEXT:
    .try {
      nop
    INSIDE:
      leave.s DONE
    } fault {
      endfinally
    }
  DONE:
    ret
  }
  .method public static void EntersLoaded() {
    ldnull
    .try {
      throw  // expect invalid: at the start of a try, found null
    } fault {
      endfinally
    }
  }
  .method public static void StrayRethrow() {
    rethrow  // expect invalid: outside a catch
  }
  .method public static void StrayEndfinally() {
    endfinally  // expect invalid: not directly inside a finally
  }
}

.class public abstract sealed Types extends [System.Runtime]System.Object {
  .method public static void NeedsClass<class T>() {
    ret
  }
  .method public static string Downcast(object o) {
    ldarg.0
    ret  // expect unverifiable: ret: expected System.String, found System.Object
  }
  .method public static object Forged() {
    ldc.i4.1
    ret  // expect invalid: ret: expected System.Object, found int32
  }
  .method public static object& CovariantAddress(string& s) {
    ldarg.0
    ret  // expect unverifiable: expected System.Object&, found System.String&
  }
  .method public static void StoresWider(string& s, object o) {
    ldarg.0
    ldarg.1
    stobj object  // expect unverifiable: expected System.Object&, found System.String&
    ret
  }
  .method public static void StoresOther(string& s, object o) {
    ldarg.0
    ldarg.1
    stind.ref  // expect unverifiable: expected System.String, found System.Object
    ret
  }
  .method public static object NumberAsReference(int64[] a) {
    ldarg.0
    ldc.i4.0
    ldelem.ref  // expect unverifiable: expected an array of references, found System.Int64[]
    ret
  }
  .method public static class [System.Runtime]System.IDisposable BothDisposable(class [System.Runtime]System.IO.Stream a, class [System.Runtime]System.Threading.WaitHandle b) {
    ldarg.0
    dup
    brtrue.s JOIN
    pop
    ldarg.1
  JOIN:
    ret
  }
  .method public static class [System.Runtime]System.IDisposable OneDisposable(class [System.Runtime]System.IO.Stream a, string b) {
    ldarg.0
    dup
    brtrue.s JOIN
    pop
    ldarg.1
  JOIN:
    ret  // expect unverifiable: expected System.IDisposable, found System.Object
  }
  .method public static void OpenConstraint<T>() {
    call void Types::NeedsClass<!!0>()  // expect unverifiable: break their constraints
    ret
  }
  .method public static void Unconstrained<T>(!!0& t) {
    ldarg.0
    constrained. !!0
    callvirt instance void [System.Runtime]System.IDisposable::Dispose()  // expect unverifiable: expected a constrained type that has
    ret
  }
  .method public static int32 Private() {
    ldsfld int32 Base::secret  // expect unverifiable: is not accessible
    ret
  }
  .method public static void InitOnly() {
    ldsflda int32 Base::Fixed
    ldc.i4.0
    stind.i4  // expect unverifiable: expected a writable address
    ret
  }
  .method public static void Reconstructs(class Base b) {
    ldarg.0
    call instance void Base::.ctor()  // expect unverifiable: 'this' of a constructor
    ret
  }
  .method public static class [System.Runtime]System.Action OtherReceiver(class Base a, class Base b) {
    ldarg.0
    ldarg.1
    ldvirtftn instance void Base::Turn()
    newobj instance void [System.Runtime]System.Action::.ctor(object, native int)  // expect unverifiable: from dup and ldvirtftn
    ret
  }
  .method public static void MissingAssembly() {
    nop
    call void [Absent]Thing::Run()  // expect unresolved: Absent
    ret
  }
  .method public static void MissingMethod() {
    nop
    call void [System.Runtime]System.Object::Absent()  // expect unresolved: Absent
    ret
  }
}
