using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cilbridge.Hosting;

// A type's public members as a host sees them, and what has been looked up among them. It lives as long as the type.
internal sealed unsafe class TypeView
{
    public const string Constructor = ".ctor";

    private const BindingFlags Statics = BindingFlags.Public | BindingFlags.Static | BindingFlags.FlattenHierarchy;
    private const BindingFlags Instances = BindingFlags.Public | BindingFlags.Instance;

    private static readonly ConditionalWeakTable<Type, TypeView> Views = [];
    private static uint lastNumber;

    private Known[] known = [];

    private TypeView(Type type) => Type = type;

    public Type Type { get; }

    public uint Number { get; } = Interlocked.Increment(ref lastNumber);

    public static TypeView Of(Type type) => Views.GetValue(type, static each => new TypeView(each));

    // The class's own members hide those of its interfaces, which are reached where it implements them explicitly.
    public MemberInfo[] Members(string? name, bool staticOnly)
    {
        MemberInfo[] Of(Type type, BindingFlags flags) => name == null ? type.GetMembers(flags) : type.GetMember(name, flags);

        MemberInfo[] own = Of(Type, staticOnly ? Statics : Statics | Instances);
        if (staticOnly || (name != null && own.Length > 0)) return own;
        HashSet<string> hidden = [.. own.Select(member => member.Name)];
        IEnumerable<Type> contracts = Type.GetInterfaces().Where(each => each.IsVisible).OrderBy(each => !each.IsGenericType);
        return [.. own, .. contracts.SelectMany(each => Of(each, Instances)).Where(member => !hidden.Contains(member.Name))];
    }

    public PropertyInfo[] Indexers()
    {
        string name = Type.GetCustomAttribute<DefaultMemberAttribute>()?.MemberName ?? "Item";
        return [.. Members(name, staticOnly: false).OfType<PropertyInfo>().Where(each => each.GetIndexParameters().Length > 0)];
    }

    // An Overloads, a FieldInfo, or the TypeView of a nested type.
    public object Find(Request* request, bool staticOnly)
    {
        ReadOnlySpan<byte> name = MemoryMarshal.CreateReadOnlySpanFromNullTerminated(request->Name);
        foreach (Known each in known)
        {
            if (each.Operation == request->Operation && each.StaticOnly == staticOnly && name.SequenceEqual(each.Name)) return each.Member;
        }
        object member = Search(request->Operation, request->NameText, staticOnly);
        known = [new Known(request->Operation, staticOnly, name.ToArray(), member), .. known]; // a race loses only the saving
        return member;
    }

    private object Search(Operation operation, string name, bool staticOnly)
    {
        bool isItem = operation is Operation.GetItem or Operation.SetItem;
        MemberInfo[] members = isItem ? Indexers()
            : name == Constructor ? (staticOnly && !Type.IsAbstract ? Type.GetConstructors() : [])
            : name.EndsWith('*') ? [] // GetMember would take it for a prefix
            : Members(name, staticOnly);
        switch (operation, members)
        {
            case (Operation.Get, [Type nested]): return Of(nested);
            case (Operation.Get, [FieldInfo field, ..]): return field;
            case (Operation.Set, [FieldInfo { IsInitOnly: false, IsLiteral: false } field, ..]): return field;
        }
        MethodBase[] methods = [.. members.Select(member => AccessorOf(member, operation)).OfType<MethodBase>()];
        string fullName = $"{Descriptions.NameOf(Type)}.{(isItem ? "this[]" : name)}";
        if (methods.Length > 0) return new Overloads(fullName, methods, Type.IsCollectible);
        if (members.Length > 0) throw new Refusal(Code.Usage, $"{fullName} cannot be {PastTenseOf(operation)}");
        string wanted = isItem ? "indexer" : name == Constructor ? "constructor" : $"{(staticOnly ? "static " : "")}member '{name}'";
        throw new Refusal(Code.NotFound, $"{Descriptions.NameOf(Type)} has no public {wanted}");
    }

    private static MethodBase? AccessorOf(MemberInfo member, Operation operation) => (operation, member) switch
    {
        (Operation.Call, MethodBase method) => method,
        (Operation.Get or Operation.GetItem, PropertyInfo property) => property.GetGetMethod(),
        (Operation.Set or Operation.SetItem, PropertyInfo property) => property.GetSetMethod(),
        (Operation.Subscribe, EventInfo source) => source.GetAddMethod(),
        (Operation.Unsubscribe, EventInfo source) => source.GetRemoveMethod(),
        _ => null,
    };

    private static string PastTenseOf(Operation operation) => operation switch
    {
        Operation.Call => "called",
        Operation.Get or Operation.GetItem => "read",
        Operation.Set or Operation.SetItem => "set",
        _ => "subscribed to",
    };

    private sealed record Known(Operation Operation, bool StaticOnly, byte[] Name, object Member);
}
