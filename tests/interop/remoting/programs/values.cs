using System;
using System.IO;
using System.Linq;
using Cilbridge;

public enum Colour : byte { Red, Green = 200 }

public interface IValues
{
    string Show(bool a, sbyte b, double c, char d, bool e, short f, float g, ulong h, Colour i, nint j, uint k);
    bool Not(bool value);
    sbyte Echo(sbyte value);
    float Echo(float value);
    double Echo(double value);
    long Echo(long value);
    Colour Echo(Colour value);
    string Echo(string value);
    bool[] Echo(bool[] value);
    byte[] Echo(byte[] value);
    char[] Echo(char[] value);
    double[] Echo(double[] value);
    Colour[] Echo(Colour[] value);
    string[] Echo(string[] value);
    int[][] Echo(int[][] value);
}

class Values : IValues
{
    public string Show(bool a, sbyte b, double c, char d, bool e, short f, float g, ulong h, Colour i, nint j, uint k) =>
        FormattableString.Invariant($"{a} {b} {c} {d} {e} {f} {g} {h} {i} {j} {k}");
    public bool Not(bool value) => !value;
    public sbyte Echo(sbyte value) => value;
    public float Echo(float value) => value;
    public double Echo(double value) => value;
    public long Echo(long value) => value;
    public Colour Echo(Colour value) => value;
    public string Echo(string value) => value;
    public bool[] Echo(bool[] value) => value;
    public byte[] Echo(byte[] value) => value;
    public char[] Echo(char[] value) => value;
    public double[] Echo(double[] value) => value;
    public Colour[] Echo(Colour[] value) => value;
    public string[] Echo(string[] value) => value;
    public int[][] Echo(int[][] value) => value;
}

class Program
{
    static void Main()
    {
        using var server = Remote.Serve(new Values(), "unix:" + Path.Combine(Path.GetTempPath(), Path.GetRandomFileName()));
        IValues remote = Remote.Connect<IValues>(server.Address);

        Console.WriteLine(remote.Show(false, -1, 2.5, 'x', true, -300, 0.25f, ulong.MaxValue, Colour.Green, -7, 9));
        // expect: False -1 2.5 x True -300 0.25 18446744073709551615 Green -7 9
        Console.WriteLine(remote.Not(false)); // expect: True
        Console.WriteLine(remote.Echo(sbyte.MinValue) == sbyte.MinValue); // expect: True
        Console.WriteLine(float.IsNaN(remote.Echo(float.NaN))); // expect: True
        Console.WriteLine(double.IsNegative(remote.Echo(-0.0))); // expect: True
        Console.WriteLine(remote.Echo(long.MaxValue)); // expect: 9223372036854775807
        Console.WriteLine(remote.Echo(Colour.Green)); // expect: Green

        const string awkward = "é\0€😀\uDC00\uD800";
        Console.WriteLine(remote.Echo(awkward) == awkward); // expect: True
        Console.WriteLine(remote.Echo((string)null) == null); // expect: True
        Console.WriteLine(remote.Echo("").Length); // expect: 0

        Console.WriteLine(string.Join(",", remote.Echo(new[] { true, false, true }))); // expect: True,False,True
        Console.WriteLine(new string(remote.Echo("chars".ToCharArray()))); // expect: chars
        Console.WriteLine(string.Join(",", remote.Echo(new[] { 1.0, 2.0 }))); // expect: 1,2
        Console.WriteLine(string.Join(",", remote.Echo(new[] { Colour.Green, Colour.Red }))); // expect: Green,Red
        string[] texts = remote.Echo(new[] { "a", null, "" });
        Console.WriteLine($"{texts[0]} {texts[1] == null} {texts[2] == ""}"); // expect: a True True
        int[][] rows = remote.Echo(new int[][] { [1, 2], null, [] });
        Console.WriteLine($"{rows[0][1]} {rows[1] == null} {rows[2].Length}"); // expect: 2 True 0
        Console.WriteLine(remote.Echo(new string[0]).Length + remote.Echo(new byte[0]).Length); // expect: 0

        // These are sent from where they are: one that ends inside a word, one that is there twice, and more than fit.
        var large = new byte[(3 << 20) + 3];
        new Random(1).NextBytes(large);
        Console.WriteLine(remote.Echo(large).AsSpan().SequenceEqual(large)); // expect: True
        int[][] many = [.. Enumerable.Range(0, 70).Select(n => Enumerable.Repeat(n, 40_001).ToArray())];
        many[1] = many[0];
        rows = remote.Echo(many);
        Console.WriteLine($"{rows[0] == rows[1]} {rows.Zip(many).All(pair => pair.First.SequenceEqual(pair.Second))}"); // expect: True True
        foreach (Action tooLarge in (Action[])[() => remote.Echo(new byte[65 << 20]), () => remote.Echo(new string('x', 65 << 20))])
        {
            try
            {
                tooLarge();
            }
            catch (RemoteException e)
            {
                Console.WriteLine(e.Message.Contains("over the limit"));
            }
        }
        // expect: True
        // expect: True
        Console.WriteLine(remote.Echo("still connected")); // expect: still connected
    }
}
