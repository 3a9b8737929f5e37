// An int32 meets a native int with no conversion, which C# never writes. Some instructions extend its sign and some not.
.assembly extern System.Runtime { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly extern System.Console { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly mixed_widths { }

.class abstract sealed Program extends [System.Runtime]System.Object {
  .method static void Show(native int) {
    ldarg.0 conv.i8 call void [System.Console]System.Console::WriteLine(int64)
    ret
  }

  .method static void Compute(int32 narrow, native int wide) noinlining {
    ldarg.1 ldarg.0 add call void Program::Show(native int)
    ldarg.1 ldarg.0 sub call void Program::Show(native int)
    ldarg.1 ldarg.0 div.un call void Program::Show(native int)
    ldarg.1 ldarg.0 rem.un call void Program::Show(native int)
    ldarg.1 ldarg.0 and call void Program::Show(native int)
    ldarg.1 ldarg.0 ceq conv.i call void Program::Show(native int)
    ldarg.1 ldarg.0 cgt conv.i call void Program::Show(native int)
    ldarg.1 ldarg.0 clt.un conv.i call void Program::Show(native int)
    ldarg.1 ldarg.0 cgt.un conv.i call void Program::Show(native int)
    ret
  }

  .method static void Branch(int32 narrow, native int wide) noinlining {
    ldarg.0 ldarg.1 beq L0 ldstr "beq: not taken" call void [System.Console]System.Console::WriteLine(string) L0:
    ldarg.0 ldarg.1 blt L1 ldstr "blt: not taken" call void [System.Console]System.Console::WriteLine(string) L1:
    ldarg.0 ldarg.1 bne.un L2 ldstr "bne.un: not taken" call void [System.Console]System.Console::WriteLine(string) L2:
    ldarg.0 ldarg.1 blt.un L3 ldstr "blt.un: not taken" call void [System.Console]System.Console::WriteLine(string) L3:
    ldarg.0 ldarg.1 bge.un L4 ldstr "bge.un: not taken" call void [System.Console]System.Console::WriteLine(string) L4:
    ldarg.1 ldarg.0 bgt.un L5 ldstr "bgt.un: not taken" call void [System.Console]System.Console::WriteLine(string) L5:
    ldarg.1 ldarg.0 ble.un L6 ldstr "ble.un: not taken" call void [System.Console]System.Console::WriteLine(string) L6:
    ldarg.1 ldc.i4.m1 bne.un L7 ldstr "bne.un: not taken" call void [System.Console]System.Console::WriteLine(string) L7:
    ldarg.1 ldc.i4.m1 blt.un L8 ldstr "blt.un: not taken" call void [System.Console]System.Console::WriteLine(string) L8:
    ret
  }

  .method static void Both(int32 narrow, native int wide) {
    ldarg.0 ldarg.1 call void Program::Compute(int32, native int)
    ldarg.0 ldarg.1 call void Program::Branch(int32, native int)
    ret
  }

  .method static void Main() {
    .entrypoint
    ldc.i4.m1 ldc.i8 0xFFFFFFFF conv.i call void Program::Both(int32, native int)
    ldc.i4.m1 ldc.i8 -1 conv.i call void Program::Both(int32, native int)
    ldc.i4.s -2 ldc.i8 0x100000001 conv.i call void Program::Both(int32, native int)
    ret
  }
}
