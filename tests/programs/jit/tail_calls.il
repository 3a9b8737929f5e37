// Tail calls use no stack, also when the callee takes more stack arguments than the caller, or a large struct.
.assembly extern System.Runtime { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly extern System.Console { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly tail_calls { }

.class sequential sealed Big extends [System.Runtime]System.ValueType {
  .field public int64 sum
  .field public string text
  .field public float64 unused
  .field public int64 rounds
}

.class abstract sealed Program extends [System.Runtime]System.Object {
  .method static int64 Narrow(int64 n, int64 sum) {
    .maxstack 10
    ldarg.0 brtrue MORE
    ldarg.1 ret
  MORE:
    ldarg.0 ldarg.1 ldc.i8 2 ldc.i8 3 ldc.i8 4 ldc.i8 5 ldc.i8 6 ldc.i8 7 ldarg.0 ldc.i8 9
    tail. call int64 Program::Wide(int64, int64, int64, int64, int64, int64, int64, int64, int64, int64)
    ret
  }

  // Its stack arguments change places, so they cannot be overwritten one at a time.
  .method static int64 Wide(int64, int64, int64, int64, int64, int64, int64, int64, int64, int64) {
    .maxstack 11
    ldarg.0 ldarg.1 ldarg.2 ldarg.3 ldarg.s 4 ldarg.s 5 ldarg.s 9 ldarg.s 8 ldarg.s 7 ldarg.s 6
    ldftn int64 Program::Swapped(int64, int64, int64, int64, int64, int64, int64, int64, int64, int64)
    tail. calli int64(int64, int64, int64, int64, int64, int64, int64, int64, int64, int64)
    ret
  }

  .method static int64 Swapped(int64, int64, int64, int64, int64, int64, int64, int64, int64, int64) {
    ldarg.0 ldc.i8 1 sub
    ldarg.1 ldarg.s 6 ldarg.s 7 mul add ldarg.s 8 ldarg.s 9 sub add
    tail. call int64 Program::Narrow(int64, int64)
    ret
  }

  .method static valuetype Big Pack(int32 n, int64 sum, string text) {
    .locals init (valuetype Big big)
    ldloca.s 0 ldarg.1 stfld int64 Big::sum
    ldloca.s 0 ldarg.2 stfld string Big::text
    ldloca.s 0 ldarg.0 conv.i8 stfld int64 Big::rounds
    ldloc.0
    tail. call valuetype Big Program::Unpack(valuetype Big)
    ret
  }

  .method static valuetype Big Unpack(valuetype Big big) {
    ldarg.0 ldfld int64 Big::rounds brtrue MORE
    ldarg.0 ret
  MORE:
    ldarg.0 ldfld int64 Big::rounds conv.i4 ldc.i4.1 sub
    ldarg.0 ldfld int64 Big::sum ldc.i8 3 add
    ldarg.0 ldfld string Big::text
    tail. call valuetype Big Program::Pack(int32, int64, string)
    ret
  }

  .method static string Virtual(object target) {
    ldarg.0 tail. callvirt instance string [System.Runtime]System.Object::ToString() ret
  }

  .method static void Main() {
    .entrypoint
    ldc.i8 1000000 ldc.i8 0 call int64 Program::Narrow(int64, int64)
    call void [System.Console]System.Console::WriteLine(int64)
    ldc.i4 1000000 ldc.i8 0 ldc.i4.s 42 box [System.Runtime]System.Int32 call string Program::Virtual(object)
    call valuetype Big Program::Pack(int32, int64, string)
    dup ldfld int64 Big::sum call void [System.Console]System.Console::WriteLine(int64)
    ldfld string Big::text call void [System.Console]System.Console::WriteLine(string)
    ret
  }
}
