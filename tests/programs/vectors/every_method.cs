// Calls every public static method of the x86 classes up to AVX2 and of the vector types, on seeded inputs, and prints
// a hash for each. Reflection reaches a method's own code, in which no argument is a constant; a dynamic method then
// passes a constant last argument.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

static unsafe class Program
{
    const int Trials = 6, MemorySize = 256;

    static readonly Type[] X86Classes =
    [
        typeof(X86Base), typeof(Sse), typeof(Sse2), typeof(Sse3), typeof(Ssse3), typeof(Sse41), typeof(Sse42),
        typeof(Avx), typeof(Avx2), typeof(Fma), typeof(Bmi1), typeof(Bmi2), typeof(Lzcnt), typeof(Popcnt), typeof(Aes),
        typeof(Pclmulqdq),
    ];
    static readonly Type[] Elements =
    [
        typeof(sbyte), typeof(byte), typeof(short), typeof(ushort), typeof(int), typeof(uint), typeof(long),
        typeof(ulong), typeof(float), typeof(double),
    ];
    static readonly double[] Edges =
        [0, -0.0, 1, -1, 0.5, 2.5, -3.5, 2147483648, -3e9, 1e-40, double.NaN, double.PositiveInfinity];

    static readonly byte* memory = (byte*)NativeMemory.AlignedAlloc(MemorySize, 32);
    static ulong seed, hash;

    static ulong Next() => (seed = seed * 6364136223846793005 + 1442695040888963407) >> 32 | seed << 32 ^ seed >> 7;
    static void Mix(ulong value) => hash = (hash ^ value) * 1099511628211 + (hash >> 29);

    static bool IsVector(Type type) => type.IsGenericType && type.Name.StartsWith("Vector");
    static int SizeOf(Type type) => RuntimeHelpers.SizeOf(type.TypeHandle);

    static Type ElementOf(Type type) =>
        IsVector(type) ? type.GenericTypeArguments[0] : type.IsPrimitive || type.IsEnum ? type : typeof(float);

    // Small numbers make lanes equal, and indices and counts valid.
    static void Fill(byte* bytes, int size, Type element, bool small)
    {
        int step = SizeOf(element);
        for (byte* lane = bytes; lane < bytes + size; lane += step)
        {
            ulong bits = small ? Next() % 2 : Next() % 3 == 0 ? Next() % 40 : Next();
            double number = small ? bits + 1 : Next() % 2 == 0 ? Edges[Next() % (ulong)Edges.Length] : (int)bits / 64.0;
            if (element == typeof(float)) *(float*)lane = (float)number;
            else if (element == typeof(double)) *(double*)lane = number;
            else Buffer.MemoryCopy(&bits, lane, step, step);
        }
    }

    static object Make(Type type, bool small)
    {
        if (type.IsPointer) return Pointer.Box(memory + MemorySize / 2, type);
        byte* bytes = stackalloc byte[64];
        Fill(bytes, SizeOf(type), ElementOf(type), small);
        return RuntimeHelpers.Box(ref *bytes, type.TypeHandle);
    }

    // Which NaN comes of two is the compiler's choice.
    static void MixResult(object result)
    {
        if (result is ITuple tuple)
        {
            for (int i = 0; i < tuple.Length; i++) MixResult(tuple[i]);
            return;
        }
        if (result == null) return;
        Type element = ElementOf(result.GetType());
        int size = SizeOf(result.GetType()), step = SizeOf(element);
        fixed (byte* bytes = &Unsafe.As<StrongBox<byte>>(result).Value)
        {
            for (byte* lane = bytes; lane < bytes + size; lane += step)
            {
                ulong bits = 0;
                Buffer.MemoryCopy(lane, &bits, step, step);
                bool isNaN = element == typeof(float) ? float.IsNaN(*(float*)lane)
                                                      : element == typeof(double) && double.IsNaN(*(double*)lane);
                Mix(isNaN ? 1 : bits);
            }
        }
    }

    static void Call(MethodInfo method, object[] arguments, bool usesMemory)
    {
        if (usesMemory) Fill(memory, MemorySize, typeof(ulong), false);
        try
        {
            MixResult(method.Invoke(null, arguments));
        }
        catch (TargetInvocationException e)
        {
            foreach (char letter in e.InnerException.GetType().Name) Mix(letter);
        }
        for (int i = 0; usesMemory && i < MemorySize / 8; i++) Mix(((ulong*)memory)[i]);
    }

    static void EmitConstant(ILGenerator il, object value)
    {
        Type type = value.GetType();
        fixed (byte* bytes = &Unsafe.As<StrongBox<byte>>(value).Value)
        {
            if (IsVector(type))
            {
                Type[] words = [.. Enumerable.Repeat(typeof(long), SizeOf(type) / 8)];
                Type owner = words.Length == 2 ? typeof(Vector128) : typeof(Vector256);
                for (int i = 0; i < words.Length; i++) il.Emit(OpCodes.Ldc_I8, ((long*)bytes)[i]);
                il.Emit(OpCodes.Call, owner.GetMethod("Create", words));
                il.Emit(OpCodes.Call, owner.GetMethod("As").MakeGenericMethod(typeof(long), ElementOf(type)));
            }
            else if (value is float single) il.Emit(OpCodes.Ldc_R4, single);
            else if (value is double number) il.Emit(OpCodes.Ldc_R8, number);
            else if (SizeOf(type) == 8) il.Emit(OpCodes.Ldc_I8, *(long*)bytes);
            else il.Emit(OpCodes.Ldc_I4, (int)Convert.ToInt64(value));
        }
    }

    static MethodInfo WithConstant(MethodInfo method, Type[] parameters, object last)
    {
        var caller = new DynamicMethod(method.Name, method.ReturnType, parameters);
        ILGenerator il = caller.GetILGenerator();
        for (short i = 0; i < parameters.Length - 1; i++) il.Emit(OpCodes.Ldarg, i);
        EmitConstant(il, last);
        il.Emit(OpCodes.Call, method);
        il.Emit(OpCodes.Ret);
        return caller;
    }

    static bool ConstantMatters(MethodInfo method, Type last) =>
        last.IsPrimitive || last.IsEnum ||
        (method.Name is "Shuffle" or "GreaterThan" or "op_Equality" && last.Name is "Vector128`1" or "Vector256`1");

    static void Try(MethodInfo method)
    {
        Type[] parameters = [.. method.GetParameters().Select(parameter => parameter.ParameterType)];
        string name = method.Name;
        bool leavesLanesUndefined = name.EndsWith("Unsafe");
        bool takesOthers = parameters.Any(type => !type.IsPointer && (!type.IsValueType || type.IsByRefLike));
        if (leavesLanesUndefined || takesOthers || name == "CpuId") return;

        // Processors differ in what these make of unusual values, and a gather must stay inside the memory.
        bool needsSmall = name.EndsWith("Native") || name.StartsWith("Gather");
        // Called by reflection, dotnet adds a Vector<T> in another order than when it is called directly.
        needsSmall |= name == "Sum" && method.DeclaringType == typeof(Vector);
        // One huge lane sends all of these down another path, and dotnet's precompiled code has narrower vectors.
        needsSmall |= name is "Sin" or "Cos" or "SinCos" or "Exp";
        bool usesMemory = parameters.Any(type => type.IsPointer);
        hash = 0;
        for (int trial = 0; trial < Trials; trial++)
        {
            object[] arguments = [.. parameters.Select(type => Make(type, needsSmall || trial % 3 == 0))];
            if (name.StartsWith("Gather")) arguments[^1] = (byte)(trial < 4 ? 1 << trial : trial - 1);
            if (name.StartsWith("GatherMask")) arguments[3] = Make(parameters[3], false);
            if (trial == 3 && parameters.Length == 2 && parameters[0] == parameters[1]) arguments[1] = arguments[0];
            Call(method, arguments, usesMemory);
            if (trial < 2 && parameters.Length > 0 && ConstantMatters(method, parameters[^1]))
                Call(WithConstant(method, parameters, arguments[^1]), arguments, usesMemory);
        }
        Console.WriteLine($"{method.DeclaringType.Name}.{name}({string.Join(",", parameters.Select(Describe))}) {hash:x}");
    }

    static string Describe(Type type) => IsVector(type) ? $"{type.Name[..^2]}<{ElementOf(type).Name}>" : type.Name;

    static void TryAll(Type type, IEnumerable<Type> elements)
    {
        MethodInfo[] methods = type.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly);
        bool isRefused = type.IsAbstract && type.GetProperty("IsSupported")?.GetValue(null) is false;
        foreach (MethodInfo method in methods.OrderBy(method => method.MetadataToken).Take(isRefused ? 3 : int.MaxValue))
        {
            if (!method.IsGenericMethod) Try(method);
            else if (method.GetGenericArguments().Length == 2) Try(method.MakeGenericMethod(typeof(int), typeof(byte)));
            else foreach (Type element in elements) Try(method.MakeGenericMethod(element));
        }
    }

    static void Main()
    {
        foreach (Type type in X86Classes)
        {
            TryAll(type, []);
            TryAll(type.GetNestedType("X64"), []);
        }
        TryAll(typeof(Vector128), Elements);
        TryAll(typeof(Vector256), Elements);
        TryAll(typeof(Vector), [typeof(byte), typeof(nint), typeof(float)]);
        foreach (Type vector in new[] { typeof(Vector128<>), typeof(Vector256<>), typeof(Vector<>) })
            foreach (Type element in Elements.Append(typeof(char))) TryAll(vector.MakeGenericType(element), []);
    }
}
