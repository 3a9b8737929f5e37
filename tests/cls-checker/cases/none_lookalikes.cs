// expect: none
// Compliant declarations that resemble violations.
using System;
using System.Collections;
using System.Collections.Generic;
using System.ComponentModel;
using System.Diagnostics.CodeAnalysis;
using System.Threading.Tasks;

[assembly: CLSCompliant(true)]

namespace Lib;

public class Shape
{
    public virtual Shape Copy() => this;
    public int Size;
    protected internal virtual void Draw() { }
    protected class Brush { }
    protected void Paint(Brush brush) { }
    protected class Palette { public Brush First; }
    ~Shape() { }
}

public class Circle : Shape, IConvertibleToText
{
    public Circle(bool wide) : this(wide ? 2 : throw new ArgumentException()) { }
    public Circle(int? radius) : this(radius ?? 0, radius switch { > 1 => "big", _ => "small" }) { }
    public Circle(int radius, string label) { }
    public override Circle Copy() => this;
    public new void Size() { }
    protected internal override void Draw() { }
    protected Brush Outline;
    public string Text { get; set; }
    public Int128 Area;
}

public interface IConvertibleToText
{
    string Text { get; }
    [CLSCompliant(false)] uint Hash() => 0;
    static virtual int Width => 80;
}

public class Box<T>
{
    public enum State { Empty, Full }
    protected class Lid { }
    public void Put(T item) { }
    public void Put<U>(T item) { }
    public void Put(T[] items) { }
    public void Put(int[,] items) { }
    public void Put(List<T[]> items) { }
    public const State Initial = State.Empty;
}

public class Box { public const nint Handle = 4; }
public class TextBox : Box<string> { protected Lid Cover; }

public class Sorted<T, U> where T : class, IEnumerable<object>, U, new() { }
public class Variant<T> : Sorted<T, object> where T : List<string>, new() { }
public class Same<T> : Sorted<T, T> where T : class, IEnumerable<object>, new() { }
public class Made<T> where T : new() { }
public class Valued<T> : Made<T> where T : unmanaged { }
public class Listed<T> where T : IEnumerable { }
public class Chained<T, U> : Listed<T> where T : U where U : IList<int> { }

public readonly struct Money
{
    public Money(int cents) : this() { }
    public static explicit operator int(Money m) => 0;
    public static explicit operator long(Money m) => 0;
    public static explicit operator checked int(Money m) => 0;
    public static explicit operator checked long(Money m) => 0;
    public static Money Zero() { var m = new Money(0); m.ToString(); return m; }
}

public class NoteAttribute<T>(T value) : Attribute { public object Extra = value; }

[Note<int>(1, Extra = Box<int>.State.Full)]
public class Worker
{
    [DefaultValue(DayOfWeek.Monday)] public DayOfWeek Day { get; set; }
    [DefaultValue(null)] public string Name { get; set; }
    public int Größe, 名前;
    public void Match([StringSyntax("Regex")] string pattern) { }
    public void Fail<T>(T error) where T : Exception => throw error;
    public void Choose(bool a) => throw (a ? new FormatException() : (Exception)new TimeoutException());
    public async Task Close() { try { Choose(true); } finally { await Task.Yield(); } }
}
