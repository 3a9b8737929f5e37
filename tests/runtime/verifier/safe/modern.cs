// Safe C# chosen to provoke false alarms. All of it must verify, optimized or not.
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Diagnostics.CodeAnalysis;
using System.IO;
using System.Linq;
using System.Linq.Expressions;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Threading;
using System.Threading.Tasks;

enum Colour : byte { Red, Green }
record struct Point(int X, int Y);
readonly record struct Size(int Width, int Height);
record Person(string Name) { public required int Age { get; init; } }
record Student(string Name, int Year) : Person(Name);

struct Pair {
  public int First, Second;
  [UnscopedRef] public ref int FirstRef => ref First;
  [UnscopedRef] public Span<int> AsSpan() => new(ref Second);
  public readonly int Sum() => First + Second;
  public void Swap() => (First, Second) = (Second, First);
}

[InlineArray(4)] struct Four<T> { T element; }

interface ICursor { bool Next(); }

ref struct Cursor(ReadOnlySpan<char> text) : ICursor, IDisposable {
  ReadOnlySpan<char> rest = text;
  public ReadOnlySpan<char> Current { get; private set; }
  public Span<int> Scratch { get; init; }
  public bool Next() {
    int space = rest.IndexOf(' ');
    Current = space < 0 ? rest : rest[..space];
    rest = space < 0 ? default : rest[(space + 1)..];
    return !Current.IsEmpty;
  }
  public void Reset(ReadOnlySpan<char> other) => rest = other;
  public bool Starts(scoped ReadOnlySpan<char> prefix) => rest.StartsWith(prefix);
  public readonly void CopyTo(Span<char> target) => rest.CopyTo(target);
  public bool StartsWithDigits() {
    Span<char> digits = stackalloc char[2] { '4', '2' };
    CopyTo(digits);
    return Starts(digits) && rest.SequenceEqual(digits);
  }
  public readonly override string ToString() => rest.ToString();
  public void Dispose() => this = default;
}

readonly ref struct Reference<T> {
  readonly ref T target;
  readonly ref readonly T view;
  public Reference(ref T value) { target = ref value; view = ref value; }
  public ref T Target => ref target;
  public ref readonly T View => ref view;
  public void Set(T value) => target = value;
}

ref struct Rebindable {
  public ref int Target;
  public void Bind([UnscopedRef] ref int value) => Target = ref value;
}

[InterpolatedStringHandler]
ref struct Handler {
  DefaultInterpolatedStringHandler inner;
  public Handler(int literal, int holes, Span<char> scratch, out bool wanted) {
    inner = new(literal, holes, null, scratch);
    wanted = true;
  }
  public void AppendLiteral(string text) => inner.AppendLiteral(text);
  public void AppendFormatted<T>(T value) => inner.AppendFormatted(value);
  public string Finish() => inner.ToStringAndClear();
}

interface IShape<TSelf> where TSelf : IShape<TSelf> {
  static abstract TSelf Make(int size);
  static virtual string Kind => "shape";
  int Area => 0;
}
struct Square : IShape<Square> { public static Square Make(int size) => default; }

abstract class Store {
  protected int count;
  public abstract ref readonly int Peek(in int index);
  public virtual Span<int> Pick(scoped Span<int> scratch, Span<int> kept) => kept;
  public virtual Store Copy() => this;
  protected virtual void Changed() { }
}
class ArrayStore(int[] items) : Store {
  readonly Pair pair;
  static readonly Pair shared = new();
  public event Action Moved;
  public int Cached { get => field == 0 ? field = items.Length : field; }
  public override ref readonly int Peek(in int index) => ref index < 0 ? ref pair.First : ref items[index];
  public override Span<int> Pick(scoped Span<int> scratch, Span<int> kept) => base.Pick(scratch, items);
  public override ArrayStore Copy() => new(items) { count = pair.Sum() + shared.Sum() };
  public Action Both(ArrayStore other) => (Action)base.Changed + other.Changed + (() => base.Changed()) + Moved;
}
class Checked : ArrayStore {
  public Checked(object source) : base(source switch { int[] all => all, int one => [one], _ => throw new() }) { }
}

class Lazily(int captured, int passed, object source) : ArrayStore(source is int[] all ? all : [passed]) {
  readonly Func<int> first = () => captured, both = () => captured + passed;
  readonly Func<int> local = source is int found ? () => captured + found : null;
  public int Captured => captured++ + first() + both() + local();
  static void Look(in Lazily self) { }
  protected override void Changed() { Look(this); base.Changed(); }
}

abstract class Sorter<U> {
  public abstract void Sort<T>(T item) where T : U;
  public virtual void Pair<T, V>(T a, V b) where T : V, IComparable<U>, new() where V : class { }
}
class TextSorter : Sorter<string> { public override void Sort<T>(T item) { } public override void Pair<T, V>(T a, V b) { } }
class IntSorter : Sorter<int> { public override void Sort<T>(T item) { } }
class MaybeSorter : Sorter<int?> { public override void Sort<T>(T item) { } }
class AnySorter : Sorter<object> { public override void Sort<T>(T item) { } }
class ArraySorter<W> : Sorter<W[]> { public override void Sort<T>(T item) { } }
class StreamSorter<W> : Sorter<W> where W : Stream { public override void Sort<T>(T item) { } }
class ClassSorter<W> : Sorter<W> where W : class { public override void Sort<T>(T item) { } }
class StructSorter<W> : Sorter<W> where W : struct { public override void Sort<T>(T item) { } }

static class Extensions {
  public static int Twice(this string text) => 2 * text.Length;
  public static ref int Left(this ref Pair pair) => ref pair.First;
  extension(ReadOnlySpan<int> numbers) { public ReadOnlySpan<int> Tail => numbers[1..]; }
}

static class References {
  static int total;
  delegate ref readonly int Chooser(in int a, scoped ref int b);
  static ref int Larger(ref int a, ref int b) => ref a > b ? ref a : ref b;
  static ref int Counted(scoped ref int counter, out int before) { before = counter++; return ref total; }
  static ref int ThroughLocals(int[] items) {
    int local = 0;
    ref int found = ref Counted(ref local, out _);
    for (int i = 0; i < items.Length; i++) found = ref Larger(ref found, ref items[i]);
    return ref found;
  }
  static ref readonly T Same<T>(ref readonly T value) => ref value;
  static ref int Second(ref Pair pair) => ref pair.AsSpan()[0];
  static ref T Corner<T>(T[,] grid) => ref grid[0, 0];
  static ref Span<int> Either(ref Span<int> a, ref Span<int> b) => ref a.IsEmpty ? ref b : ref a;
  static Reference<int> Wrap(ref int value) => new(ref value);
  static void Wrap(ref int value, out Span<int> span) => span = new(ref value);
  static string Show<T>(in T value, T[] items) => value.ToString() + items[0].ToString();
  static int Inspect(in Pair pair, in int? maybe, in Colour colour, in decimal amount) {
    pair.Swap();
    return pair.Sum() + maybe.GetValueOrDefault() + colour.GetHashCode() + amount.ToString().Length;
  }
  public static int Run() {
    int a = 1, b = 2;
    Larger(ref a, ref b)++;
    Pair pair = default;
    pair.FirstRef = pair.Left() + Second(ref pair) + Same(in a) + ThroughLocals([1, 2]) + Corner(new int[1, 1]);
    Wrap(ref a).Set(Wrap(ref b).View);
    Wrap(ref a, out Span<int> one);
    scoped Span<int> none = default;
    Either(ref none, ref one)[0] = 7;
    scoped Rebindable bound = default;
    bound.Bind(ref a);
    Chooser choose = (in int x, scoped ref int y) => ref x;
    TypedReference typed = __makeref(a);
    __refvalue(typed, int) += __reftype(typed).Name.Length;
    return bound.Target + choose(3, ref b) + Inspect(pair, 1, Colour.Red, 1m) + Show(1, [2]).Length;
  }
}

static class Spans {
  static ReadOnlySpan<byte> Magic => "magic"u8;
  static ReadOnlySpan<int> Primes => [2, 3, 5, 7];
  static ReadOnlySpan<bool> Flags => new[] { true, false };
  static ReadOnlySpan<Colour> Colours => [Colour.Red, Colour.Green];
  static int Digit(int n) { ReadOnlySpan<byte> digits = "0123"u8; return n < digits.Length ? digits[n] : 0; }
  static int Sum(params ReadOnlySpan<int> numbers) { int sum = 0; foreach (int n in numbers) sum += n; return sum; }
  static string[] Keep(params ReadOnlySpan<string> words) => [.. words];
  static ReadOnlySpan<char> Trimmed(string text, int n) => text.AsSpan(Sum([1, n]) * 0).Trim([(char)32, (char)9]);
  static string Format(Span<char> scratch, [InterpolatedStringHandlerArgument("scratch")] ref Handler handler) => handler.Finish();
  static int Generic<T>(int n, T a) where T : unmanaged {
    Span<T> some = stackalloc T[n], three = stackalloc T[] { a, default, a };
    return some.Length + three.Length;
  }
  static int Allocations(int n, bool flag) {
    Span<byte> bytes = n < 256 ? stackalloc byte[n] : new byte[n];
    Span<long> longs = stackalloc long[n + 1];
    Span<int> constants = stackalloc[] { 1, 2, 3 }, mixed = stackalloc[] { n, flag ? 1 : n, 3, n };
    ReadOnlySpan<byte> same = stackalloc byte[] { 7, 7, 7 }, different = stackalloc byte[] { 1, 2, (byte)n };
    Span<Point> points = stackalloc Point[] { new(1, 2), default, new(n, n) };
    Span<Guid> guids = stackalloc Guid[n];
    Span<nint> natives = stackalloc nint[] { n, 2 };
    Span<double> doubles = stackalloc double[] { 1.5, 2.5 };
    Span<decimal> decimals = stackalloc decimal[] { 1m, n };
    Span<Colour> colours = stackalloc Colour[(byte)n];
    Span<char> empty = stackalloc char[0];
    return n + Sum(stackalloc int[n]) + bytes.Length + longs.Length + constants[0] + mixed[1] + same[0] + different[2] +
           points[2].X + guids.Length + (int)natives[0] + (int)doubles[1] + (int)decimals[1] + colours.Length + empty.Length;
  }
  static Span<int> Reused(int[] heap, int n) {
    try {
      (n > 0 ? stackalloc int[2] : heap.AsSpan(0, 2)).Slice(1).CopyTo(heap);
      return heap.AsSpan().Slice(1);
    } catch (ArgumentException) when (n > 0) {
      return heap;
    } finally {
      heap[0] = Sum(n, n);
    }
  }
  static ReadOnlySpan<char> FirstWord(ReadOnlySpan<char> text) {
    using var cursor = new Cursor(text) { Scratch = new int[1] };
    foreach (Range range in text.Split(' ')) if (text[range] is "the" or ['a', ..]) return text[range];
    return cursor.Current;
  }
  static int Count<T>(ref T cursor) where T : ICursor, allows ref struct { int n = 0; while (cursor.Next()) n++; return n; }
  static T Identity<T>(T value) where T : allows ref struct => value;
  static bool IsNull<T>(T value) where T : allows ref struct => value == null;
  static void Close<T>(T value) where T : IDisposable, allows ref struct { using (value) { } }
  static ref int Last(ref Four<int> four) => ref four[^1];
  static ReadOnlySpan<int> All(in Four<int> four) => four;
  static int InlineArrays(int i, in Four<string> names) {
    Four<int> four = default;
    four[0] = four[3] = four[i] = names[0].Length + names[2].Length + names[i].Length;
    foreach (ref int element in four) element++;
    foreach (string name in names) {
      foreach (int element in four) if (element < 0) break; else if (element > 9) continue; else i += 0;
      try { four[1] += name.Length; } catch (NullReferenceException) { continue; } finally { four[2]++; }
    }
    return Sum(four[1..3]) + Sum(four[..i]) + Sum(four[..2]) + Last(ref four) + All(four).Tail[0];
  }
  static int SharedCounter(in Four<int> four, int sum) {
    try {
      foreach (int element in four) try { sum += element; } catch { break; }
    } finally {
      foreach (int element in four) sum--;
    }
    return sum;
  }
  static int ReadNumber(ref Utf8JsonReader reader) {
    Span<byte> scratch = stackalloc byte[16];
    Utf8JsonReader copy = reader;
    return copy.Read() && copy.TokenType == JsonTokenType.String ? copy.CopyString(scratch) : 0;
  }
  public static int Run() {
    int n = Magic[0] + Primes[1] + Flags.Length + Colours.Length + Sum() + Sum(1, 2);
    Span<char> letters = ['a', ' ', (char)n];
    var cursor = new Cursor("a b");
    scoped var local = new Cursor(letters);
    local.Reset(stackalloc char[3]);
    Func<ReadOnlySpan<char>, ReadOnlySpan<char>> first = FirstWord;
    Four<string> names = default;
    ((Span<string>)names).Fill("name");
    ReadOnlySpan<object> objects = (ReadOnlySpan<string>)names;
    List<int> list = [n, .. Primes, .. Enumerable.Range(0, 2)];
    ImmutableArray<int> immutable = [n, .. list];
    IEnumerable<int> sequence = [.. immutable, 1];
    var reader = new Utf8JsonReader("\"x\""u8);
    Close(cursor);
    return Sum(n) + Sum(n, n, n) + Keep("a", $"{n,4:x}", string.Concat("a", "b", "c", "d", n.ToString())).Length +
           Format(stackalloc char[32], $"n = {n}").Length + string.Create(null, stackalloc char[8], $"{n}").Length +
           Trimmed(" a", n).Length + Generic(2, 1L) + Allocations(3, true) + Reused([1, 2], 1).Length + Count(ref local) +
           Identity(letters).Length + first("a b").Length + InlineArrays(1, names) + objects.Length + sequence.Count() +
           ReadNumber(ref reader) + (IsNull(letters) || new Cursor("42").StartsWithDigits() ? 1 : 0);
  }
}

static class Program {
  static readonly Lock gate = new();
  static volatile int progress;
  static T Total<T>(params T[] numbers) where T : INumber<T> => numbers.Aggregate(T.Zero, (a, b) => checked(a + b));
  static Func<int, T> Maker<T>() where T : IShape<T> => T.Kind == null ? null : T.Make;
  static T OrNew<T>(T value) where T : class, new() => value ?? new T();
  static TBase Widen<TBase, T>(T value) where T : TBase => value;
  static IEnumerable<object> Join(int n) => n switch { 0 => new List<string>(), 1 => new Uri[0], _ => new HashSet<Version>() };
  static IDisposable Join(bool flag) => flag ? new MemoryStream() : new CancellationTokenSource();
  static object[] Join(string[] a, Uri[] b) => a.Length > 0 ? a : b;
  static string Classify<T>(T value) => value switch {
    null => "null",
    int and (> 0 or < -9) => "int",
    Point(var x, _) when x > 0 => "point",
    Student { Name.Length: > 1, Year: 1 } => "student",
    int[] and [1, .. var rest] => $"{rest.Length} more",
    IShape<Square> shape => shape.Area.ToString(),
    _ => value?.ToString(),
  };
  static IEnumerable<int> Numbers(int n) {
    try { for (int i = 0; i < n; i++) yield return Spans.Run(); } finally { progress++; }
  }
  static async IAsyncEnumerable<int> Stream([EnumeratorCancellation] CancellationToken token = default) {
    await using var stream = new MemoryStream();
    foreach (int n in Numbers(2)) { await Task.Yield(); yield return n; }
  }
  static async ValueTask<int> Gather() {
    int sum = 0;
    try {
      await foreach (int n in Stream()) { Span<int> pair = [n, sum]; sum = pair[0] + pair[1]; }
    } catch (Exception e) when (e is not null) {
      await Task.Delay(0);
    } finally {
      sum += await Task.FromResult(1);
    }
    return sum;
  }
  static int Late(dynamic value) => value.Length;
  static Expression<Func<Person, int>> Tree() => person => person.Name.Length + new[] { 1, 2, 3 }[person.Age];

  static async Task Main() {
    Person person = new Student("Ada", 1) { Age = 36 } with { Age = 37 };
    Func<int> bound = "text".Twice, boxed = new Size(1, 2).GetHashCode;
    Func<string, object> variant = new Func<object, string>(Convert.ToString);
    nuint native = (nuint)bound() << 2;
    int? maybe = (int?)native + progress ?? 0;
    lock (gate) progress = Total(1, 2) + Maker<Square>()(1).GetHashCode() * 0 + maybe.Value;
    var store = new Checked(1).Copy();
    store.Both(store)();
    Console.WriteLine($"{References.Run()} {await Gather()} {Classify(person)} {store.Peek(0)} {variant("v")}");
  }
}
