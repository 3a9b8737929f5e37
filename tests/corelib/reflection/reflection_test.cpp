// The parts of reflection that run no managed code.

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "corelib/reflection/accessor_target.h"
#include "corelib/reflection/delegate_shape.h"
#include "corelib/reflection/dynamic_signature.h"
#include "corelib/reflection/type_name_parser.h"
#include "corelib/reflection/type_names.h"
#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/types/type_system.h"

namespace cilbridge::corelib {
namespace {

constexpr uint32_t kToStringFormat = NameFormat::kNamespace;
constexpr uint32_t kFullNameFormat = NameFormat::kNamespace | NameFormat::kQualifiedArguments;

class Reflection : public testing::Test {
 protected:
  types::Type& named(std::string_view name) { return resolveTypeName(system.coreLib(), name); }

  DelegateShape shapeOf(std::string_view delegate, types::Method& target, types::Type* first = nullptr) {
    return shapeOfDelegate(*named(delegate).findMethod("Invoke"), target, first, DelegateBinding::kRelaxedSignature);
  }

  resolver::Resolver files{resolver::ResolverOptions{}};
  types::TypeSystem system{files};
};

TEST_F(Reflection, WritesANameAsItWasRead) {
  for (const char* name : {"System.Int32[,]&", "System.Void*", "System.String[*][]",
                           "System.Collections.Generic.List`1+Enumerator[System.Int32[]]",
                           "System.Func`2[System.Byte,System.Nullable`1[System.Guid]]"}) {
    EXPECT_EQ(formatTypeName(named(name), kToStringFormat), name);
  }
}

TEST_F(Reflection, ShowsADefinitionsParametersOnlyInToString) {
  types::Type& list = named("System.Collections.Generic.List`1");
  EXPECT_EQ(formatTypeName(list, 0), "List`1");
  EXPECT_EQ(formatTypeName(list, kToStringFormat), "System.Collections.Generic.List`1[T]");
  EXPECT_EQ(formatTypeName(list, kFullNameFormat), "System.Collections.Generic.List`1");
}

TEST_F(Reflection, QualifiesArgumentsWithTheirAssemblies) {
  types::Type& type = named("System.Lazy`1[[System.Uri, System.Runtime]][]");
  const std::string uri = named("System.Uri, System.Private.Uri").module()->assembly().name().displayName();
  const std::string qualified = formatTypeName(type, kFullNameFormat | NameFormat::kAssembly);
  EXPECT_EQ(qualified, "System.Lazy`1[[System.Uri, " + uri + "]][], " + system.coreLib().name().displayName());
  EXPECT_EQ(&named(qualified), &type);
}

TEST_F(Reflection, RefusesBadTypeNames) {
  for (const char* name : {"", "No.Such", "System.Int32[", "System.Int32]", "System.Int32[System.Int32]", "!0",
                           "System.Int32+Inner", "System.Lazy`1[[System.Int32]"}) {
    EXPECT_THROW(named(name), Error) << name;
  }
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "A[";
  EXPECT_THROW(named(deep), Error);
}

TEST_F(Reflection, TellsOpenDelegatesFromClosedOnes) {
  types::Type& string = named("System.String");
  types::Method& length = *string.findMethod("get_Length");
  types::Method& isEmpty = *string.findMethod("IsNullOrEmpty");
  EXPECT_EQ(shapeOf("System.Func`2[System.String,System.Int32]", length), DelegateShape::Open);
  EXPECT_EQ(shapeOf("System.Func`1[System.Int32]", length, &string), DelegateShape::Closed);
  EXPECT_EQ(shapeOf("System.Func`1[System.Boolean]", isEmpty), DelegateShape::Closed);
  EXPECT_EQ(shapeOf("System.Func`2[System.Object,System.Int32]", length), DelegateShape::Incompatible);
  EXPECT_EQ(shapeOf("System.Func`1[System.Int32]", length, &named("System.Version")), DelegateShape::Incompatible);
}

TEST_F(Reflection, LetsADelegateVaryReferencesButNotBox) {
  types::Type& object = named("System.Object");
  EXPECT_EQ(shapeOf("System.Func`2[System.String,System.Object]", *object.findMethod("ToString")), DelegateShape::Open);
  EXPECT_EQ(shapeOf("System.Func`2[System.Int32,System.String]", *object.findMethod("ToString")),
            DelegateShape::Incompatible);
  EXPECT_EQ(shapeOf("System.Func`2[System.Object,System.Object]", *object.findMethod("GetHashCode")),
            DelegateShape::Incompatible);
}

TEST_F(Reflection, FindsAnAccessorsTargetInAnotherAssembly) {
  types::Method& accessor = *named("System.Reflection.AssemblyName").findMethod("GetAssemblyName");
  EXPECT_FALSE(findAccessorTarget(accessor));

  std::vector<std::string> found;
  for (types::Method* method : named("System.Diagnostics.StackFrameHelper").methods()) {
    if (const std::optional<AccessorTarget> target = findAccessorTarget(*method))
      found.push_back(target->method->displayName());
  }
  EXPECT_EQ(found, (std::vector<std::string>{"System.Diagnostics.StackTraceSymbols::.ctor",
                                             "System.Diagnostics.StackTraceSymbols::GetSourceLineInfo"}));
}

TEST_F(Reflection, ReadsTypeHandlesInADynamicSignature) {
  // static void (List<int>&), with the definition given by its handle.
  std::vector<uint8_t> blob = {0x00, 0x01, 0x01, 0x10, 0x15, 0x21, 0, 0, 0, 0, 0, 0, 0, 0, 0x01, 0x08};
  const uintptr_t handle = named("System.Collections.Generic.List`1").handle();
  std::memcpy(&blob[6], &handle, sizeof handle);
  const types::Signature& signature = DynamicSignatureReader(system.defaultContext(), blob, nullptr).readMethod();
  ASSERT_EQ(signature.parameters.size(), 1U);
  EXPECT_EQ(signature.parameters[0], &named("System.Collections.Generic.List`1[System.Int32]&"));
}

}  // namespace
}  // namespace cilbridge::corelib
