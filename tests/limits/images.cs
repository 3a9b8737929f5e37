// Writes assemblies that no compiler would, and loads them. For each argument KIND-SIZE it writes KIND-SIZE.dll in the
// working folder, uses the type Subject in it, and prints "ok" or the exception. After --write, it only writes.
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
using Cilbridge;

foreach (string name in args.Except(["--write"]))
{
    string kind = name.Split('-')[0];
    Image.Write(kind, int.Parse(name.Split('-')[1]));
    if (args[0] == "--write") continue;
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
    Type subject = kind is "Nested" or "NestedInCircle" or "StoredName" or "WrittenName"
        ? assembly.ManifestModule.ResolveType(0x02000002)
        : assembly.GetType("Subject", throwOnError: true);
    RuntimeHelpers.RunClassConstructor(subject.TypeHandle);
    foreach (FieldInfo field in subject.GetFields()) _ = field.FieldType;
    switch (kind)
    {
        case "Marshalled" or "MarshalledSize": Marshal.SizeOf(subject); break;
        case "Frame": RuntimeHelpers.PrepareMethod(subject.GetMethod("Run").MethodHandle); break;
        case "Element": Array.CreateInstance(subject, 1); break;
        case "GenericMethod": subject.GetMethod("Run").GetParameters(); break;
        case "Resource" or "ResourceInCircle": assembly.GetManifestResourceStream("Data").Dispose(); break;
        case "Fields" or "StoredName": Store(subject); break;
        case "WrittenName": Serializer.Serialize(Stream.Null, new[] { RuntimeHelpers.GetUninitializedObject(subject) }); break;
        case "Proxy": Connect(subject); break;
        case "Variance":
            Type target = assembly.GetType("In`1").MakeGenericType(assembly.GetType("Link1"));
            if (!target.IsAssignableFrom(subject)) throw new InvalidCastException();
            break;
    }
}

static void Store(Type type)
{
    var stream = new MemoryStream();
    Serializer.Serialize(stream, RuntimeHelpers.GetUninitializedObject(type));
    stream.Position = 0;
    Serializer.Deserialize<object>(stream, type);
}

static void Connect(Type contract)
{
    using RemoteServer server = Remote.Serve(new Idle(), "unix:socket");
    typeof(Remote).GetMethod("Connect", [typeof(string)]).MakeGenericMethod(contract)
        .Invoke(null, BindingFlags.DoNotWrapExceptions, null, [server.Address], null);
}

public class Idle : MarshalByRefObject;

sealed class Image
{
    const TypeAttributes Interface = TypeAttributes.Public | TypeAttributes.Interface | TypeAttributes.Abstract;
    const TypeAttributes Struct = TypeAttributes.Public | TypeAttributes.Sealed | TypeAttributes.SequentialLayout;
    const TypeAttributes Sealed = TypeAttributes.Public | TypeAttributes.Sealed;
    const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static;
    const MethodAttributes Abstract = MethodAttributes.Public | MethodAttributes.Virtual | MethodAttributes.Abstract | MethodAttributes.NewSlot;
    const int SubjectRow = 2;

    readonly MetadataBuilder tables = new();
    readonly BlobBuilder code = new(), resources = new();
    readonly DebugDirectoryBuilder debug = new();
    readonly string name;
    readonly EntityHandle core, objectType, valueType;
    int sections;

    Image(string name)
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
        Define("Subject", Sealed | TypeAttributes.ExplicitLayout, valueType);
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
        Define("Subject", TypeAttributes.Public, objectType);
        AddMethod("Run", Static, body, type => type.IntPtr());
        tables.AddTypeLayout(Define("Mebibyte", Struct, valueType), 0, 1 << 20);
    }

    public void Element(int bytes) => tables.AddTypeLayout(Define("Subject", Struct, valueType), 0, (uint)bytes);

    // Five arrays of bytes, each marshalled in place.
    public void MarshalledSize(int bytes)
    {
        Define("Subject", Struct, valueType);
        for (int i = 0; i < 5; i++)
        {
            var descriptor = new BlobBuilder();
            descriptor.WriteByte((byte)UnmanagedType.ByValArray);
            descriptor.WriteCompressedInteger((bytes + i) / 5);
            FieldDefinitionHandle field = AddField(type => type.SZArray().Byte(), FieldAttributes.HasFieldMarshal);
            tables.AddMarshallingDescriptor(field, tables.GetOrAddBlob(descriptor));
        }
    }

    public void Fields(int count)
    {
        Define("Subject", TypeAttributes.Public, objectType);
        for (int i = 0; i < count; i++) AddField(type => type.String());
    }

    // The table numbers parameters in 16 bits, so only the signature can count more.
    public void GenericMethod(int count)
    {
        Define("Subject", Interface, default);
        MethodDefinitionHandle method = AddMethod("Run", Abstract, genericParameters: count);
        for (int i = 0; i < Math.Min(count, 1 << 16); i++) tables.AddGenericParameter(method, 0, Text("T"), i);
    }

    // class Subject : Open<int>, where the base of Open<T> is spelled with that many parts, all of which hold T
    public void Substitution(int parts)
    {
        Define("Subject", TypeAttributes.Public, Specify(type => Instance(type, Row(3)).Int32()));
        DefineBranches();
        tables.AddGenericParameter(Define("Open`1", TypeAttributes.Public, Specify(type => WriteTree(type, parts, leaf => leaf.GenericTypeParameter(0)))), 0, Text("T"), 0);
    }

    public void Parts(int parts)
    {
        Define("Subject", TypeAttributes.Public, objectType);
        AddField(type => WriteTree(type, parts, leaf => leaf.Int32()));
        DefineBranches();
    }

    // With interface In<in T>, each class is an In<In<the one after the next>>. So whether one is an In<the next> turns
    // on whether the next is an In<the one after that>.
    public void Variance(int depth)
    {
        for (int i = 0; i <= depth + 1; i++)
        {
            TypeDefinitionHandle link = Define(Link(i), TypeAttributes.Public, objectType);
            if (i >= depth) continue;
            tables.AddInterfaceImplementation(link, Specify(type =>
            {
                SignatureTypeEncoder argument = Instance(type, Row(depth + 2));
                if (i == depth - 1) argument.Object();
                else Instance(argument, Row(depth + 2)).Type(Row(i + 2), isValueType: false);
            }));
        }
        tables.AddGenericParameter(Define("In`1", Interface, default), GenericParameterAttributes.Contravariant, Text("T"), 0);
    }

    // A type that may not be a type argument, whose name has that many bytes before its own argument.
    public void Name(int bytes)
    {
        Define("Subject", TypeAttributes.Public, objectType);
        AddField(type =>
        {
            SignatureTypeEncoder argument = Instance(type, Row(1));
            argument.Builder.WriteByte((byte)SignatureTypeCode.ByReference);
            Instance(argument, Row(1)).Int32();
        });
        tables.AddGenericParameter(Define(new string('N', bytes - "[".Length), TypeAttributes.Public, objectType), 0, Text("T"), 0);
    }

    public void StoredName(int bytes) => Define(new string('N', bytes), TypeAttributes.Public, objectType);
    public void WrittenName(int bytes) => StoredName(bytes);

    public void Proxy(int methods)
    {
        Define("Subject", Interface, default);
        for (int i = 0; i < methods; i++) AddMethod($"Run{i}", Abstract);
    }

    // A service that mentions that many types, itself included.
    public void Service(int types)
    {
        DefineService("Argument");
        for (int i = 2; i < types; i++) AddField(type => type.Type(Row(i), isValueType: false));
        for (int i = 2; i < types; i++) Define(Link(i), TypeAttributes.Public, objectType);
    }

    public void ServiceName(int bytes) => DefineService(new string('N', bytes));

    public void ServiceLists(int depth)
    {
        DefineService("Argument");
        AddField(type => Enumerable.Range(0, depth).Aggregate(type, (outer, _) => outer.SZArray()).Int32());
    }

    public void SourceName(int bytes) => EmbedPdb(new string('s', bytes), 0);

    public void Pdb(int bytes) => EmbedPdb("source", bytes);

    public void Forwarders(int count)
    {
        if (count == 0) Define("Subject", TypeAttributes.Public, objectType);
        else ForwardTo(Write(nameof(Forwarders), count - 1));
    }

    public void ForwardersInCircle(int _) => ForwardTo(name);

    public void ForwardedBase(int count) =>
        Define("Derived", TypeAttributes.Public, tables.AddTypeReference(Reference(Write(nameof(Forwarders), count)), default, Text("Subject")));

    public void Resource(int forwards) => AddResource(forwards == 0 ? default : Reference(Write(nameof(Resource), forwards - 1)));

    public void ResourceInCircle(int _) => AddResource(Reference(name));

    void Save()
    {
        var file = new BlobBuilder();
        new PaddedFile(tables, code, resources, debug, sections).Serialize(file);
        File.WriteAllBytes($"{name}.dll", file.ToArray());
    }

    // Unless it is there already. Returns its name.
    public static string Write(string kind, int size)
    {
        var image = new Image($"{kind}-{size}");
        if (File.Exists($"{image.name}.dll")) return image.name;
        typeof(Image).GetMethod(kind).Invoke(image, [size]);
        image.Save();
        return image.name;
    }

    // Of the types that DefineBranches defines.
    static void WriteTree(SignatureTypeEncoder type, int parts, Action<SignatureTypeEncoder> writeLeaf)
    {
        if (parts == 1) writeLeaf(type);
        else if (parts == 2) writeLeaf(Instance(type, Row(1)));
        else
        {
            GenericTypeArgumentsEncoder halves = type.GenericInstantiation(Row(2), 2, isValueType: false);
            WriteTree(halves.AddArgument(), parts / 2, writeLeaf);
            WriteTree(halves.AddArgument(), (parts - 1) / 2, writeLeaf);
        }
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

    void DefineBranches()
    {
        tables.AddGenericParameter(Define("One`1", TypeAttributes.Public, objectType), 0, Text("T"), 0);
        TypeDefinitionHandle two = Define("Two`2", TypeAttributes.Public, objectType);
        for (int i = 0; i < 2; i++) tables.AddGenericParameter(two, 0, Text($"T{i}"), i);
    }

    void DefineService(string argument)
    {
        Define("Subject", Interface, default);
        AddMethod("Run", Abstract, parameter: type => type.Type(Row(1), isValueType: false));
        Define(argument, Sealed, objectType);
    }

    void AddResource(EntityHandle home)
    {
        Define("Subject", TypeAttributes.Public, objectType);
        resources.WriteInt64(0);
        tables.AddManifestResource(ManifestResourceAttributes.Public, Text("Data"), home, 0);
    }

    // For an invalid method at line 7. The PDB is padded to that size.
    void EmbedPdb(string source, int bytes)
    {
        var il = new InstructionEncoder(new BlobBuilder());
        il.OpCode(ILOpCode.Pop);
        il.OpCode(ILOpCode.Ret);
        Define("Subject", TypeAttributes.Public, objectType);
        AddMethod("Run", Static, new MethodBodyStreamEncoder(code).AddMethodBody(il));

        var lines = new MetadataBuilder();
        byte[] point = [0, 0, 0, 1, 7, 1]; // no locals; at offset 0, no further lines and one column, from line 7, column 1
        lines.AddMethodDebugInformation(lines.AddDocument(lines.GetOrAddDocumentName(source), default, default, default), lines.GetOrAddBlob(point));
        var pdb = new BlobBuilder();
        var builder = new PortablePdbBuilder(lines, tables.GetRowCounts(), default);
        builder.Serialize(pdb);
        pdb.WriteBytes(0, Math.Max(0, bytes - pdb.Count));
        debug.AddEmbeddedPortablePdbEntry(pdb, builder.FormatVersion);
    }

    FieldDefinitionHandle AddField(Action<SignatureTypeEncoder> write, FieldAttributes attributes = 0)
    {
        var blob = new BlobBuilder();
        write(new BlobEncoder(blob).FieldSignature());
        return tables.AddFieldDefinition(FieldAttributes.Public | attributes, Text($"Value{tables.GetRowCount(TableIndex.Field)}"), tables.GetOrAddBlob(blob));
    }

    MethodDefinitionHandle AddMethod(string method, MethodAttributes attributes, int body = -1, Action<SignatureTypeEncoder> parameter = null, int genericParameters = 0)
    {
        var blob = new BlobBuilder();
        blob.WriteByte(new SignatureHeader(SignatureKind.Method, 0,
            (attributes == Static ? 0 : SignatureAttributes.Instance) | (genericParameters == 0 ? 0 : SignatureAttributes.Generic)).RawValue);
        if (genericParameters != 0) blob.WriteCompressedInteger(genericParameters);
        new MethodSignatureEncoder(blob, hasVarArgs: false).Parameters(parameter == null ? 0 : 1, result => result.Void(), list => parameter?.Invoke(list.AddParameter().Type()));
        return tables.AddMethodDefinition(attributes, 0, Text(method), tables.GetOrAddBlob(blob), body, MetadataTokens.ParameterHandle(1));
    }

    EntityHandle Specify(Action<SignatureTypeEncoder> write)
    {
        var blob = new BlobBuilder();
        write(new BlobEncoder(blob).TypeSpecificationSignature());
        return tables.AddTypeSpecification(tables.GetOrAddBlob(blob));
    }
}

sealed class PaddedFile(MetadataBuilder tables, BlobBuilder code, BlobBuilder resources, DebugDirectoryBuilder debug, int sections)
    : ManagedPEBuilder(PEHeaderBuilder.CreateLibraryHeader(), new MetadataRootBuilder(tables), code, managedResources: resources, debugDirectoryBuilder: debug)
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
