#include <array>

#include "fixture.h"
#include "metadata/error.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/statics.h"

namespace cilbridge::vm {
namespace {

using Objects = VmTest;

TEST_F(Objects, ARootFollowsItsObject) {
  const Root string(thread, text("héllo"));
  const gc::Object* before = string;
  collectBothWays();
  EXPECT_NE(string.get(), before);
  EXPECT_EQ(StringView(string).utf8(), "héllo");
}

TEST_F(Objects, StressExposesARootDroppedOnPurpose) {
  gc::Object* dropped = text("forgotten");
  allocateObject(thread, core(CoreType::Object));  // a new site, so it collects
  EXPECT_EQ(*dropped->address(), gc::kPoison);
}

TEST_F(Objects, AnInteriorRootKeepsItsArrayAndItsPlace) {
  gc::Object* array = allocateVector(thread, core(CoreType::Int32).vectorType(), 4);
  ArrayView(array).elements<int32_t>()[2] = 42;
  const InteriorRoot element(thread, ArrayView(array).addressOf(2));
  collectBothWays();
  EXPECT_EQ(*static_cast<int32_t*>(element.get()), 42);
}

TEST_F(Objects, APinningRangeHoldsItsObjectStill) {
  gc::Object* string = text("still");
  const gc::Object* before = string;
  const RootRange pin(thread, &string, 1, RootKind::PinnedReference);
  collectBothWays();
  EXPECT_EQ(string, before);
  EXPECT_EQ(StringView(string).utf8(), "still");
}

TEST_F(Objects, ARegisteredFrameIsReported) {
  std::array<void*, 1> slots = {text("framed")};
  GcFrameRegistration frame{.slots = slots.data(), .count = 1};
  registerGcFrame(thread, frame);
  collectBothWays();
  unregisterGcFrame(thread, frame);
  EXPECT_EQ(StringView(static_cast<gc::Object*>(slots[0])).utf8(), "framed");
}

TEST_F(Objects, AnOldArrayKeepsAYoungElement) {
  const Root array(thread, allocateVector(thread, core(CoreType::String).vectorType(), 1, gc::Placement::Pinned));
  gc::Object* young = text("young");
  ArrayView(array).set(thread, 0, young);
  collect(thread, gc::CollectionKind::Minor);
  EXPECT_EQ(StringView(ArrayView(array).at(0)).utf8(), "young");
}

TEST_F(Objects, AnArrayHasItsBounds) {
  const ArrayView array(allocateArray(thread, core(CoreType::Int16).arrayType(2), std::array{2, 3}, std::array{-1, 5}));
  EXPECT_EQ(array.length(), 6U);
  EXPECT_EQ(array.rank(), 2U);
  EXPECT_EQ(array.lengthOf(1), 3);
  EXPECT_EQ(array.lowerBoundOf(0), -1);
  EXPECT_EQ(array.lowerBoundOf(1), 5);
}

TEST_F(Objects, AStringPastTheLimitIsRefused) {
  EXPECT_THROW(allocateString(thread, kMaxStringLength + 1), std::bad_alloc);
}

TEST_F(Objects, ANullableBoxesAsItsValueOrAsNull) {
  struct NullableInt64 {
    bool hasValue;
    int64_t value;
  };
  types::Type& type = core(CoreType::Nullable).instantiate(std::array{&core(CoreType::Int64)});
  NullableInt64 value{true, 7};
  const Root boxed(thread, box(thread, type, &value));
  EXPECT_EQ(&typeOf(boxed), &core(CoreType::Int64));
  unbox(thread, nullptr, type, &value);
  EXPECT_EQ(box(thread, type, &value), nullptr);
  unbox(thread, boxed, type, &value);
  EXPECT_TRUE(value.hasValue);
  EXPECT_EQ(value.value, 7);
}

TEST_F(Objects, TheHashMovesWithAnObjectButIsNotCloned) {
  const Root original(thread, text("original"));
  const int32_t hash = identityHashOf(thread, original);
  const Root clone(thread, cloneObject(thread, original));
  collectBothWays();
  EXPECT_EQ(identityHashOf(thread, original), hash);
  EXPECT_EQ(hashWordOf(clone), 0U);
  EXPECT_EQ(StringView(clone).utf8(), "original");
}

TEST_F(Objects, InternedStringsAreUniqueAndStayPut) {
  const gc::Object* literal = internString(thread, u"literal");
  gc::Object* computed = text("computed");
  EXPECT_EQ(internString(thread, computed), computed);
  collectBothWays();
  EXPECT_EQ(internString(thread, text("literal")), literal);
  EXPECT_EQ(internString(thread, u"computed"), computed);
  EXPECT_EQ(findInternedString(thread, u"absent"), nullptr);
}

TEST_F(Objects, AMissingFieldIsNamed) { EXPECT_THROW(fieldNamed(core(CoreType::Exception), "_absent"), Error); }

TEST_F(Objects, StaticsHoldReferences) {
  auto* empty = static_cast<gc::Object**>(staticAddressOf(thread, fieldNamed(core(CoreType::String), "Empty")));
  EXPECT_EQ(*empty, internString(thread, u""));

  types::Field& field = fieldNamed(runtime.types().coreType("System.Threading", "Thread"), "t_currentThread");
  auto* perThread = static_cast<gc::Object**>(threadStaticAddressOf(thread, field));
  EXPECT_EQ(thread.context().threadStatics[threadStaticIndex(thread, field)], perThread);
  storeReference(thread, perThread, text("mine"));
  collectBothWays();
  EXPECT_EQ(StringView(*perThread).utf8(), "mine");
}

TEST_F(Objects, MirrorsLeadBack) {
  for (types::Type* type : {&core(CoreType::String), &core(CoreType::Int32).pointerType()}) {
    gc::Object* mirror = runtimeTypeOf(thread, *type);
    collectBothWays();
    EXPECT_EQ(runtimeTypeOf(thread, *type), mirror);
    EXPECT_EQ(&typeOfMirror(thread, mirror), type);
  }
  types::Method& method = *core(CoreType::Object).findMethod("ToString");
  EXPECT_EQ(&methodOfMirror(methodHandleObjectOf(thread, method)), &method);
  EXPECT_EQ(&moduleOfMirror(runtimeModuleOf(thread, *method.module())), method.module());
  types::Field& field = fieldNamed(core(CoreType::String), "Empty");
  EXPECT_EQ(&fieldOfMirror(fieldHandleObjectOf(thread, field)), &field);
}

TEST_F(Objects, DispatchFindsOverridesAndFillsTheTable) {
  const int32_t value = 1;
  const Root boxed(thread, box(thread, core(CoreType::Int32), &value));
  types::Method& declared = *core(CoreType::Object).findMethod("GetHashCode");
  types::Method& overriding = *core(CoreType::Int32).findMethod("GetHashCode");
  EXPECT_EQ(&resolveVirtual(thread, boxed, declared), &overriding);
  const auto* table = static_cast<const DispatchTable*>(core(CoreType::Int32).dispatch.load());
  EXPECT_EQ(reinterpret_cast<const void* const*>(table + 1)[declared.slot()], boxedEntryOf(thread, overriding));
  EXPECT_NE(boxedEntryOf(thread, overriding), entryOf(thread, overriding));

  for (int remembered = 0; remembered < 2; ++remembered) {
    types::Method& compareTo = *system("IComparable").findMethod("CompareTo");
    EXPECT_EQ(&resolveVirtual(thread, boxed, compareTo).owner(), &core(CoreType::Int32));
    EXPECT_TRUE(isInstanceOf(thread, boxed, system("IComparable")));
    EXPECT_FALSE(isInstanceOf(thread, boxed, system("IDisposable")));
  }
}

}  // namespace
}  // namespace cilbridge::vm
