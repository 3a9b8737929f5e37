// Near misses of what the C# compiler emits for stackalloc, constant data and inline arrays.
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly idioms { }
.module idioms.dll

.class public sequential sealed Four extends [System.Runtime]System.ValueType {
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.InlineArrayAttribute::.ctor(int32) = (01 00 04 00 00 00 00 00)
  .field int32 element
}

.class public abstract sealed Helpers extends [System.Runtime]System.Object {
  .method assembly static !!1& InlineArrayElementRef<B, E>(!!0& buffer, int32 index) {
    ldarg.0
    call !!1& [System.Runtime]System.Runtime.CompilerServices.Unsafe::As<!!0, !!1>(!!0&)
    ldarg.1
    call !!0& [System.Runtime]System.Runtime.CompilerServices.Unsafe::Add<!!1>(!!0&, int32)
    ret
  }
  .method assembly static !!1& InlineArrayFirstElementRef<B, E>(!!0& buffer) {
    ldarg.0
    call !!1& [System.Runtime]System.Runtime.CompilerServices.Unsafe::As<!!0, !!1>(!!0&)  // expect unverifiable: Unsafe::As is not type safe
    ldc.i4.8
    call !!0& [System.Runtime]System.Runtime.CompilerServices.Unsafe::Add<!!1>(!!0&, int32)
    ret
  }
}

.class public abstract sealed CheckingHelpers extends [System.Runtime]System.Object {
  .method assembly static !!1& InlineArrayFirstElementRef<B, E>(!!0& buffer) {
    ldarg.0
    ldind.u1
    pop
    ldarg.0
    call !!1& [System.Runtime]System.Runtime.CompilerServices.Unsafe::As<!!0, !!1>(!!0&)
    ret
  }
}

.class public interface abstract IReach {
  .method public static abstract virtual !!1& Reach<B, E>(!!0& buffer) { }
}

.class public sealed Disguised extends [System.Runtime]System.Object implements IReach {
  .method assembly static !!1& InlineArrayFirstElementRef<B, E>(!!0& buffer) {
    .override method !!1& IReach::Reach<[2]>(!!0&)
    ldarg.0
    call !!1& [System.Runtime]System.Runtime.CompilerServices.Unsafe::As<!!0, !!1>(!!0&)  // expect unverifiable: Unsafe::As is not type safe
    ret
  }
}

.data EIGHT_BYTES = int64(1)

.class public abstract sealed Cases extends [System.Runtime]System.Object {
  .field static initonly int64 data at EIGHT_BYTES
  .method public static void Exact(int32 n) {
    .locals init (int32 unused)
    ldarg.0
    conv.u
    ldc.i4.4
    mul.ovf.un
    localloc
    ldarg.0
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(void*, int32)
    pop
    ret
  }
  .method public static void TooLong() {
    .locals init (int32 unused)
    ldc.i4.8
    conv.u
    localloc
    ldc.i4.3
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(void*, int32)  // expect unverifiable: the span may be longer than its memory
    pop
    ret
  }
  .method public static void OtherLength(int32 n, int32 m) {
    .locals init (int32 unused)
    ldarg.0
    conv.u
    ldc.i4.4
    mul.ovf.un
    localloc
    ldarg.1
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(void*, int32)  // expect unverifiable: the span may be longer than its memory
    pop
    ret
  }
  .method public static void ChangedLength(int32 n) {
    .locals init (int32 unused)
    ldarg.0
    conv.u
    ldc.i4.4
    mul.ovf.un
    localloc
    ldc.i4 1000
    starg.s 0
    ldarg.0
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(void*, int32)  // expect unverifiable: the span may be longer than its memory
    pop
    ret
  }
  .method public static void WrappingSize(int32 n) {
    .locals init (int32 unused)
    ldarg.0
    ldc.i4.4
    mul
    localloc
    ldarg.0
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(void*, int32)  // expect unverifiable: the span may be longer than its memory
    pop
    ret
  }
  .method public static void StorePastEnd() {
    .locals init (int32 unused)
    ldc.i4.8
    localloc
    ldc.i4.6
    add
    ldc.i4.0
    stind.i4  // expect unverifiable: may lie outside
    ret
  }
  .method public static void FillPastEnd() {
    .locals init (int32 unused)
    ldc.i4.8
    localloc
    ldc.i4.0
    ldc.i4.s 9
    initblk  // expect unverifiable: within bounds
    ret
  }
  .method public static void CopyPastData() {
    .locals init (int32 unused)
    ldc.i4.s 16
    localloc
    ldsflda int64 Cases::data
    ldc.i4.s 16
    cpblk  // expect unverifiable: within bounds
    ret
  }
  .method public static valuetype [System.Runtime]System.ReadOnlySpan`1<int32> Data() {
    ldsflda int64 Cases::data
    ldc.i4.2
    newobj instance void valuetype [System.Runtime]System.ReadOnlySpan`1<int32>::.ctor(void*, int32)
    ret
  }
  .method public static valuetype [System.Runtime]System.ReadOnlySpan`1<int32> PastData() {
    ldsflda int64 Cases::data
    ldc.i4.3
    newobj instance void valuetype [System.Runtime]System.ReadOnlySpan`1<int32>::.ctor(void*, int32)  // expect unverifiable: the span may be longer than its memory
    ret
  }
  .method public static void InPlacePastData() {
    .locals init (valuetype [System.Runtime]System.ReadOnlySpan`1<int32> s)
    ldloca.s 0
    ldsflda int64 Cases::data
    ldc.i4.3
    call instance void valuetype [System.Runtime]System.ReadOnlySpan`1<int32>::.ctor(void*, int32)  // expect unverifiable: the span may be longer than its memory
    ret
  }
  .method public static void InWrongPlace() {
    .locals init (int32 n)
    ldloca.s 0
    ldsflda int64 Cases::data
    ldc.i4.2
    call instance void valuetype [System.Runtime]System.ReadOnlySpan`1<int32>::.ctor(void*, int32)  // expect unverifiable: found System.Int32&
    ret
  }
  .method public static void InHandler() {
    .locals init (valuetype [System.Runtime]System.Span`1<int32> s)
    .try {
      leave.s DONE
    } finally {
      ldc.i4.4
      localloc  // expect invalid: it is in a handler
      ldc.i4.1
      newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(void*, int32)
      stloc.0
      endfinally
    }
  DONE:
    ret
  }
  .method public static valuetype [System.Runtime]System.Span`1<int32> WritableData() {
    ldsflda int64 Cases::data
    ldc.i4.2
    newobj instance void valuetype [System.Runtime]System.Span`1<int32>::.ctor(void*, int32)  // expect unverifiable: is used as the unmanaged pointer
    ret
  }
  .method public static int32& Last(valuetype Four& four) {
    ldarg.0
    ldc.i4.3
    call !!1& Helpers::InlineArrayElementRef<valuetype Four, int32>(!!0&, int32)
    ret
  }
  .method public static int32& PastLast(valuetype Four& four) {
    ldarg.0
    ldc.i4.4
    call !!1& Helpers::InlineArrayElementRef<valuetype Four, int32>(!!0&, int32)  // expect unverifiable: expected a number known to be from 0 to 3 for an inline array of 4, found 4
    ret
  }
  .method public static int32& AnyIndex(valuetype Four& four, int32 i) {
    ldarg.0
    ldarg.1
    call !!1& Helpers::InlineArrayElementRef<valuetype Four, int32>(!!0&, int32)  // expect unverifiable: found int32
    ret
  }
  .method public static string& OtherElement(valuetype Four& four) {
    ldarg.0
    ldc.i4.0
    call !!1& Helpers::InlineArrayElementRef<valuetype Four, string>(!!0&, int32)  // expect unverifiable: expected an inline array of System.String, found Four
    ret
  }
  .method public static void Loop(valuetype Four& four) {
    .locals init (int32 i)
    ldc.i4.0
    stloc.0
    br.s TEST
  BODY:
    ldarg.0
    ldloc.0
    call !!1& Helpers::InlineArrayElementRef<valuetype Four, int32>(!!0&, int32)
    pop
  STEP:
    ldloc.0
    ldc.i4.1
    add
    stloc.0
  TEST:
    ldloc.0
    ldc.i4.4
    blt.s BODY
    ret
  }
  .method public static void LoopTooFar(valuetype Four& four) {
    .locals init (int32 i)
    ldc.i4.0
    stloc.0
    br.s TEST
  BODY:
    ldarg.0
    ldloc.0
    call !!1& Helpers::InlineArrayElementRef<valuetype Four, int32>(!!0&, int32)  // expect unverifiable: from 0 to 3
    pop
  STEP:
    ldloc.0
    ldc.i4.1
    add
    stloc.0
  TEST:
    ldloc.0
    ldc.i4.5
    blt.s BODY
    ret
  }
  .method public static void LoopBackwards(valuetype Four& four) {
    .locals init (int32 i)
    ldc.i4.0
    stloc.0
    br.s TEST
  BODY:
    ldarg.0
    ldloc.0
    call !!1& Helpers::InlineArrayElementRef<valuetype Four, int32>(!!0&, int32)  // expect unverifiable: from 0 to 3
    pop
  STEP:
    ldloc.0
    ldc.i4.m1
    add
    stloc.0
  TEST:
    ldloc.0
    ldc.i4.4
    blt.s BODY
    ret
  }
  .method public static void LoopThatWraps(valuetype Four& four) {
    .locals init (int32 i)
    ldc.i4.0
    stloc.0
    br.s TEST
  BODY:
    ldarg.0
    ldloc.0
    call !!1& Helpers::InlineArrayElementRef<valuetype Four, int32>(!!0&, int32)  // expect unverifiable: from 0 to 3
    pop
  STEP:
    ldloc.0
    ldc.i4.1
    add
    stloc.0
  TEST:
    ldloc.0
    ldc.i4.4
    blt.s BODY
    br.s STEP
  }
  .method public static void CountedInFinally(valuetype Four& four) {
    .locals init (int32 i)
    ldc.i4.0
    stloc.0
    .try {
      leave.s DONE
    } finally {
      ldc.i4.8
      stloc.0
      endfinally
    }
  DONE:
    ldarg.0
    ldloc.0
    call !!1& Helpers::InlineArrayElementRef<valuetype Four, int32>(!!0&, int32)  // expect unverifiable: from 0 to 3
    pop
    ret
  }
  .method public static void CountedInTry(valuetype Four& four) {
    .locals init (int32 i)
    ldc.i4.0
    stloc.0
    .try {
      ldc.i4.8
      stloc.0
      ldnull
      throw
    } catch [System.Runtime]System.Object {
      leave.s DONE
    }
  DONE:
    ldarg.0
    ldloc.0
    call !!1& Helpers::InlineArrayElementRef<valuetype Four, int32>(!!0&, int32)  // expect unverifiable: from 0 to 3
    pop
    ret
  }
  .method public static int32& OfLocal() {
    .locals init (valuetype Four four)
    ldloca.s 0
    ldc.i4.0
    call !!1& Helpers::InlineArrayElementRef<valuetype Four, int32>(!!0&, int32)
    ret  // expect unverifiable: ret: a reference into this method's frame escapes
  }
  .method public static native int HelperPointer() {
    ldftn !!1& Helpers::InlineArrayElementRef<valuetype Four, int32>(!!0&, int32)  // expect unverifiable: may only be called
    ret
  }
}
