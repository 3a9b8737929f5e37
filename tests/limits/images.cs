// Writes assemblies that no compiler would, and loads them. For each argument KIND-SIZE it writes KIND-SIZE.dll in the
// working folder, uses the type Subject in it, and prints "ok" or the exception.
using System;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

foreach (string name in args)
{
    string kind = name.Split('-')[0];
    var image = new Image(name);
    typeof(Image).GetMethod(kind).Invoke(image, [int.Parse(name.Split('-')[1])]);
    image.Save();
    try
    {
        Use(Assembly.LoadFrom($"{name}.dll"), kind);
        Console.WriteLine("ok");
    }
    catch (Exception refusal)
    {
        Console.WriteLine($"{refusal.GetType().Name}: {refusal.Message.ReplaceLineEndings(" ")}");
    }
}

static void Use(Assembly assembly, string kind)
{
    Type subject = kind.StartsWith("Nest") ? assembly.ManifestModule.ResolveType(0x02000002) : assembly.GetType("Subject", throwOnError: true);
    RuntimeHelpers.RunClassConstructor(subject.TypeHandle);
    foreach (FieldInfo field in subject.GetFields()) _ = field.FieldType;
    if (kind == "Marshalled") Marshal.SizeOf(subject);
    if (kind == "Frame") RuntimeHelpers.PrepareMethod(subject.GetMethod("Run").MethodHandle);
}

sealed class Image
{
    const TypeAttributes Interface = TypeAttributes.Public | TypeAttributes.Interface | TypeAttributes.Abstract;
    const TypeAttributes Struct = TypeAttributes.Public | TypeAttributes.Sealed | TypeAttributes.SequentialLayout;
    const int SubjectRow = 2;

    readonly MetadataBuilder tables = new();
    readonly BlobBuilder code = new();
    readonly string name;
    readonly EntityHandle core, objectType, valueType;
    int sections;

    public Image(string name)
    {
        this.name = name;
        tables.AddModule(0, Text($"{name}.dll"), tables.GetOrAddGuid(Guid.NewGuid()), default, default);
        tables.AddAssembly(Text(name), new Version(1, 0), default, default, 0, 0);
        core = Reference("System.Runtime");
        (objectType, valueType) = (CoreType("Object"), CoreType("ValueType"));
        Define("<Module>", 0, default);
    }

    public void Sections(int count)
    {
        sections = count;
        Define("Subject", TypeAttributes.Public, objectType);
    }

    public void Nested(int depth)
    {
        for (int i = 0; i < depth; i++) tables.AddNestedType(Define($"N{i}", TypeAttributes.NestedPublic, objectType), Row(i + 1));
        Define("Outermost", TypeAttributes.Public, objectType);
    }

    public void NestedInCircle(int length)
    {
        for (int i = 0; i < length; i++) tables.AddNestedType(Define($"N{i}", TypeAttributes.NestedPublic, objectType), Row((i + 1) % length));
    }

    public void Bases(int count)
    {
        for (int i = 0; i < count; i++) Define(Link(i), TypeAttributes.Public, i + 1 < count ? Row(i + 1) : objectType);
    }

    public void BasesInCircle(int length)
    {
        for (int i = 0; i < length; i++) Define(Link(i), TypeAttributes.Public, Row((i + 1) % length));
    }

    public void Interfaces(int count)
    {
        Define("Subject", TypeAttributes.Public, objectType);
        for (int i = 1; i <= count; i++) tables.AddInterfaceImplementation(Row(0), Define(Link(i), Interface, default));
    }

    public void InterfacesInCircle(int length)
    {
        for (int i = 0; i < length; i++) tables.AddInterfaceImplementation(Define(Link(i), Interface, default), Row((i + 1) % length));
    }

    public void StructsInCircle(int length)
    {
        for (int i = 0; i < length; i++)
        {
            Define(Link(i), Struct, valueType);
            AddField(type => type.Type(Row((i + 1) % length), isValueType: true));
        }
    }

    // class Subject : Grows<int>, where class Grows<T> : Grows<Grows<T>>
    public void ExpandingBase(int _)
    {
        Define("Subject", TypeAttributes.Public, Specify(type => Instance(type, Row(1)).Int32()));
        Define("Grows`1", TypeAttributes.Public, Specify(type => Instance(Instance(type, Row(1)), Row(1)).GenericTypeParameter(0)));
        tables.AddGenericParameter(Row(1), 0, Text("T"), 0);
    }

    public void Signature(int depth)
    {
        Define("Subject", TypeAttributes.Public, objectType);
        AddField(type => Enumerable.Range(1, depth - 1).Aggregate(type, (outer, _) => Instance(outer, Row(1))).Int32());
        tables.AddGenericParameter(Define("Box`1", TypeAttributes.Public, objectType), 0, Text("T"), 0);
    }

    public void Rank(int rank)
    {
        Define("Subject", TypeAttributes.Public, objectType);
        AddField(type => type.Array(element => element.Int32(), shape => shape.Shape(rank, [], [])));
    }

    public void Size(int bytes)
    {
        Define("Subject", TypeAttributes.Public | TypeAttributes.Sealed | TypeAttributes.ExplicitLayout, valueType);
        tables.AddFieldLayout(AddField(type => type.Byte()), bytes - 1);
    }

    public void Marshalled(int depth)
    {
        for (int i = 0; i < depth; i++)
        {
            Define(Link(i), Struct, valueType);
            AddField(type => type.Type(Row(i + 1), isValueType: true));
        }
        Define("Innermost", Struct, valueType);
        AddField(type => type.Boolean());
    }

    // A method with that many locals of one mebibyte, each of which has its address taken.
    public void Frame(int count)
    {
        var locals = new BlobEncoder(new BlobBuilder()).LocalVariableSignature(count);
        var il = new InstructionEncoder(new BlobBuilder());
        for (int i = 0; i < count; i++)
        {
            locals.AddVariable().Type().Type(Row(1), isValueType: true);
            il.LoadArgument(0);
            il.LoadLocalAddress(i);
            il.OpCode(ILOpCode.Stind_i);
        }
        il.OpCode(ILOpCode.Ret);
        int body = new MethodBodyStreamEncoder(code).AddMethodBody(il, 2, tables.AddStandaloneSignature(tables.GetOrAddBlob(locals.Builder)));
        var signature = new BlobBuilder();
        new BlobEncoder(signature).MethodSignature().Parameters(1, result => result.Void(), list => list.AddParameter().Type().IntPtr());
        Define("Subject", TypeAttributes.Public, objectType);
        tables.AddMethodDefinition(MethodAttributes.Public | MethodAttributes.Static, 0, Text("Run"), tables.GetOrAddBlob(signature), body, MetadataTokens.ParameterHandle(1));
        tables.AddTypeLayout(Define("Mebibyte", Struct, valueType), 0, 1 << 20);
    }

    public void Forwarders(int count)
    {
        if (count == 0)
        {
            Define("Subject", TypeAttributes.Public, objectType);
            return;
        }
        var next = new Image($"Forwarders-{count - 1}");
        next.Forwarders(count - 1);
        if (!File.Exists($"{next.name}.dll")) next.Save();
        ForwardTo(next.name);
    }

    public void ForwardersInCircle(int _) => ForwardTo(name);

    public void Save()
    {
        var file = new BlobBuilder();
        new PaddedFile(tables, code, sections).Serialize(file);
        File.WriteAllBytes($"{name}.dll", file.ToArray());
    }

    static TypeDefinitionHandle Row(int index) => MetadataTokens.TypeDefinitionHandle(SubjectRow + index);
    static string Link(int index) => index == 0 ? "Subject" : $"Link{index}";
    static SignatureTypeEncoder Instance(SignatureTypeEncoder type, EntityHandle generic) => type.GenericInstantiation(generic, 1, false).AddArgument();

    StringHandle Text(string text) => tables.GetOrAddString(text);
    EntityHandle Reference(string assembly) => tables.AddAssemblyReference(Text(assembly), new Version(0, 0), default, default, 0, default);
    EntityHandle CoreType(string type) => tables.AddTypeReference(core, Text("System"), Text(type));
    void ForwardTo(string assembly) => tables.AddExportedType((TypeAttributes)0x200000, default, Text("Subject"), Reference(assembly), 0);

    TypeDefinitionHandle Define(string type, TypeAttributes attributes, EntityHandle baseType) =>
        tables.AddTypeDefinition(attributes, default, Text(type), baseType,
            MetadataTokens.FieldDefinitionHandle(tables.GetRowCount(TableIndex.Field) + 1),
            MetadataTokens.MethodDefinitionHandle(tables.GetRowCount(TableIndex.MethodDef) + 1));

    FieldDefinitionHandle AddField(Action<SignatureTypeEncoder> write)
    {
        var blob = new BlobBuilder();
        write(new BlobEncoder(blob).FieldSignature());
        return tables.AddFieldDefinition(FieldAttributes.Public, Text("Value"), tables.GetOrAddBlob(blob));
    }

    EntityHandle Specify(Action<SignatureTypeEncoder> write)
    {
        var blob = new BlobBuilder();
        write(new BlobEncoder(blob).TypeSpecificationSignature());
        return tables.AddTypeSpecification(tables.GetOrAddBlob(blob));
    }
}

sealed class PaddedFile(MetadataBuilder tables, BlobBuilder code, int sections)
    : ManagedPEBuilder(PEHeaderBuilder.CreateLibraryHeader(), new MetadataRootBuilder(tables), code)
{
    protected override ImmutableArray<Section> CreateSections()
    {
        ImmutableArray<Section> needed = base.CreateSections();
        return [.. needed, .. Enumerable.Repeat(new Section(".pad", SectionCharacteristics.MemRead), Math.Max(0, sections - needed.Length))];
    }

    protected override BlobBuilder SerializeSection(string name, SectionLocation location)
    {
        if (name != ".pad") return base.SerializeSection(name, location);
        var padding = new BlobBuilder();
        padding.WriteByte(0);
        return padding;
    }
}
