// expect: 21 Lib.Sometimes; 21 Lib.Chatty; 22 Lib.Looping; 22 Lib.Root.Reset; 40 Lib.Thrower.ViaLocal; 40 Lib.Thrower.EitherWay; 40 Lib.Thrower.Bare; 40 Lib.Thrower.InHandler; 37 Lib.Alarm.Rang
// What a linear scan of the IL gets wrong, one way or the other.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly r21_r22_r40_flow
{
  .custom instance void [mscorlib]System.CLSCompliantAttribute::.ctor(bool) = (01 00 01 00 00)
}

.class public Lib.Root extends [mscorlib]System.Object
{
  .field public int32 Depth
  .method public specialname rtspecialname instance void .ctor()
  {
    ldarg.0 callvirt instance void [mscorlib]System.Object::.ctor() ret
  }
  .method public instance void Reset() { ldarg.0 call instance void Lib.Root::.ctor() ret }
}

.class public Lib.Branching extends Lib.Root
{
  .method public specialname rtspecialname instance void .ctor(class Lib.Root other)
  {
    .locals init (class Lib.Branching self)
    ldarg.1 ldfld int32 Lib.Root::Depth brtrue second
    ldarg.0 call instance void Lib.Root::.ctor() ret
  second:
    ldarg.0 stloc.0 ldloc.0 call instance void Lib.Root::.ctor() ret
  }
}

.class public Lib.Sometimes extends Lib.Root
{
  .method public specialname rtspecialname instance void .ctor(bool skip)
  {
    ldarg.1 brtrue done
    ldarg.0 call instance void Lib.Root::.ctor()
  done:
    ret
  }
}

.class public Lib.Chatty extends Lib.Root
{
  .method public specialname rtspecialname instance void .ctor()
  {
    ldarg.0 call instance string [mscorlib]System.Object::ToString() pop
    ldarg.0 call instance void Lib.Root::.ctor() ret
  }
}

.class public Lib.Looping extends Lib.Root
{
  .method public specialname rtspecialname instance void .ctor(bool more)
  {
  again:
    ldarg.0 call instance void Lib.Root::.ctor()
    ldarg.1 brtrue again
    ret
  }
}

.class public Lib.Thrower extends [mscorlib]System.Object
{
  .method public static void ViaLocal() { .locals init (object o) ldstr "no" stloc.0 ldloc.0 throw }
  .method public static void Bare() { newobj instance void [mscorlib]System.Object::.ctor() throw }
  .method public static void Unknown(object o) { ldarg.0 throw }
  .method public static void EitherWay(bool which)
  {
    ldarg.0 brtrue number
    ldstr "no" br join
  number:
    ldc.i4.1 box [mscorlib]System.Int32
  join:
    throw
  }
  .method public static void Perhaps(bool which)
  {
    ldarg.0 brtrue text
    newobj instance void [mscorlib]System.Exception::.ctor() br join
  text:
    ldstr "no"
  join:
    throw
  }
  .method public static void InHandler()
  {
    .try { leave done } catch [mscorlib]System.Object { pop ldc.i4.0 newarr [mscorlib]System.Object throw }
  done:
    ret
  }
}

.class public Lib.Alarm extends [mscorlib]System.Object
{
  .method public specialname instance void add_Rang(class [mscorlib]System.Action h) { ret }
  .method public specialname instance void remove_Rang(class [mscorlib]System.Action h) { ret }
  .method public specialname instance void add_Rang(class [mscorlib]System.EventHandler h) { ret }
  .method public specialname instance void remove_Rang(class [mscorlib]System.EventHandler h) { ret }
  .event [mscorlib]System.Action Rang
  {
    .addon instance void Lib.Alarm::add_Rang(class [mscorlib]System.Action)
    .removeon instance void Lib.Alarm::remove_Rang(class [mscorlib]System.Action)
  }
  .event [mscorlib]System.EventHandler Rang
  {
    .addon instance void Lib.Alarm::add_Rang(class [mscorlib]System.EventHandler)
    .removeon instance void Lib.Alarm::remove_Rang(class [mscorlib]System.EventHandler)
  }
}
