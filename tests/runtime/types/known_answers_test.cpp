// What dotnet's reflection cannot be asked: slots, variant calls, the collector's maps and the native ABI.

#include "fixture.h"
#include "runtime/types/assignability.h"
#include "runtime/types/system_v.h"
#include "runtime/types/virtual_methods.h"

namespace cilbridge::types {
namespace {

using testing::ElementsAre;

std::string targetOf(Type& receiver, Method& declared) {
  Method* target = findImplementation(receiver, declared);
  return target != nullptr ? target->displayName() : "none";
}

TEST_F(TypesTest, FindsTheMethodThatRuns) {
  struct Case {
    const char* receiver;
    const char* owner;
    const char* method;
    const char* target;
  };
  const std::vector<Case> cases = {
      {"Dispatch.Overrides", "Dispatch.A", "M", "Dispatch.Overrides::M"},
      {"Dispatch.OverridesHider", "Dispatch.A", "M", "Dispatch.A::M"},
      {"Dispatch.OverridesHider", "Dispatch.Hides", "M", "Dispatch.OverridesHider::M"},
      {"Dispatch.Puppy", "Dispatch.Animal", "Get", "Dispatch.Puppy::Get"},
      {"Dispatch.Stray", "Dispatch.Animal", "Get", "Dispatch.Stray::Get"},
      {"Dispatch.Stray", "Dispatch.Dog", "Get", "Dispatch.Stray::Get"},
      {"Dispatch.IAbstractAgain", "Dispatch.IDefault", "M", "none"},
      {"Dispatch.Unrelated", "Dispatch.I", "M", "none"},
      {"Dispatch.Unrelated", "Dispatch.A", "M", "none"},
      {"System.DayOfWeek", "System.Object", "GetHashCode", "System.Enum::GetHashCode"},
  };
  for (const Case& each : cases) {
    EXPECT_EQ(targetOf(type(each.receiver), *type(each.owner).findMethod(each.method)), each.target);
  }
}

TEST_F(TypesTest, AVariantMatchInADerivedClassBeatsAnExactOneInItsBase) {
  Method& get = *instantiate(type("Dispatch.ISource`1"), {&type("System.Object")}).findMethod("Get");
  EXPECT_EQ(targetOf(type("Dispatch.StringSource"), get), "Dispatch.StringSource::Get");
}

TEST_F(TypesTest, GenericVirtualMethodsKeepTheirArguments) {
  const std::vector<Type*> arguments = {&type("System.Double")};
  Type& receiver = instantiate(type("Dispatch.GenericOverride`1"), {&type("System.String")});
  EXPECT_EQ(findImplementation(receiver, type("Dispatch.Generic").findMethod("M")->instantiate(arguments)),
            &receiver.findMethod("M")->instantiate(arguments));
}

TEST_F(TypesTest, VectorsImplementGenericInterfacesThroughCoreLib) {
  Method* getter = findImplementation(constructed("ints"), *constructed("uintList").findMethod("get_Item"));
  ASSERT_NE(getter, nullptr);
  EXPECT_EQ(getter->displayName(), "System.SZArrayHelper::get_Item");
  EXPECT_EQ(getter->signature().returnType, &type("System.UInt32"));
  EXPECT_EQ(targetOf(constructed("ints"), *constructed("untypedList").findMethod("Clear")),
            "System.Array::System.Collections.IList.Clear");
  EXPECT_EQ(constructed("stringGrid").findMethod(".ctor", 4)->kind(), MethodKind::ArrayConstructor);
}

TEST_F(TypesTest, TwoEquallySpecificDefaultsAreAmbiguous) {
  Type& diamond = type("Skew.Diamond").load();
  EXPECT_THAT(
      failureOf(ErrorKind::AmbiguousImplementation, [&] { targetOf(diamond, *type("Library.IRoot").findMethod("M")); }),
      testing::HasSubstr("Skew.Diamond"));
}

TEST_F(TypesTest, EnumsUnboxAsTheirUnderlyingType) {
  EXPECT_TRUE(canUnboxAs(constructed("kind"), type("System.Int16")));
  EXPECT_TRUE(canUnboxAs(type("System.Int32"), type("System.DayOfWeek")));
  EXPECT_FALSE(canUnboxAs(type("System.Int32"), type("System.UInt32")));
}

TEST_F(TypesTest, ReferenceMapsFollowTheCollectorsForm) {
  const auto mapOf = [](Type& each) {
    const uint32_t* map = each.load().referenceMap;
    return std::vector<uint32_t>(map + 1, map + 1 + map[0]);
  };
  EXPECT_THAT(mapOf(type("Layouts.WithReferences")), ElementsAre(8, 16));
  EXPECT_THAT(mapOf(type("Layouts.ReferenceUnion")), ElementsAre(8));
  EXPECT_THAT(mapOf(type("Layouts.ExplicitClass")), ElementsAre(16));
  EXPECT_THAT(mapOf(constructed("cube")), ElementsAre(0, 8, 24, 32, 48, 56));
  EXPECT_THAT(mapOf(constructed("strings")), ElementsAre(0));
  EXPECT_THAT(mapOf(constructed("pointers")), ElementsAre());
}

TEST_F(TypesTest, NullableShowsCoreLibItsValue) {
  Type& nullable = constructed("nullableWide").load();
  EXPECT_EQ(nullable.nullableValueOffset, 16U);
  EXPECT_EQ(nullable.nullableValueSize, 16U);
  Type* value = **static_cast<Type***>(nullable.elementOrInstantiation);
  EXPECT_EQ(value, &type("System.Int128"));
  EXPECT_TRUE(value->isLoaded());
}

TEST_F(TypesTest, SmallStructsComeApartIntoScalars) {
  const auto partsOf = [&](const char* name) {
    std::vector<std::pair<uint32_t, Storage>> parts;
    for (const Scalar& part : type(name).scalarParts()) parts.emplace_back(part.offset, part.storage);
    return parts;
  };
  using enum Storage;
  using testing::Pair;
  EXPECT_THAT(partsOf("Layouts.Empty"), ElementsAre(Pair(0, U1)));
  EXPECT_THAT(partsOf("System.DayOfWeek"), ElementsAre(Pair(0, I4)));
  EXPECT_THAT(partsOf("System.String"), ElementsAre(Pair(0, Reference)));
  EXPECT_THAT(partsOf("System.TypedReference"), ElementsAre(Pair(0, ByRef), Pair(8, I8)));
  EXPECT_THAT(partsOf("Layouts.InlineFloats"), ElementsAre(Pair(0, R4), Pair(4, R4), Pair(8, R4)));
  for (const char* name : {"Layouts.Union", "Layouts.Sized", "Layouts.FixedFloats", "Layouts.Auto"}) {
    EXPECT_THAT(partsOf(name), ElementsAre()) << name;
  }
}

TEST_F(TypesTest, ClassifiesAsGccPasses) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"System.Boolean", "I"},        {"System.Single", "S"},
      {"System.Int128", "II"},        {"Layouts.LongDouble", "IS"},  // struct { long a; double b; }
      {"Layouts.DoubleInt", "SI"},                                   // struct { double a; int b; }
      {"Layouts.FloatInt", "I"},                                     // struct { float a; int b; }
      {"Layouts.Floats3", "SS"},                                     // struct { float a, b, c; }
      {"Layouts.InlineFloats", "SS"},                                // struct { float a[3]; }
      {"Layouts.FixedFloats", "SS"},                                 // struct { float a[4]; }
      {"Layouts.FixedBytes", "II"},                                  // struct { char a[9]; float b; }
      {"Layouts.Union", "I"},                                        // union { float a; int b; }
      {"Layouts.FloatUnion", "S"},                                   // union { float a; double b; }
      {"Layouts.Packed", ""},                                        // packed struct { char a; int b; }
      {"Layouts.PackedAligned", "I"},                                // packed struct { int a; char b; }
      {"Layouts.Sequential", ""},                                    // struct { char a; long b; short c; }
  };
  for (const auto& [name, expected] : cases) {
    const Classification found = classify(type(name));
    std::string letters;
    for (size_t i = 0; i < found.count; ++i) letters += found.eightbytes[i] == EightbyteClass::Sse ? 'S' : 'I';
    EXPECT_EQ(letters, expected) << name;
  }
}

TEST_F(TypesTest, AnArgumentThatDoesNotFitLeavesItsRegistersToLaterOnes) {
  Type* integer = &type("System.Int64");
  Type* wide = &type("System.Int128");
  Type* large = &type("Layouts.Sequential");
  const std::vector<Type*> parameters = {large, integer, integer, integer, integer, wide, &type("Layouts.LongDouble")};
  const NativeCallLayout call = layOutNativeCall({Convention::Unmanaged, false, large, parameters});
  EXPECT_TRUE(call.returnsInMemory);
  EXPECT_EQ(call.arguments[1].registerIndex[0], 1);
  EXPECT_EQ(call.arguments[5].registers.count, 0);
  EXPECT_EQ(call.arguments[5].stackOffset, 32U);
  EXPECT_THAT(call.arguments[6].registerIndex, ElementsAre(5, 0));
  EXPECT_EQ(call.stackSize, 48U);
}

}  // namespace
}  // namespace cilbridge::types
