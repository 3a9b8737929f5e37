using System.Reflection;
using System.Runtime.InteropServices;

namespace Cilbridge.Hosting;

// The arguments of one call. The names are those of the last ones.
internal readonly unsafe struct Arguments(Request* request)
{
    public Value* Values { get; } = request->Arguments;

    public int Count { get; } = (int)request->Count;

    public string[] Names { get; } = NamesOf(request->Options);

    public Type[] Types { get; } = TypesOf(request->Options);

    private static string[] NamesOf(CallOptions* options)
    {
        string[] names = new string[options == null ? 0 : options->NameCount];
        for (int i = 0; i < names.Length; i++) names[i] = Marshal.PtrToStringUTF8((nint)options->Names[i])!;
        return names;
    }

    private static Type[] TypesOf(CallOptions* options)
    {
        var types = new Type[options == null ? 0 : options->TypeArgumentCount];
        for (int i = 0; i < types.Length; i++)
        {
            types[i] = Handles.Find(options->TypeArguments[(2 * i) + 1]).Argument as Type
                ?? throw new Refusal(Code.Arguments, "a type argument is not a type");
        }
        return types;
    }

    public override string ToString()
    {
        string[] parts = new string[Count];
        int positional = Count - Names.Length;
        for (int i = 0; i < Count; i++) parts[i] = (i < positional ? "" : Names[i - positional] + ": ") + Conversions.Describe(Values + i);
        return $"({string.Join(", ", parts)})";
    }
}

// The methods of one name. It picks one for the arguments, and remembers the choice by their shapes.
internal sealed unsafe class Overloads(string name, MethodBase[] methods, bool isCollectible)
{
    private const int MostRemembered = 64;

    private Choice[] remembered = [];

    public object? Invoke(object? target, Request* request)
    {
        Candidate chosen = (request->Options == null ? Recall(request) : null) ?? Choose(request);
        object?[] arguments = chosen.Convert(request->Arguments);
        object? result = chosen.Invoke(target, arguments, request->Arguments);
        return request->Operation == Operation.Subscribe ? arguments[0] : result;
    }

    private Candidate? Recall(Request* request)
    {
        foreach (Choice choice in remembered)
        {
            long[] shapes = choice.Shapes;
            if (shapes.Length != request->Count) continue;
            int same = 0;
            while (same < shapes.Length && shapes[same] == Conversions.ShapeOf(request->Arguments + same)) same++;
            if (same == shapes.Length) return choice.Candidate;
        }
        return null;
    }

    private Candidate Choose(Request* request)
    {
        Candidate chosen = BestFor(new Arguments(request));
        long[] shapes = new long[request->Count];
        for (int i = 0; i < shapes.Length; i++) shapes[i] = Conversions.ShapeOf(request->Arguments + i);
        bool wouldHoldComponent = chosen.Method.IsCollectible && !isCollectible;
        if (request->Options == null && !shapes.Contains(0) && !wouldHoldComponent)
        {
            remembered = [new Choice(shapes, chosen), .. remembered.Take(MostRemembered - 1)];
        }
        return chosen;
    }

    private Candidate BestFor(Arguments arguments)
    {
        List<Candidate> fitting = [];
        foreach (MethodBase method in methods)
        {
            if (Candidate.For(method, arguments, expands: false) is Candidate plain) fitting.Add(plain);
            if (Candidate.For(method, arguments, expands: true) is Candidate expanded) fitting.Add(expanded);
        }
        if (fitting.Count == 0) throw Failure($"{name} does not take {arguments}. It is declared as", methods);

        // Of two with the same parameters the first wins: reflection lists a class's methods before its base's.
        long least = fitting.Min(each => each.Cost);
        fitting.RemoveAll(each => each.Cost > least);
        return fitting.Find(each => fitting.TrueForAll(each.IsAsSpecificAs))
            ?? throw Failure($"{name} is ambiguous for {arguments}, between", fitting.Select(each => each.Method));
    }

    private static Refusal Failure(string headline, IEnumerable<MethodBase> listed) =>
        new(Code.Arguments, $"{headline}:\n  {string.Join("\n  ", listed.Select(Descriptions.SignatureOf))}");

    private sealed record Choice(long[] Shapes, Candidate Candidate);
}
