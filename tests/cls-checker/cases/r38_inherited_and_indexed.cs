// expect: 38 Lib.TextSink.Put; 16 Lib.Table.Item; 16 Lib.Table.Rows; 38 Lib.Table..ctor; 11 Lib.Handler.Invoke; 11 Lib.Table.Changed; 2 Lib.Raw.Inner; 20 Lib.Sink.Length; 19 Lib.IShared.Default
using System;

[assembly: CLSCompliant(true)]

namespace Lib;

public abstract class Sink<T>
{
    public void Put(T item) { }
    [CLSCompliant(false)] public abstract uint Length { get; }
}

public abstract class TextSink : Sink<string>
{
    public void Put(ref string item) { }
}

public delegate void Handler(uint code);
public interface IShared { static IShared Default => null; }
[CLSCompliant(false)] public class Raw { [CLSCompliant(true)] public class Inner { } }

public class Table
{
    public Table(int size) { }
    public Table(in int size) { }
    public int this[int[] key] => 0;
    public int this[int[,] key] => 0;
    public void Rows(string[] names) { }
    public void Rows(int[][] cells) { }
    public event Action<ushort> Changed { add { } remove { } }
}
