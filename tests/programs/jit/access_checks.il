// Private and family members are refused to outsiders, and open to nested and derived types.
.assembly extern System.Runtime { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly extern System.Console { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly access_checks { }

.class public Vault extends [System.Runtime]System.Object {
  .field private static int32 hidden
  .field family static int32 inherited
  .field assembly static int32 shared
  .method private specialname rtspecialname instance void .ctor() {
    ldarg.0 call instance void [System.Runtime]System.Object::.ctor() ret
  }
  .method private static void Hidden() { ret }
  .method family static void Inherited() { ret }
  .method famorassem static void Shared() { ret }

  .class nested private Secret extends [System.Runtime]System.Object { }
  .class nested public Insider extends [System.Runtime]System.Object {
    .method public static void Reach() { call void Vault::Hidden() ldsfld int32 Vault::hidden pop ret }
  }
}

.class public Heir extends Vault {
  .method public static void ReachFamily() { call void Vault::Inherited() ldsfld int32 Vault::inherited pop ret }
  .method public static void ReachPrivate() { call void Vault::Hidden() ret }
}

.class abstract sealed Program extends [System.Runtime]System.Object {
  .method static void PrivateMethod() { call void Vault::Hidden() ret }
  .method static void PrivateMethodAddress() { ldftn void Vault::Hidden() pop ret }
  .method static void PrivateConstructor() { newobj instance void Vault::.ctor() pop ret }
  .method static void PrivateFieldLoad() { ldsfld int32 Vault::hidden pop ret }
  .method static void PrivateFieldStore() { ldc.i4.1 stsfld int32 Vault::hidden ret }
  .method static void PrivateType() { ldc.i4.1 newarr Vault/Secret pop ret }
  .method static void FamilyMethod() { call void Vault::Inherited() ret }
  .method static void FamilyField() { ldsflda int32 Vault::inherited pop ret }
  .method static void AssemblyField() { ldsfld int32 Vault::shared pop ret }
  .method static void FamilyOrAssemblyMethod() { call void Vault::Shared() ret }
  .method static void FromNested() { call void Vault/Insider::Reach() ret }
  .method static void FamilyFromDerived() { call void Heir::ReachFamily() ret }
  .method static void PrivateFromDerived() { call void Heir::ReachPrivate() ret }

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
    ldstr "PrivateMethod" ldftn void Program::PrivateMethod() call void Program::Try(string, native int)
    ldstr "PrivateMethodAddress" ldftn void Program::PrivateMethodAddress() call void Program::Try(string, native int)
    ldstr "PrivateConstructor" ldftn void Program::PrivateConstructor() call void Program::Try(string, native int)
    ldstr "PrivateFieldLoad" ldftn void Program::PrivateFieldLoad() call void Program::Try(string, native int)
    ldstr "PrivateFieldStore" ldftn void Program::PrivateFieldStore() call void Program::Try(string, native int)
    ldstr "PrivateType" ldftn void Program::PrivateType() call void Program::Try(string, native int)
    ldstr "FamilyMethod" ldftn void Program::FamilyMethod() call void Program::Try(string, native int)
    ldstr "FamilyField" ldftn void Program::FamilyField() call void Program::Try(string, native int)
    ldstr "AssemblyField" ldftn void Program::AssemblyField() call void Program::Try(string, native int)
    ldstr "FamilyOrAssemblyMethod" ldftn void Program::FamilyOrAssemblyMethod() call void Program::Try(string, native int)
    ldstr "FromNested" ldftn void Program::FromNested() call void Program::Try(string, native int)
    ldstr "FamilyFromDerived" ldftn void Program::FamilyFromDerived() call void Program::Try(string, native int)
    ldstr "PrivateFromDerived" ldftn void Program::PrivateFromDerived() call void Program::Try(string, native int)
    ret
  }
}
