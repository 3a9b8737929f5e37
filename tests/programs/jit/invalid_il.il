// Invalid IL throws InvalidProgramException when its method is called. `dotnet` lets some of these pass.
.assembly extern System.Runtime { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly extern System.Console { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly invalid_il { }

.class abstract sealed Program extends [System.Runtime]System.Object {
  .method static void Underflow() { pop ret }
  .method static void LeftOnStack() { ldc.i4.1 ret }
  .method static void FallsOffTheEnd() { nop }
  .method static void AddsNull() { ldc.i4.1 ldnull add pop ret }
  .method static void AddsIntToFloat() { ldc.i4.1 ldc.r8 1.0 add pop ret }
  .method static void ShiftsFloat() { ldc.r8 1.0 ldc.i4.1 shl pop ret }
  .method static void NoSuchLocal() { ldloc.3 pop ret }
  .method static void NoSuchArgument() { ldarg.0 pop ret }
  .method static void DepthsDifferAtJoin() { call bool [System.Console]System.Console::get_IsInputRedirected()
    brtrue JOIN ldc.i4.1 JOIN: ret }
  .method static void TypesDifferAtJoin() { call bool [System.Console]System.Console::get_IsInputRedirected()
    brtrue OTHER ldc.r8 1.0 br JOIN OTHER: ldnull JOIN: pop ret }
  .method static void TooFewArguments() { call void [System.Console]System.Console::WriteLine(int32) ret }
  .method static void UnknownOpcode() { .emitbyte 0xA6 ret }
  .method static void BranchPastTheEnd() { .emitbyte 0x2B .emitbyte 0x40 ret }
  .method static void BranchIntoAnOperand() { .emitbyte 0x2B .emitbyte 0x01 ldc.i4 1000 pop ret }
  .method static void RethrowOutsideCatch() { rethrow }
  .method static void EndfinallyOutsideFinally() { endfinally }
  .method static void ReturnFromTry() { .try { ret } finally { endfinally } }
  .method static void BranchIntoHandler() { br INSIDE .try { leave END } finally { nop INSIDE: endfinally } END: ret }
  .method static void LocallocOverOtherValues() { ldc.i4.1 ldc.i4.8 localloc pop pop ret }
  .method static void Valid() { ret }

  .method static void Try(string title, native int code) {
    .locals init (string outcome)
    .try {
      ldarg.1 calli void()
      ldstr "ran" stloc.0
      leave DONE
    } catch [System.Runtime]System.Exception {
      callvirt instance class [System.Runtime]System.Type [System.Runtime]System.Object::GetType()
      callvirt instance string [System.Runtime]System.Reflection.MemberInfo::get_Name()
      stloc.0
      leave DONE
    }
  DONE:
    ldstr "{0}: {1}" ldarg.0 ldloc.0
    call void [System.Console]System.Console::WriteLine(string, object, object)
    ret
  }

  .method static void Main() {
    .entrypoint
    ldstr "Underflow" ldftn void Program::Underflow() call void Program::Try(string, native int)
    // expect: Underflow: InvalidProgramException
    ldstr "LeftOnStack" ldftn void Program::LeftOnStack() call void Program::Try(string, native int)
    // expect: LeftOnStack: InvalidProgramException
    ldstr "FallsOffTheEnd" ldftn void Program::FallsOffTheEnd() call void Program::Try(string, native int)
    // expect: FallsOffTheEnd: InvalidProgramException
    ldstr "AddsNull" ldftn void Program::AddsNull() call void Program::Try(string, native int)
    // expect: AddsNull: InvalidProgramException
    ldstr "AddsIntToFloat" ldftn void Program::AddsIntToFloat() call void Program::Try(string, native int)
    // expect: AddsIntToFloat: InvalidProgramException
    ldstr "ShiftsFloat" ldftn void Program::ShiftsFloat() call void Program::Try(string, native int)
    // expect: ShiftsFloat: InvalidProgramException
    ldstr "NoSuchLocal" ldftn void Program::NoSuchLocal() call void Program::Try(string, native int)
    // expect: NoSuchLocal: InvalidProgramException
    ldstr "NoSuchArgument" ldftn void Program::NoSuchArgument() call void Program::Try(string, native int)
    // expect: NoSuchArgument: InvalidProgramException
    ldstr "DepthsDifferAtJoin" ldftn void Program::DepthsDifferAtJoin() call void Program::Try(string, native int)
    // expect: DepthsDifferAtJoin: InvalidProgramException
    ldstr "TypesDifferAtJoin" ldftn void Program::TypesDifferAtJoin() call void Program::Try(string, native int)
    // expect: TypesDifferAtJoin: InvalidProgramException
    ldstr "TooFewArguments" ldftn void Program::TooFewArguments() call void Program::Try(string, native int)
    // expect: TooFewArguments: InvalidProgramException
    ldstr "UnknownOpcode" ldftn void Program::UnknownOpcode() call void Program::Try(string, native int)
    // expect: UnknownOpcode: InvalidProgramException
    ldstr "BranchPastTheEnd" ldftn void Program::BranchPastTheEnd() call void Program::Try(string, native int)
    // expect: BranchPastTheEnd: InvalidProgramException
    ldstr "BranchIntoAnOperand" ldftn void Program::BranchIntoAnOperand() call void Program::Try(string, native int)
    // expect: BranchIntoAnOperand: InvalidProgramException
    ldstr "RethrowOutsideCatch" ldftn void Program::RethrowOutsideCatch() call void Program::Try(string, native int)
    // expect: RethrowOutsideCatch: InvalidProgramException
    ldstr "EndfinallyOutsideFinally" ldftn void Program::EndfinallyOutsideFinally() call void Program::Try(string, native int)
    // expect: EndfinallyOutsideFinally: InvalidProgramException
    ldstr "ReturnFromTry" ldftn void Program::ReturnFromTry() call void Program::Try(string, native int)
    // expect: ReturnFromTry: InvalidProgramException
    ldstr "BranchIntoHandler" ldftn void Program::BranchIntoHandler() call void Program::Try(string, native int)
    // expect: BranchIntoHandler: InvalidProgramException
    ldstr "LocallocOverOtherValues" ldftn void Program::LocallocOverOtherValues() call void Program::Try(string, native int)
    // expect: LocallocOverOtherValues: InvalidProgramException
    ldstr "Valid" ldftn void Program::Valid() call void Program::Try(string, native int)
    // expect: Valid: ran
    ret
  }
}
