#include "interop/remoting/proxies/contract.h"

#include <gmock/gmock.h>

#include "interop/remoting/proxies/exception_types.h"
#include "interop/remoting/proxies/proxy_image.h"
#include "interop/remoting/serialization/library.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/types/type_system.h"
#include "runtime/types/virtual_methods.h"

namespace cilbridge::remoting {
namespace {

using testing::HasSubstr;
using types::Type;

// The framework's own interfaces serve as contracts.
class ContractTest : public testing::Test {
 protected:
  Type& type(std::string_view name, const std::vector<Type*>& arguments = {}) {
    Type* found = findTypeByName(system.coreLib(), name);
    if (found == nullptr) throw std::runtime_error("no type " + std::string(name));
    return arguments.empty() ? *found : found->instantiate(arguments);
  }
  const MethodPlan& plan(Type& interface, std::string_view method) {
    return planOf(scope.thread(), *interface.findMethod(method));
  }

  vm::Runtime runtime{std::make_unique<resolver::Resolver>(resolver::ResolverOptions{}), {}};
  vm::RuntimeScope scope{runtime};
  types::TypeSystem& system = runtime.types();
  Type& string = type("System.String");
  Type& int32 = type("System.Int32");
};

// A change here breaks every deployed peer.
TEST_F(ContractTest, TheIdIsAHashOfTheName) {
  const MethodPlan& insert = plan(type("System.Collections.Generic.IList`1", {&string}), "Insert");
  EXPECT_EQ(insert.name,
            "System.Collections.Generic.IList`1[System.String]::Insert(System.Int32,System.String)System.Void");
  EXPECT_EQ(insert.interfaceId, 0xE11B7C372ACF09FE);
  EXPECT_EQ(insert.parameters.size().dataWords, 1);
  EXPECT_EQ(insert.parameters.typeTablePointer(), 1);
  EXPECT_TRUE(insert.results.members().empty());
}

TEST_F(ContractTest, NamesTheObstacle) {
  EXPECT_THAT(plan(type("System.ISpanFormattable"), "TryFormat").obstacle, HasSubstr("is a ref struct"));
  EXPECT_THAT(plan(type("System.IFormatProvider"), "GetFormat").obstacle, HasSubstr("System.Type is a framework type"));
  EXPECT_EQ(plan(type("System.IComparable"), "CompareTo").obstacle, "");
}

TEST_F(ContractTest, APeerCanNameOnlyExceptionsThatTheCallerHas) {
  const std::vector contracts{&type("System.IDisposable")};
  const auto allows = [&](const std::string& assembly, std::string_view name) {
    return findAllowedException(runtime, contracts, assembly, name) != nullptr;
  };
  EXPECT_TRUE(allows("System.Private.CoreLib", "System.IO.IOException"));
  EXPECT_TRUE(allows("System.Private.Uri", "System.UriFormatException"));
  EXPECT_FALSE(allows("System.Private.CoreLib", "System.IO.FileStream"));
  EXPECT_FALSE(allows("System.Data.Common", "System.Data.Common.DbException"));  // abstract
  EXPECT_FALSE(allows("System.Private.CoreLib", "System.NoSuchException"));
  EXPECT_FALSE(allows("Elsewhere", "System.Exception"));
  EXPECT_FALSE(allows("./System.Private.Uri", "System.UriFormatException"));
}

TEST_F(ContractTest, VisibilityCountsNestingAndArguments) {
  Type& hidden = type("System.RuntimeType");
  EXPECT_TRUE(isPublic(type("System.Environment+SpecialFolder")));
  EXPECT_FALSE(isPublic(hidden));
  EXPECT_FALSE(isPublic(type("System.IComparable`1", {&hidden.vectorType()})));
}

TEST_F(ContractTest, AProxyClassImplementsEveryMethodInOrder) {
  types::Assembly& linq = system.defaultContext().bind({.name = "System.Linq.Expressions"});
  Type& folder = type("System.Environment+SpecialFolder");
  const std::vector<Type*> contracts{&type("System.IConvertible"), &type("System.ISpanFormattable"),
                                     &type("System.Collections.Generic.IList`1", {&folder.arrayType(2)}),
                                     &type("System.Runtime.InteropServices.ComTypes.IStream"),
                                     linq.findType("System.Linq", "IQueryProvider")};
  int count = 0;
  for (Type* contract : contracts) {
    std::vector<types::Method*> methods;
    for (const MethodPlan* each : Contract::of(scope.thread(), *contract).methods()) methods.push_back(each->method);
    const Bytes image =
        writeProxyImage("Proxy" + std::to_string(++count), type("System.Object"), interfacesOf(*contract), methods);
    Type& proxy = system.defaultContext().loadBytes(image).findType(kProxyNamespace, kProxyClassName)->load();
    ASSERT_FALSE(methods.empty());
    ASSERT_EQ(proxy.methods().size(), methods.size());
    for (size_t i = 0; i < methods.size(); ++i) {
      types::Method* implementation = types::findImplementation(proxy, *methods[i]);
      ASSERT_NE(implementation, nullptr) << methods[i]->displayName();
      EXPECT_EQ(&implementation->definition(), proxy.methods()[i]) << methods[i]->displayName();
    }
  }
}

}  // namespace
}  // namespace cilbridge::remoting
