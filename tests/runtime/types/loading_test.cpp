#include "fixture.h"
#include "runtime/types/accessibility.h"
#include "runtime/types/constraints.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/signature_decoder.h"

namespace cilbridge::types {
namespace {

using metadata::AssemblyName;
using metadata::Table;
using metadata::Token;
using testing::HasSubstr;

Token referenceTo(const metadata::Image& image, Table table, std::string_view name) {
  for (const Token token : image.rows(table)) {
    if ((table == Table::TypeRef ? image.typeRef(token).name : image.memberRef(token).name) == name) return token;
  }
  return {};
}

TEST_F(TypesTest, FindsTypesThroughForwardersAndWithoutCase) {
  Assembly& facade = bind("mscorlib");
  Type* list = facade.findType("System.Collections.Generic", "List`1");
  EXPECT_EQ(list, &type("System.Collections.Generic.List`1"));
  EXPECT_EQ(facade.manifestModule().findNestedType(*list, "Enumerator")->displayName(),
            "System.Collections.Generic.List`1+Enumerator[T]");
  EXPECT_EQ(facade.findType("system", "INT32"), nullptr);
  EXPECT_EQ(facade.findType("system", "INT32", LetterCase::Ignored), &system.core(CoreType::Int32));
  EXPECT_EQ(system.coreLib().findType("", "Enumerator"), nullptr);
}

TEST_F(TypesTest, ADefinitionIsItsOwnInstantiation) {
  Type& list = type("System.Collections.Generic.List`1");
  EXPECT_EQ(&list.instantiate(list.typeArguments()), &list);
  EXPECT_EQ(&instantiate(list, {&type("System.String")}), &constructed("list"));
  EXPECT_THAT(failureOf(ErrorKind::TypeLoad,
                        [&] {
                          instantiate(list, {&list, &list});
                        }),
              HasSubstr("2 generic arguments"));
}

TEST_F(TypesTest, NamesWhatIsMissingAsDotnetDoes) {
  Module& module = samples.manifestModule();
  const auto resolve = [&](Table table, std::string_view name) {
    return module.resolveMember(referenceTo(module.image(), table, name));
  };
  EXPECT_EQ(failureOf(ErrorKind::TypeLoad, [&] { resolve(Table::TypeRef, "Removed"); }),
            "Could not load type 'Library.Removed' from assembly 'Library, Version=0.0.0.0, Culture=neutral, "
            "PublicKeyToken=null'.");
  EXPECT_EQ(failureOf(ErrorKind::MissingMethod, [&] { resolve(Table::MemberRef, "Method"); }),
            "Method not found: 'Void Library.Changed.Method(Int32, System.String)'.");
  EXPECT_EQ(failureOf(ErrorKind::MissingField, [&] { resolve(Table::MemberRef, "Field"); }),
            "Field not found: 'Library.Changed.Field'.");
  EXPECT_EQ(std::get<Method*>(resolve(Table::MemberRef, "Moved"))->displayName(),
            "Library.NewBase`1[System.Int32]::Moved");
  EXPECT_EQ(type("Skew.HoldsRemoved").load().instanceFieldBytes(), 8U);
}

TEST_F(TypesTest, RefusesBrokenTypesEveryTime) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"Skew.DerivesFromLoop", "derives from itself"},       {"Skew.HoldsInner", "contains itself"},
      {"Skew.HoldsExpanding`1", "Could not load"},           {"Skew.DerivesFromSealed", "the parent type is sealed"},
      {"Skew.Grown", "Method 'Added' in type 'Skew.Grown'"}, {"Skew.OverridesFinal", "overrides a final method"},
      {"Layouts.Overlapping", "object field at offset 0"},   {"Layouts.Misaligned", "object field at offset 4"},
  };
  for (int round = 0; round < 2; ++round) {
    for (const auto& each : cases) {
      EXPECT_THAT(failureOf(ErrorKind::TypeLoad, [&] { type(each.first).load(); }), HasSubstr(each.second));
    }
  }
  EXPECT_THAT(failureOf(ErrorKind::TypeLoad, [&] { type("Layouts.RefFields").vectorType().load(); }),
              HasSubstr("ByRef-like"));
}

TEST_F(TypesTest, NestingIsAllowedUpToItsLimit) {
  Type* deep = &type("System.Object");
  for (uint32_t depth = 0; depth < kMaxTypeDepth; ++depth) deep = &deep->vectorType();
  EXPECT_EQ(deep->load().baseSize, 24U);
  EXPECT_THAT(failureOf(ErrorKind::TypeLoad, [&] { deep->vectorType(); }), HasSubstr("levels deep"));
}

TEST_F(TypesTest, RefusesToWalkATypeOfExponentialSize) {
  Type& pair = type("System.ValueTuple`2");
  Type* doubled = &pair;
  for (int level = 0; level < 100; ++level) doubled = &instantiate(pair, {doubled, doubled});
  const std::vector<Type*> arguments(2, &type("System.Byte"));
  EXPECT_THAT(failureOf(ErrorKind::TypeLoad, [&] { doubled->substitute({arguments, {}}); }), HasSubstr("multiply"));
  EXPECT_THAT(failureOf(ErrorKind::TypeLoad, [&] { doubled->size(); }), HasSubstr("too large"));
}

TEST_F(TypesTest, RefusesBadTokens) {
  for (const uint32_t value :
       {0U, 0x02000000U, 0x02FFFFFFU, 0x06FFFFFFU, 0x0AFFFFFFU, 0x1BFFFFFFU, 0x70000001U, 0xFF000001U}) {
    EXPECT_THAT(failureOf(ErrorKind::BadImage, [&] { samples.manifestModule().resolveMember(Token(value)); }),
                HasSubstr("Samples.dll"));
  }
}

TEST_F(TypesTest, ChecksConstraints) {
  const auto satisfies = [&](const char* generic, Type& argument) {
    return satisfiesConstraints(instantiate(type(generic), {&argument}));
  };
  EXPECT_TRUE(satisfies("System.Nullable`1", type("System.Int32")));
  EXPECT_FALSE(satisfies("System.Nullable`1", type("System.String")));
  EXPECT_FALSE(satisfies("System.Nullable`1", constructed("nullableByte")));
  EXPECT_FALSE(satisfies("System.WeakReference`1", type("System.Int32")));
  EXPECT_TRUE(satisfies("Layouts.Curious`1", type("Layouts.Curiouser")));
  EXPECT_FALSE(satisfies("Layouts.Curious`1", type("System.String")));
  EXPECT_TRUE(satisfies("System.Action`1", type("Layouts.RefFields")));
  EXPECT_FALSE(satisfies("System.Collections.Generic.List`1", type("Layouts.RefFields")));
  EXPECT_FALSE(satisfies("System.Action`1", type("System.Int32").pointerType()));

  Module& module = samples.manifestModule();
  const std::vector<Type*> objects(2, &type("System.Object"));
  std::vector<std::string> failures;
  for (const Token token : module.image().rows(Table::TypeSpec)) {
    if (module.resolveTypeUnchecked(token, {objects, objects}).name() != "Constrained`1") continue;
    failures.push_back(failureOf(ErrorKind::TypeLoad, [&] { module.resolveType(token); }));
  }
  EXPECT_THAT(failures,
              testing::ElementsAre("GenericArguments[0], 'System.String', on 'Library.Constrained`1[T]' violates "
                                   "the constraint of type parameter 'T'."));
}

TEST_F(TypesTest, ChecksAccess) {
  Type& host = type("Access.Host");
  Type& stranger = type("Access.Stranger");
  Type& secret = type("Access.Host+Secret");
  EXPECT_TRUE(canAccess(type("Access.Host+Guest"), *host.findField("hidden")));
  EXPECT_FALSE(canAccess(type("Access.Heir"), *host.findField("hidden")));
  EXPECT_TRUE(canAccess(type("Access.Heir"), *host.findField("family")));
  EXPECT_FALSE(canAccess(stranger, *host.findField("family")));
  EXPECT_TRUE(canAccess(stranger, *host.findField("inside")));
  EXPECT_FALSE(canAccess(type("Library.Changed"), *host.findField("inside")));
  EXPECT_TRUE(canAccess(stranger, type("Library.Shared")));
  EXPECT_FALSE(canAccess(stranger, type("System.SZArrayHelper")));

  Type& secrets = instantiate(type("System.Collections.Generic.List`1"), {&secret});
  EXPECT_TRUE(canAccess(host, secrets));
  EXPECT_FALSE(canAccess(stranger, secrets));
  EXPECT_TRUE(canAccess(instantiate(type("Layouts.Outer`1"), {&secret}), secrets));
}

TEST_F(TypesTest, DecodesModifiersAndFunctionPointers) {
  Module& module = samples.manifestModule();
  SignatureDecoder decoder(
      module, module.image().field(samples.findType("", "Constructed")->findField("modified")->token()).signature);
  decoder.reader().readFieldHeader();
  const std::vector<Modifier> modifiers = decoder.readModifiers();
  ASSERT_EQ(modifiers.size(), 1U);
  EXPECT_EQ(modifiers[0].type->name(), "IsVolatile");
  EXPECT_TRUE(modifiers[0].isRequired);
  EXPECT_EQ(&decoder.readType(), &type("System.Int32"));

  EXPECT_EQ(constructed("managed").displayName(), "System.Void(System.Int32)");
  EXPECT_EQ(constructed("managed").pointedSignature().convention, Convention::Managed);
  EXPECT_EQ(constructed("unmanaged").pointedSignature().convention, Convention::Unmanaged);
  EXPECT_EQ(Type::fromHandle(constructed("managed").handle()), &constructed("managed"));
}

// Records its calls, and supplies Library only once it is told where from.
class RecordingHooks : public BindingHooks {
 public:
  Assembly* load(LoadContext& context, const AssemblyName& wanted) override {
    record(context, "load " + wanted.name);
    return wanted.name == "Library" && !libraryPath.empty() ? &context.loadFile(libraryPath) : nullptr;
  }
  Assembly* resolveMissing(LoadContext& context, const AssemblyName& wanted, Assembly* /*requester*/) override {
    record(context, "missing " + wanted.name);
    return substitute;
  }
  void assemblyLoaded(Assembly& assembly) override { record(assembly.loadContext(), "loaded " + assembly.name().name); }

  std::string libraryPath;
  Assembly* substitute = nullptr;
  std::vector<std::string> calls;

 private:
  void record(LoadContext& context, std::string call) {
    EXPECT_FALSE(context.system().lock().isHeldByThisThread());
    calls.push_back(std::move(call));
  }
};

TEST_F(TypesTest, ABindDeepInsideTheLoaderReachesTheHooksWithoutTheLock) {
  RecordingHooks hooks;
  hooks.libraryPath = programFolder() + "/Library.dll";
  LoadContext& plugin = system.makeContext("plugin");
  plugin.setHooks(&hooks);
  Type& diamond = plugin.loadFile(resolver.applicationPath()).findType("Skew", "Diamond")->load();
  EXPECT_THAT(hooks.calls, testing::ElementsAre("loaded Samples", "load Library", "loaded Library"));
  EXPECT_EQ(&diamond.interfaces().front()->loadContext(), &plugin);
  EXPECT_NE(&diamond, &type("Skew.Diamond"));
  EXPECT_EQ(&instantiate(type("System.Action`1"), {&diamond}).loadContext(), &plugin);
}

TEST_F(TypesTest, HooksHaveALastChance) {
  RecordingHooks hooks;
  system.defaultContext().setHooks(&hooks);
  LoadContext& plugin = system.makeContext("plugin");
  EXPECT_EQ(&plugin.bind(AssemblyName::parse("Samples")), &samples);
  EXPECT_THAT(failureOf(ErrorKind::FileNotFound, [&] { plugin.bind(AssemblyName::parse("Absent")); }),
              HasSubstr("Absent"));
  hooks.substitute = &samples;
  EXPECT_EQ(&bind("Absent"), &samples);
  EXPECT_EQ(&bind("Absent"), &samples);
  EXPECT_THAT(hooks.calls, testing::ElementsAre("load Samples", "load Absent", "missing Absent", "missing Absent"));
}

}  // namespace
}  // namespace cilbridge::types
