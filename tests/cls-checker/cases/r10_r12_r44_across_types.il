// expect: 10 Lib.Exposed.Finalize; 10 Lib.TextCell.Store; 12 Lib.Outer.Leak; 12 Lib.Outer.Many; 44 Lib.Wrapped; 38 Lib.Outer.Tag
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly r10_r12_r44_across_types
{
  .custom instance void [mscorlib]System.CLSCompliantAttribute::.ctor(bool) = (01 00 01 00 00)
}

.class public Lib.Exposed extends [mscorlib]System.Object
{
  .method public virtual instance void Finalize() { ret }
}

.class public Lib.Cell`1<T> extends [mscorlib]System.Object
{
  .method family newslot virtual instance void Store(!0 item) { ret }
}
.class public Lib.TextCell extends class Lib.Cell`1<string>
{
  .method public virtual instance void Store(string item) { ret }
}

.class private Lib.Secret extends [mscorlib]System.Object { }
.class public Lib.Outer extends [mscorlib]System.Object
{
  .class nested family Part extends [mscorlib]System.Object { }
  .field public class Lib.Outer/Part Leak
  .field public class Lib.Cell`1<class Lib.Secret[]> Many
  .method public static void Tag(int32 n) { ret }
  .method public static void Tag(int32 modopt([mscorlib]System.Runtime.CompilerServices.IsLong) n) { ret }
}

.class public Lib.Wrapped`1<T> extends class Lib.Cell`1<valuetype [mscorlib]System.Nullable`1<!0>> { }
