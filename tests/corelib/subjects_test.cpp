// Calls entry points as their stubs would.

#include <array>

#include "corelib/corelib.h"
#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "corelib/win32_error.h"
#include "fixture.h"
#include "metadata/image.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"

namespace cilbridge::corelib {
namespace {

class Subjects : public RuntimeTest {
 protected:
  // Like a stub, it relies on the calling convention and not on the function's C++ type.
  template <class Result = void, class... Arguments>
#ifdef __clang__
  [[clang::no_sanitize("function")]]
#endif
  Result
  qcall(std::string_view name, Arguments... arguments) {
    const void* address = entries.findQCall(name)->address;
    return reinterpret_cast<Result (*)(Arguments...)>(const_cast<void*>(address))(arguments...);
  }

  const EntryPoints entries = allEntryPoints();
};

TEST_F(Subjects, EveryExternGetsABody) {
  install(runtime);
  types::Module& module = thread.types().coreLib().manifestModule();
  size_t externs = 0;
  for (const metadata::Token token : module.image().rows(metadata::Table::MethodDef)) {
    types::Method& method = module.resolveMethod(token);
    if (!method.isInternalCall() && qcallNameOf(method).empty()) continue;
    EXPECT_FALSE(vm::ilSourceOf(thread, method).body().code.empty()) << method.displayName();
    ++externs;
  }
  EXPECT_GT(externs, entries.table().size() / 2);
}

TEST_F(Subjects, AVariableReportsTheRoomThatItNeeds) {
  std::array<char16_t, 4> buffer{};
  const auto get = [&](uint32_t room) {
    return qcall<uint32_t>("GetEnvironmentVariableW", u"né", buffer.data(), room);
  };
  qcall("SetEnvironmentVariableW", u"né", u"abc");
  EXPECT_EQ(get(3), 4U);
  EXPECT_EQ(get(4), 3U);
  EXPECT_EQ(std::u16string(buffer.data()), u"abc");

  qcall("SetEnvironmentVariableW", u"né", nullptr);
  EXPECT_EQ(get(4), 0U);
  EXPECT_EQ(errno, static_cast<int>(Win32Error::VariableNotFound));
}

TEST_F(Subjects, AnArrayOfRankOneIsAVectorOnlyFromZero) {
  types::Type& element = thread.types().core(types::CoreType::Int32);
  vm::Root array(thread);
  const auto create = [&](int32_t length, int32_t lowerBound) {
    qcall("Array_CreateInstance", QCallTypeHandle{nullptr, element.handle()}, 1, &length, &lowerBound, Bool::False,
          ObjectHandleOnStack{array.address()});
    return vm::typeOf(array).displayName();
  };
  EXPECT_EQ(create(2, 0), "System.Int32[]");
  EXPECT_EQ(create(2, -1), "System.Int32[*]");
  EXPECT_EQ(vm::ArrayView(array).lowerBoundOf(0), -1);
}

TEST_F(Subjects, StructsCompareByBitsUnlessThatWouldBeWrong) {
  const auto comparesBits = [&](types::CoreType key, types::CoreType value) {
    const std::array arguments = {&thread.types().core(key), &thread.types().core(value)};
    types::Type& pair = thread.types().coreType("System.Collections.Generic", "KeyValuePair`2").instantiate(arguments);
    return isTrue(qcall<Bool>("MethodTable_CanCompareBitsOrUseFastGetHashCode", pair.handle()));
  };
  using enum types::CoreType;
  EXPECT_TRUE(comparesBits(Int32, Int32));
  EXPECT_FALSE(comparesBits(Byte, Int32));  // padding
  EXPECT_FALSE(comparesBits(Int32, Single));
  EXPECT_FALSE(comparesBits(Int64, String));
  EXPECT_FALSE(comparesBits(Int64, RuntimeTypeHandle));  // it overrides Equals
}

}  // namespace
}  // namespace cilbridge::corelib
