// Bodies that look harmless, but for what their types declare.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly declarations { }
.module declarations.dll

.class public sealed TwoWays extends [System.Runtime]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime { }
  .method public virtual instance void Invoke(string text) runtime { }
  .method public virtual instance void Invoke(int64 number) runtime { }
}

.class public sealed OddlyMade extends [System.Runtime]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(string target, object code) {
    ldnull
    throw
  }
  .method public virtual instance void Invoke(string text) runtime { }
}

.class public Unsealed extends [System.Runtime]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime { }
  .method public virtual instance void Invoke() runtime { }
}

.class public Forged extends Unsealed {
  .method public specialname rtspecialname instance void .ctor(native int code) {
    ldarg.0
    ldnull
    ldarg.1
    call instance void Unsealed::.ctor(object, native int)  // expect unverifiable: a delegate may only be made with newobj
    ret
  }
}

.class public explicit sealed Either extends [System.Runtime]System.ValueType {
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00)
  .field [0] public int64& number
  .field [0] public string& text
}

.class public Open extends [System.Runtime]System.Object {
  .method public newslot virtual instance object Widen<T>(!!0 item) {
    ldnull
    ret
  }
}

.class public Narrower extends Open {
  .method public virtual instance object Widen<class T>(!!0 item) {
    ldarg.1  // expect unverifiable: asks more of its type arguments than Open::Widen
    ret
  }
}

.class public Bounded extends Open {
  .method public virtual instance object Widen<([System.Runtime]System.IDisposable) T>(!!0 item) {
    ldnull  // expect unverifiable: asks more of its type arguments than Open::Widen
    ret
  }
}

.class public abstract sealed Cases extends [System.Runtime]System.Object {
  .method public static void Take(string text) {
    ret
  }
  .method public static object WithTwoInvokes() {
    ldnull
    ldftn void Cases::Take(string)
    newobj instance void TwoWays::.ctor(object, native int)  // expect unverifiable: not a well-formed delegate
    ret
  }
  .method public static object WithOddConstructor() {
    ldnull
    ldftn void Cases::Take(string)
    newobj instance void OddlyMade::.ctor(string, object)  // expect unverifiable: not a well-formed delegate
    ret
  }
  .method public static string ThroughOverlap(valuetype Either both) {
    ldarg.0
    ldfld string& Either::text  // expect unverifiable: memory that has another type too
    ldind.ref
    ret
  }
  .method public static !!0 UnboxAnything<T>(object boxed) {
    ldarg.0
    unbox !!0  // expect unverifiable: may be a reference type or a Nullable
    ldobj !!0
    ret
  }
  .method public static !!0 UnboxStruct<valuetype T>(object boxed) {
    ldarg.0
    unbox !!0
    ldobj !!0
    ret
  }
  .method public static object[] Covariant<T>(!!0[] items) {
    ldarg.0
    ret  // expect unverifiable: expected System.Object[], found T[]
  }
  .method public static object BoundByClass<class U, (!!0) T>(!!1 item) {
    ldarg.0
    ret  // expect unverifiable: expected System.Object, found T
  }
}
