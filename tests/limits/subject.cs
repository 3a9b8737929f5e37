// Meets the limits of a running program. For each argument TRIAL-SIZE it calls that method of Trials, and prints "ok" or
// the exception.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using System.Threading;
using Cilbridge;

foreach (string[] words in args.Select(argument => argument.Split('-')))
{
    try
    {
        typeof(Trials).GetMethod(words[0]).CreateDelegate<Action<int>>()(int.Parse(words[1]));
        Console.WriteLine("ok");
    }
    catch (Exception refusal)
    {
        Console.WriteLine($"{refusal.GetType().Name}: {refusal.Message}");
    }
}

public interface IEcho
{
    int Depth(Chain chain);
    Chain Make(int depth);
    IEnumerable<byte> Lazy(int count);
    int Length(byte[] bytes);
    bool[] Flags(int count);
    void Fail(int exceptions);
    void FailWidely(int ways);
    void Bounce(IEcho other, int times);
}

public class Chain
{
    public Chain Next;
}

public class Echo : IEcho
{
    public int Depth(Chain chain) => chain == null ? 0 : Depth(chain.Next) + 1;
    public Chain Make(int depth) => depth == 0 ? null : new Chain { Next = Make(depth - 1) };
    public int Length(byte[] bytes) => bytes.Length;
    public void Fail(int exceptions) => throw Trials.Nested(exceptions);
    public void FailWidely(int ways) => throw new AggregateException("", Enumerable.Repeat(new Exception(""), ways - 1));
    public bool[] Flags(int count) => new bool[count];

    public IEnumerable<byte> Lazy(int count)
    {
        while (count-- > 0) yield return 0;
    }

    public void Bounce(IEcho other, int times)
    {
        if (times > 0) other.Bounce(this, times - 1);
    }
}

public static class Hosted
{
    public static int Depth(object list) => list is Array items ? Depth(items.GetValue(0)) + 1 : 0;
    public static int Arity(Delegate function) => function.GetType().GetMethod("Invoke").GetParameters().Length;
}

public class Of17<A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q>;
public class Of18<A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R>;

class Zero<T>;
class One<T>;
[StructLayout(LayoutKind.Sequential, Size = 32 * 8 + 4096)] struct Padded;
interface ISingle<out T>;
interface IPair<out A, out B>;

// A running program.
static partial class Trials
{
    const MethodImplOptions AsWritten = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization;
    const int ProfilingSignal = 27;

    public static void Array(int length) => GC.AllocateUninitializedArray<byte>(length);
    public static void String(int length) => string.Create(length, 0, (_, _) => { });
    public static void Generic(int depth) => Activator.CreateInstance(Nest(typeof(StrongBox<>), depth));

    // Deciding takes a step for each part but the outermost.
    public static void Cast(int steps) => Require(Tree(typeof(object), steps + 1).IsAssignableFrom(Tree(typeof(string), steps + 1)));

    // The same, where the last step is the first for the outermost type's second argument.
    public static void LopsidedCast(int steps)
    {
        Type Pair(Type leaf) => typeof(IPair<,>).MakeGenericType(Tree(leaf, steps - 1), leaf);
        Require(Pair(typeof(object)).IsAssignableFrom(Pair(typeof(string))));
    }

    public static void Stack(int kibibytes)
    {
        var thread = new Thread(() => Require((stackalloc byte[kibibytes << 10]).Count((byte)0) > 0));
        thread.Start();
        thread.Join();
    }

    [MethodImpl(AsWritten)]
    public static void Ping(int depth) => Pong(depth + 1);

    [MethodImpl(AsWritten)]
    static void Pong(int depth) => Ping(depth + 1);

    public static void Cycle(int length) => Turn(length, length);

    [MethodImpl(AsWritten)]
    static void Turn(int left, int length)
    {
        if (left > 1) Turn(left - 1, length);
        else Turn(length, length);
    }

    // These have the profiler take samples at once, at each depth of recursion or at a great one.
    public static void SampleEachDepth(int deepest) => Descend(deepest, each: 1, last: 1);
    public static void Samples(int count) => Descend(1100, each: 0, last: count);

    [MethodImpl(AsWritten)]
    static void Descend(int left, int each, int last)
    {
        for (int i = left == 1 ? last : each; i > 0; i--) raise(ProfilingSignal);
        if (left > 1) Descend(left - 1, each, last);
    }

    [DllImport("libc")]
    static extern int raise(int signal);

    // Each has a constructor to compile.
    public static void Methods(int count)
    {
        for (int i = 0; i < count; i++) Activator.CreateInstance(Numbered(i, 13));
    }

    public static void ThreadStatics(int count)
    {
        TypeBuilder open = NewModule().DefineType("Statics");
        open.DefineGenericParameters("T");
        var attribute = new CustomAttributeBuilder(typeof(ThreadStaticAttribute).GetConstructor([]), []);
        for (int i = 0; i < 1024; i++) open.DefineField($"F{i}", typeof(int), FieldAttributes.Public | FieldAttributes.Static).SetCustomAttribute(attribute);
        Type definition = open.CreateType();
        IEnumerable<FieldInfo> fields = Enumerable.Range(0, count).SelectMany(i => definition.MakeGenericType(Numbered(i, 11)).GetFields());
        foreach (FieldInfo field in fields.Take(count)) field.GetValue(null);
    }

    public static void EmittedRows(int count)
    {
        ModuleBuilder module = NewModule();
        ConstructorInfo constructor = typeof(ObsoleteAttribute).GetConstructor([]);
        byte[] noArguments = [1, 0, 0, 0];
        while (count-- > 0) module.SetCustomAttribute(constructor, noArguments);
    }

    public static void EmittedStrings(int count)
    {
        ModuleBuilder module = NewModule();
        while (count-- > 0) module.GetStringMetadataToken(count.ToString());
    }

    static ModuleBuilder NewModule() => AssemblyBuilder.DefineDynamicAssembly(new("Emitted"), AssemblyBuilderAccess.Run).DefineDynamicModule("Emitted");

    static Type Nest(Type generic, int depth) => Enumerable.Range(0, depth).Aggregate(typeof(int), (inner, _) => generic.MakeGenericType(inner));

    // A different type for each number, nested that deep.
    static Type Numbered(int number, int depth) =>
        depth == 0 ? typeof(int) : (number % 2 == 0 ? typeof(Zero<>) : typeof(One<>)).MakeGenericType(Numbered(number / 2, depth - 1));

    static Type Tree(Type leaf, int parts) => parts switch
    {
        1 => leaf,
        2 => typeof(ISingle<>).MakeGenericType(leaf),
        _ => typeof(IPair<,>).MakeGenericType(Tree(leaf, parts / 2), Tree(leaf, (parts - 1) / 2)),
    };

    static void Require(bool holds)
    {
        if (!holds) throw new InvalidOperationException("a wrong result");
    }
}

// The serializer and remote calls.
static partial class Trials
{
    public static void NameDepth(int depth) => RoundTrip<object>(Activator.CreateInstance(Nest(typeof(List<>), depth)));

    public static void InnerExceptions(int count) => Require(ChainOf(RoundTrip<Exception>(Nested(count))).Count() == count);
    public static void WrittenExceptions(int count) => Write(Nested(count));

    // An aggregate of one exception many times, others around that, and lone ones for the remainder.
    public static void ExceptionVisits(int count)
    {
        const int Wide = 4096;
        var shared = new AggregateException(Enumerable.Repeat(new Exception(), Wide - 2));
        var (wrappers, rest) = Math.DivRem(count - Wide, Wide);
        RoundTrip<Exception[]>(Enumerable.Range(0, wrappers + rest).Select(i => new Exception("", i < wrappers ? shared : null)).ToArray());
    }

    public static void KeyParts(int count)
    {
        var made = new Dictionary<int, object> { [0] = null };
        object Key(int parts) => made.TryGetValue(parts, out object key) ? key : made[parts] = Tuple.Create(Key(parts / 2), Key((parts - 1) / 2));
        RoundTrip<object>(new HashSet<object>(ReferenceEqualityComparer.Instance) { Key(count) });
    }

    // Each use of the string is 4,096 parts more than a key may have. A sorted set need not read it.
    public static void SharedText(int uses)
    {
        string text = new('x', 256 * (256 + 4096));
        RoundTrip<object>(Enumerable.Range(0, uses).Select(_ => new SortedSet<string>(StringComparer.Ordinal) { text }).ToArray());
    }

    // A long's hash code is the exclusive or of its halves.
    public static void EqualHashes(int count) =>
        Require(RoundTrip<HashSet<long>>(Enumerable.Range(0, count).Select(i => i * 0x1_0000_0001).ToHashSet()).Count == count);

    public static void GridOfPoints(int side) =>
        Require(RoundTrip<HashSet<long>>(Enumerable.Range(0, side * side).Select(i => (long)(i / side) << 32 | (uint)(i % side)).ToHashSet()).Count == side * side);

    // Each element takes a word of input, and 4 KiB more memory than that pays for. The writer's padding is cut off.
    public static void Memory(int extraPages)
    {
        int overhead = SizeOf(new Padded[1]) - 8, count = 32 * overhead / 4096 + extraPages;
        byte[] data = Write(new Padded[count]).ToArray();
        MemoryMarshal.Write(data.AsSpan(12), overhead / 8 + count);
        Serializer.Deserialize<Padded[]>(new MemoryStream(data));
    }

    // The padding is enough, and no longer than it must be, whatever else takes memory.
    public static void WrittenMemory(int count)
    {
        object[] graph = [.. Enumerable.Range(0, count).Select(i => new Cached($"{i}", [i], new() { [i] = i }, new int[2, 2], new BigInteger(i))), new Padded()];
        byte[] data = Write(graph).ToArray();
        object[] Read() => Serializer.Deserialize<object[]>(new MemoryStream(data), typeof(Cached), typeof(Padded));
        Require(((Cached)Read()[count - 1]).Text == $"{count - 1}");
        MemoryMarshal.Write(data.AsSpan(12), (data.Length - 16) / 8 - 1);
        Require(FailureOf(() => Read()) is SerializationException);
    }

    public static void WrittenNameDepth(int depth) => Write(new[] { Activator.CreateInstance(Nest(typeof(List<>), depth)) });
    public static void WrittenArrayDepth(int depth) =>
        Write(new object[] { System.Array.CreateInstance(Enumerable.Range(1, depth - 1).Aggregate(typeof(int), (inner, _) => inner.MakeArrayType()), 0) });

    public static void DeclaredNameDepth(int depth) =>
        typeof(Trials).GetMethod(nameof(RoundTrip), BindingFlags.Static | BindingFlags.NonPublic).MakeGenericMethod(Nest(typeof(Shell<>), depth))
            .Invoke(null, [Enumerable.Range(0, depth).Aggregate((object)0, (inner, _) => Activator.CreateInstance(typeof(Shell<>).MakeGenericType(inner.GetType()), inner)), Type.EmptyTypes]);

    public static void GraphSize(int bytes) => RoundTrip<long[]>(new long[(bytes + 7 - SizeOf(new long[1])) / 8 + 1]);
    public static void ListLength(int count) => RoundTrip<byte[]>(new byte[count]);

    // The root's own name has one, which only the reader counts.
    public static void Constructions(int count) => RoundTrip<object>(NamingConstructions(0, count - 1), typeof(Zero<>), typeof(One<>));
    public static void WrittenConstructions(int count) => Write(NamingConstructions(0, count));

    public static void AllConstructions(int count)
    {
        for (int done = 0; done < count; done += 4096) RoundTrip<Holder>(new Holder(NamingConstructions(done, Math.Min(4096, count - done))));
    }

    // A tree in which each node has a type of its own, and is declared as that.
    public static void WrittenTypes(int count) => Write(Branches(typeof(int), count));

    // A null graph with a table of that many empty entries.
    public static void ReadTypes(int count)
    {
        const long TwoPointers = 2L << 48, ListOfPointers = 6L << 32 | 1;
        long[] words = [(3L + count) << 32, TwoPointers, 0, (long)count << 35 | ListOfPointers, .. new long[count]];
        Require(Serializer.Deserialize<object>(new MemoryStream([.. "CILBSER\x01"u8, .. MemoryMarshal.AsBytes(words.AsSpan())])) == null);
    }

    public static void Message(int bytes) => Call(echo => Require(echo.Length(new byte[bytes]) == bytes));

    public static void Callbacks(int depth) => Call(echo =>
    {
        Exception failure = null;
        var thread = new Thread(() => failure = FailureOf(() => echo.Bounce(new Echo(), depth)), 256 << 10);
        thread.Start();
        thread.Join();
        if (failure != null) throw failure;
    });

    public static void RemoteWays(int ways) => Call(echo =>
    {
        if (FailureOf(() => echo.FailWidely(ways)) is not AggregateException and var other) throw other;
    });

    // Throws the innermost that has come, unless all have.
    public static void RemoteExceptions(int count) => Call(echo =>
    {
        Exception[] chain = [.. ChainOf(FailureOf(() => echo.Fail(count)))];
        if (chain.Count(each => each is FormatException) != count) throw chain[^1];
    });

    public static Exception Nested(int count) => count == 0 ? null : new FormatException("link", Nested(count - 1));

    static IEnumerable<Exception> ChainOf(Exception exception)
    {
        for (; exception != null; exception = exception.InnerException) yield return exception;
    }

    static Exception FailureOf(Action action)
    {
        try
        {
            action();
            return null;
        }
        catch (Exception failure)
        {
            return failure;
        }
    }

    static void Call(Action<IEcho> use)
    {
        using RemoteServer server = Remote.Serve(new Echo(), "unix:socket");
        use(Remote.Connect<IEcho>(server.Address));
    }

    // Objects whose types' names have that many instantiations, and are not those that came before `done`.
    static object[] NamingConstructions(int done, int count) =>
        [.. Enumerable.Range(done, count).Chunk(32).Select(chunk => RuntimeHelpers.GetUninitializedObject(Numbered(chunk[0] / 32, chunk.Length)))];

    static object Branches(Type path, int count)
    {
        if (count == 0) return null;
        object left = Branches(typeof(Zero<>).MakeGenericType(path), count / 2), right = Branches(typeof(One<>).MakeGenericType(path), (count - 1) / 2);
        return Activator.CreateInstance(typeof(Branch<>).MakeGenericType(path), left, right);
    }

    static MemoryStream Write(object value)
    {
        var stream = new MemoryStream();
        Serializer.Serialize(stream, value);
        stream.Position = 0;
        return stream;
    }

    static int SizeOf(object value) => (int)Write(value).Length - 16; // less the header
    static T RoundTrip<T>(object value, params Type[] allowed) => Serializer.Deserialize<T>(Write(value), allowed);

    record Holder(object[] Items);
    record Shell<T>(T Inner);

    class Branch<T>(Branch<Zero<T>> left, Branch<One<T>> right)
    {
        public Branch<Zero<T>> Left = left;
        public Branch<One<T>> Right = right;
    }

    record Cached(string Text, List<int> List, Dictionary<int, int> Map, int[,] Grid, object Boxed)
    {
        [NonSerialized] public (Padded, Padded, Padded, Padded) Scratch;
    }
}
