using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Threading.Tasks;

namespace Layouts
{
    public struct Empty { }
    public struct Sequential { byte a; long b; short c; }
    [StructLayout(LayoutKind.Auto)] public struct Auto { byte a; long b; short c; Sequential d; byte e; }
    [StructLayout(LayoutKind.Auto)] public struct ThreeBytes { byte a, b, c; }
    [StructLayout(LayoutKind.Auto)] public struct ThreeInts { int a, b, c; }
    [StructLayout(LayoutKind.Auto)] public struct OnlyStructs { Floats3 a; Empty b; }
    public struct HoldsAuto { byte a; ThreeBytes b; ThreeInts c; OnlyStructs d; }
    public struct WithReferences { byte a; string b; int c; object d; }
    [StructLayout(LayoutKind.Sequential, Size = 40)] public struct SizedWithReference { int a; object b; }
    public struct WideWithReference { byte a; Int128 b; object c; }
    public struct HoldsWide { byte a; WideWithReference b; }
    [StructLayout(LayoutKind.Sequential, Pack = 1)] public struct Packed { byte a; int b; }
    [StructLayout(LayoutKind.Sequential, Pack = 1)] public struct PackedAligned { int a; byte b; }
    [StructLayout(LayoutKind.Sequential, Pack = 2)] public struct Packed2 { byte a; Int128 b; }
    [StructLayout(LayoutKind.Sequential, Size = 13)] public struct Sized { int a; byte b; }
    [StructLayout(LayoutKind.Sequential, Size = 2)] public struct Undersized { int a; byte b; }
    [StructLayout(LayoutKind.Explicit)] public struct Union { [FieldOffset(0)] float a; [FieldOffset(0)] int b; }
    [StructLayout(LayoutKind.Explicit)] public struct FloatUnion { [FieldOffset(0)] float a; [FieldOffset(0)] double b; }
    [StructLayout(LayoutKind.Explicit)]
    public struct ReferenceUnion { [FieldOffset(0)] object a; [FieldOffset(0)] string b; [FieldOffset(8)] byte c; }
    [StructLayout(LayoutKind.Explicit)] public struct Overlapping { [FieldOffset(0)] object a; [FieldOffset(4)] int b; }
    [StructLayout(LayoutKind.Explicit)] public struct Misaligned { [FieldOffset(4)] object a; }
    [InlineArray(3)] public struct Inline { WithReferences a; }
    [InlineArray(3)] public struct InlineFloats { float a; }
    [InlineArray(3)] public struct InlinePadded { LongFloat a; }
    public unsafe struct FixedFloats { fixed float a[4]; }
    public unsafe struct FixedBytes { fixed byte a[9]; float b; }
    public struct Floats3 { float a, b, c; }
    public struct LongDouble { long a; double b; }
    public struct LongFloat { long a; float b; }
    public struct DoubleInt { double a; int b; }
    public struct FloatInt { float a; int b; }
    public struct Wide { byte a; Int128 b; Vector256<int> c; Vector64<int> d; }
    public ref struct RefFields { byte a; ref int b; Span<char> c; object d; }
    public class Base { byte a; }
    public class Derived : Base { long b; byte c; short d; object e; Wide f; }
    public class Gap : Base { long b; int c; short d; }
    [StructLayout(LayoutKind.Sequential)] public class SequentialClass { byte a; int b; byte c; }
    [StructLayout(LayoutKind.Sequential)] public class SequentialDerived : SequentialClass { byte d; long e; }
    public class AutoDerived : SequentialClass { byte d; long e; }
    [StructLayout(LayoutKind.Explicit)] public class ExplicitClass { [FieldOffset(8)] object a; [FieldOffset(1)] byte b; }
    public struct Node<T> { static Node<Node<T>>[] next; static Node<T> empty; T value; }
    public struct Id<T> { int value; }
    public struct Recursive : IEquatable<Recursive> { Id<Recursive> a; List<Recursive> b; public bool Equals(Recursive o) => true; }
    public class Outer<T> { public enum Kind : short { } }
    public class Curious<T> where T : Curious<T> { T self; }
    public class Curiouser : Curious<Curiouser> { }
    public class Finalizable { ~Finalizable() { } }
    public class InheritsFinalizer : Finalizable { }
    public class HidesFinalize { protected virtual void Finalize() { } }
}

namespace Dispatch
{
    public interface I { void M(); }
    public class A : I { public virtual void M() { } }
    public class Overrides : A { public override void M() { } }
    public class Hides : A { public new virtual void M() { } }
    public class OverridesHider : Hides { public override void M() { } }
    public class Reimplements : A, I { public new virtual void M() { } }
    public class Explicit : A, I { void I.M() { } }
    public class Relists : Hides, I { }
    public class Unrelated { public virtual void M() { } }
    public class Inherits : Unrelated, I { }

    public interface IDefault { void M() { } }
    public interface IBetter : IDefault { void IDefault.M() { } }
    public interface IAbstractAgain : IBetter { abstract void IDefault.M(); }
    public class UsesDefault : IDefault { }
    public class UsesBetter : IDefault, IBetter { }
    public class IgnoredByDefault : UsesDefault { public virtual void M() { } }
    public class RelistsDefault : IgnoredByDefault, IDefault { }

    public interface ISource<out T> { T Get(); }
    public class ObjectSource : ISource<object> { public object Get() => null; }
    public class StringSource : ObjectSource, ISource<string> { public new string Get() => null; }
    public interface ISink<T> { void Put(T value); }
    public class Sink<T> : ISink<T> { public virtual void Put(int value) { } public virtual void Put(T value) { } }
    public class ListSink<T> : Sink<List<T>> { public override void Put(List<T> value) { } }

    public interface IStatic<T> where T : IStatic<T> { static abstract void Make(); static virtual void Spare() { } }
    public struct Static : IStatic<Static> { public static void Make() { } }
    public class Generic { public virtual void M<T>(T value) { } }
    public class GenericOverride<U> : Generic { public override void M<T>(T value) { } }

    public class Animal { public virtual object Get() => null; }
    public class Dog : Animal { public override Animal Get() => null; }
    public class Puppy : Dog { public override Dog Get() => null; }
    public class Stray : Puppy { public override Dog Get() => null; }
}

namespace Access
{
    public class Host
    {
        private int hidden;
        protected int family;
        internal int inside;
        private class Secret { }
        public class Guest { }
    }
    public class Heir : Host { }
    public class Stranger { }
}

// What Library's second version breaks.
namespace Skew
{
    public class DerivesFromLoop : Library.Loop { }
    public struct HoldsInner { Library.Inner inner; }
    public struct HoldsExpanding<T> { Library.Expanding<T> inner; }
    public class DerivesFromSealed : Library.Sealed { }
    public class Grown : Library.IGrown { }
    public class Diamond : Library.ILeft, Library.IRight { }
    public class OverridesFinal : Library.Final { public override void M() { } }
    public class HoldsRemoved { Library.Removed field; }
    public static class Uses
    {
        static Type Removed() => typeof(Library.Removed);
        static Type Constrained() => typeof(Library.Constrained<string>);
        static void Members(Library.Changed changed) { changed.Field = 1; changed.Method(1, null); changed.Moved(); }
    }
}

// Constructed types, as the types of fields.
public static unsafe class Constructed
{
    public static Layouts.Node<byte> node;
    public static Layouts.Outer<string>.Kind kind;
    public static (byte, long, byte) tuple;
    public static (byte, Layouts.ThreeBytes, object) mixedTuple;
    public static KeyValuePair<byte, string> pair;
    public static ValueTask<decimal> valueTask;
    public static byte? nullableByte;
    public static Int128? nullableWide;
    public static Layouts.WithReferences? nullableReferences;
    public static Vector512<byte> vector;
    public static Dictionary<string, int> dictionary;
    public static List<string> list;
    public static Dispatch.Sink<int> sink;
    public static Dispatch.ListSink<int> listSink;
    public static object anything;
    public static string text;
    public static int integer;
    public static ValueType valueType;
    public static Enum anyEnum;
    public static DayOfWeek day;
    public static Array array;
    public static int[] ints;
    public static uint[] uints;
    public static long[] longs;
    public static nint[] nints;
    public static nuint[] nuints;
    public static DayOfWeek[] days;
    public static bool[] bools;
    public static byte[] bytes;
    public static char[] chars;
    public static ushort[] ushorts;
    public static float[] floats;
    public static object[] objects;
    public static string[] strings;
    public static int[][] jagged;
    public static uint[][] unsignedJagged;
    public static IComparable[] comparables;
    public static int*[] pointers;
    public static uint*[] unsignedPointers;
    public static string[,] stringGrid;
    public static object[,] objectGrid;
    public static Layouts.Inline[,,] cube;
    public static IList untypedList;
    public static IComparable comparable;
    public static IList<uint> uintList;
    public static IList<object> objectList;
    public static IEnumerable<int> intSequence;
    public static IEnumerable<object> objectSequence;
    public static IEnumerable<IEnumerable<char>> nestedSequence;
    public static IEnumerable<uint[]> arraySequence;
    public static IReadOnlyList<string> stringList;
    public static IComparer<object> objectComparer;
    public static IComparer<string> stringComparer;
    public static Func<object, string> narrow;
    public static Func<string, object> broad;
    public static Func<string, int> counting;
    public static Delegate anyDelegate;
    public static delegate*<int, void> managed;
    public static delegate* unmanaged[Cdecl]<int, void> unmanaged;
    public static volatile int modified;
}
