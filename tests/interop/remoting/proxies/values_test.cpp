#include "interop/remoting/proxies/values.h"

#include <capnp/message.h>
#include <gmock/gmock.h>

#include "interop/remoting/proxies/exception_types.h"
#include "interop/remoting/rpc/failure.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using types::CoreType;

// No managed code runs here. Under stress, allocations move whatever is not rooted.
class ValuesTest : public testing::Test {
 protected:
  ~ValuesTest() noexcept override {}  // NOLINT(modernize-use-equals-default): the builder's may throw

  types::Type* core(CoreType type) { return &runtime.types().core(type); }
  capnp::AnyPointer::Builder root() { return message.getRoot<capnp::AnyPointer>(); }
  capnp::AnyPointer::Builder onlyPointer() { return root().initAsAnyStruct(0, 1).getPointerSection()[0]; }

  template <class T>
  static T& at(ValueSlots& slots, size_t index) {
    return *static_cast<T*>(slots.addresses()[index]);
  }

  gc::Object* readOne(types::Type& type) {
    const StructPlan plan = StructPlan::of({&type});
    ValueSlots slots(thread, plan);
    readStruct(thread, plan, root().asReader(), slots.addresses());
    return at<gc::Object*>(slots, 0);
  }

  vm::Runtime runtime{std::make_unique<resolver::Resolver>(resolver::ResolverOptions{}), {.gcStress = true}};
  vm::RuntimeScope scope{runtime};
  vm::Thread& thread = scope.thread();
  capnp::MallocMessageBuilder message;
};

TEST_F(ValuesTest, AStructOfMixedValuesSurvives) {
  types::Type& texts = core(CoreType::String)->vectorType();
  types::Type& flags = core(CoreType::Boolean)->vectorType();
  const StructPlan plan =
      StructPlan::of({core(CoreType::Int16), &texts, core(CoreType::Boolean), &flags, core(CoreType::Double)});
  ValueSlots sent(thread, plan);
  at<int16_t>(sent, 0) = -3;
  at<gc::Object*>(sent, 1) = vm::allocateVector(thread, texts, 3);
  for (const size_t index : {0, 2}) {
    gc::Object* text = vm::makeString(thread, index == 0 ? u"é\xD800" : u"");
    vm::ArrayView(at<gc::Object*>(sent, 1)).set(thread, index, text);
  }
  at<bool>(sent, 2) = true;
  at<gc::Object*>(sent, 3) = vm::allocateVector(thread, flags, 2);
  vm::ArrayView(at<gc::Object*>(sent, 3)).elements<bool>()[1] = true;
  at<double>(sent, 4) = 2.5;

  writeStruct(plan, sent.addresses(), root());
  ValueSlots got(thread, plan);
  readStruct(thread, plan, root().asReader(), got.addresses());

  EXPECT_EQ(at<int16_t>(got, 0), -3);
  const vm::ArrayView gotTexts(at<gc::Object*>(got, 1));
  ASSERT_EQ(gotTexts.length(), 3);
  EXPECT_TRUE(vm::StringView(gotTexts.at(0)).text() == u"é\xD800");
  EXPECT_EQ(gotTexts.at(1), nullptr);
  EXPECT_EQ(vm::StringView(gotTexts.at(2)).length(), 0);
  EXPECT_TRUE(at<bool>(got, 2));
  const auto gotFlags = vm::ArrayView(at<gc::Object*>(got, 3)).elements<bool>();
  EXPECT_THAT(std::vector<int>(gotFlags.begin(), gotFlags.end()), ElementsAre(0, 1));
  EXPECT_EQ(at<double>(got, 4), 2.5);
}

TEST_F(ValuesTest, ReadsWhatAStockPeerWrites) {
  onlyPointer().setAs<capnp::List<capnp::List<int32_t>>>({});
  EXPECT_EQ(readOne(core(CoreType::Int32)->vectorType().vectorType())->length(), 0);
  onlyPointer().setAs<capnp::List<int64_t>>({-1, 2});
  const auto numbers = vm::ArrayView(readOne(core(CoreType::Int64)->vectorType())).elements<int64_t>();
  EXPECT_THAT(std::vector(numbers.begin(), numbers.end()), ElementsAre(-1, 2));
  root().initAsAnyStruct(0, 0);
  EXPECT_EQ(readOne(*core(CoreType::String)), nullptr);
}

TEST_F(ValuesTest, RefusesValuesOfTheWrongShape) {
  onlyPointer().setAs<capnp::Text>("\xFF");
  EXPECT_THAT([&] { readOne(*core(CoreType::String)); }, ThrowsMessage<rpc::Failure>(HasSubstr("not UTF-8")));
  EXPECT_THAT([&] { readOne(core(CoreType::String)->vectorType()); },
              ThrowsMessage<rpc::Failure>(HasSubstr("list of pointers")));
  EXPECT_THROW(readOne(core(CoreType::Int64)->vectorType()), kj::Exception);
}

TEST_F(ValuesTest, ASharedElementCannotUnfoldPastTheLimit) {
  types::Type& bytes = core(CoreType::Byte)->vectorType();
  vm::Root rows(thread, vm::allocateVector(thread, bytes.vectorType(), 100'000));
  gc::Object* row = vm::allocateVector(thread, bytes, 1 << 20);
  for (uint32_t i = 0; i < rows.get()->length(); ++i) vm::ArrayView(rows).set(thread, i, row);
  void* value = rows.address();
  EXPECT_THAT([&] { writeStruct(StructPlan::of({&bytes.vectorType()}), &value, root()); },
              ThrowsMessage<rpc::Failure>(HasSubstr("over the limit")));
}

TEST_F(ValuesTest, APeerCanNameOnlyExceptionsThatTheCallerHas) {
  types::Type& contract = runtime.types().coreType("System", "IDisposable");
  const auto allows = [&](const std::string& assembly, std::string_view type) {
    return findAllowedException(runtime, contract, assembly, type) != nullptr;
  };
  EXPECT_TRUE(allows("System.Private.CoreLib", "System.IO.IOException"));
  EXPECT_TRUE(allows("System.Private.Uri", "System.UriFormatException"));
  EXPECT_FALSE(allows("System.Private.CoreLib", "System.IO.FileStream"));
  EXPECT_FALSE(allows("System.Data.Common", "System.Data.Common.DbException"));  // abstract
  EXPECT_FALSE(allows("System.Private.CoreLib", "System.NoSuchException"));
  EXPECT_FALSE(allows("Elsewhere", "System.Exception"));
  EXPECT_FALSE(allows("./System.Private.Uri", "System.UriFormatException"));
}

}  // namespace
}  // namespace cilbridge::remoting
