// usage: generate OUTPUT.dll TYPES MEMBERS_PER_TYPE      writes a library that is CLS-compliant and verifiable
using System;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;

const int MembersPerGroup = 5;
const int ChainLength = 8;  // of inheritance

var assembly = new PersistedAssemblyBuilder(new(Path.GetFileNameWithoutExtension(args[0])), typeof(object).Assembly);
assembly.SetCustomAttribute(new(typeof(CLSCompliantAttribute).GetConstructor([typeof(bool)]), [true]));
ModuleBuilder module = assembly.DefineDynamicModule("Generated");
Type parent = null;
for (int t = 0; t < int.Parse(args[1]); t++) {
  TypeBuilder type = module.DefineType($"Space{t / 100}.Class{t}", TypeAttributes.Public, t % ChainLength == 0 ? null : parent);
  for (int i = 0; i < int.Parse(args[2]) / MembersPerGroup; i++) AddGroup(type, $"{t}x{i}");
  parent = type.CreateType();
}
assembly.Save(args[0]);

// A field, a property and its getter, and two overloads.
static void AddGroup(TypeBuilder type, string suffix) {
  FieldBuilder field = type.DefineField($"Field{suffix}", typeof(int), FieldAttributes.Public);
  MethodBuilder getter = type.DefineMethod($"get_Size{suffix}", MethodAttributes.Public | MethodAttributes.SpecialName, typeof(int), []);
  ILGenerator il = getter.GetILGenerator();
  il.Emit(OpCodes.Ldarg_0);
  il.Emit(OpCodes.Ldfld, field);
  il.Emit(OpCodes.Ret);
  type.DefineProperty($"Size{suffix}", PropertyAttributes.None, CallingConventions.HasThis, typeof(int), null, null, [], null, null)
      .SetGetMethod(getter);
  AddLoop(type.DefineMethod($"Run{suffix}", MethodAttributes.Public, typeof(string), [typeof(string)]), getter);
  AddLoop(type.DefineMethod($"Run{suffix}", MethodAttributes.Public | MethodAttributes.Virtual, typeof(string), [typeof(object)]), getter);
}

static void AddLoop(MethodBuilder method, MethodInfo getter) {
  ILGenerator il = method.GetILGenerator();
  Label again = il.DefineLabel();
  il.DeclareLocal(typeof(string));
  il.MarkLabel(again);
  il.Emit(OpCodes.Ldloc_0);
  il.Emit(OpCodes.Ldarg_1);
  il.Emit(OpCodes.Call, typeof(string).GetMethod("Concat", [typeof(object), typeof(object)]));
  il.Emit(OpCodes.Stloc_0);
  il.Emit(OpCodes.Ldarg_0);
  il.Emit(OpCodes.Call, getter);
  il.Emit(OpCodes.Brtrue_S, again);
  il.Emit(OpCodes.Ldloc_0);
  il.Emit(OpCodes.Ret);
}
