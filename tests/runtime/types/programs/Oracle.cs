// Prints what the stock runtime knows of CoreLib's and the samples' types, a fact to a line.
// Usage: Samples.dll OUTPUT SAMPLE_TYPE...
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

static unsafe class Oracle
{
    // Those that CoreLib reads from a MethodTable, and the component size if there is one.
    const uint HighFlags = 0xA11F0000, LowFlags = 0x1210, HasComponentSize = 0x80000000;
    const uint Primitive = 0x20000, TruePrimitive = 0x10000;

    static void Main(string[] args)
    {
        using var output = new StreamWriter(args[0]);
        Type[] constructed = typeof(Constructed).GetFields().Select(f => f.FieldType).Where(t => !t.IsFunctionPointer).ToArray();
        var defined = typeof(object).Assembly.GetTypes().Concat(SampleTypes(args[1..])).Where(t => !t.IsGenericTypeDefinition);
        foreach (Type type in defined.Concat(constructed))
        {
            DescribeLayout(type, output);
            if (!type.IsAbstract && !type.IsArray) DescribeInterfaces(type, output);
        }
        foreach (Type source in constructed)
            foreach (Type target in constructed.Where(t => t.IsAssignableFrom(source)))
                output.WriteLine($"cast {source} {target}");
    }

    // By name, since some of the samples are not meant to load.
    static IEnumerable<Type> SampleTypes(string[] names) => names.Select(name => typeof(Oracle).Assembly.GetType(name, true));

    static void DescribeLayout(Type type, TextWriter output)
    {
        uint* table = (uint*)type.TypeHandle.Value;
        uint flags = table[0] & (HighFlags | ((table[0] & HasComponentSize) != 0 ? 0xFFFF : LowFlags));
        // CoreCLR marks TypedReference and three handle structs as primitives, for its own calling convention.
        if (type.IsValueType && !type.IsPrimitive && !type.IsEnum && type != typeof(void) && (flags & Primitive) != 0)
            flags &= ~(Primitive | TruePrimitive);
        if (!type.IsInterface) output.WriteLine($"table {type} {flags:x} {table[1]}");
        if (type.IsValueType && type != typeof(void)) output.WriteLine($"size {type} {RuntimeHelpers.SizeOf(type.TypeHandle)}");
        foreach (FieldInfo field in type.GetFields(BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic))
            output.WriteLine($"offset {type}::{field.Name} {OffsetOf(field)}");
    }

    // No API gives a managed offset. It is the low 27 bits of the fourth word of the field's descriptor.
    static uint OffsetOf(FieldInfo field) => ((uint*)field.FieldHandle.Value)[3] & 0x7FFFFFF;

    static void DescribeInterfaces(Type type, TextWriter output)
    {
        foreach (Type contract in type.GetInterfaces())
        {
            InterfaceMapping map = type.GetInterfaceMap(contract);
            foreach (var (declared, target) in map.InterfaceMethods.Zip(map.TargetMethods).Where(pair => !pair.First.IsFinal))
                output.WriteLine($"call {type} {contract} {declared.MetadataToken:x} {target?.DeclaringType} {target?.MetadataToken:x}");
        }
    }
}
