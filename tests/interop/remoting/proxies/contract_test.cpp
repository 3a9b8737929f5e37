#include "interop/remoting/proxies/contract.h"

#include <gmock/gmock.h>

#include "interop/remoting/proxies/proxy_image.h"
#include "interop/remoting/proxies/type_names.h"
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
  static MethodPlan plan(Type& interface, std::string_view method) {
    return MethodPlan::of(*interface.findMethod(method));
  }

  resolver::Resolver resolver{resolver::ResolverOptions{}};
  types::TypeSystem system{resolver};
  Type& string = type("System.String");
  Type& int32 = type("System.Int32");
};

TEST_F(ContractTest, OnlyPlainValuesTravel) {
  for (Type* plain : {&string, &int32, &type("System.DayOfWeek"), &type("System.UIntPtr"),
                      &type("System.Boolean").vectorType(), &string.vectorType().vectorType()}) {
    EXPECT_TRUE(isTransferable(*plain)) << plain->displayName();
  }
  for (Type* other :
       {&type("System.Object"), &type("System.Decimal"), &type("System.Void"), &type("System.Enum"),
        &int32.arrayType(2), &int32.byRefType(), &int32.pointerType(), &type("System.Type").vectorType()}) {
    EXPECT_FALSE(isTransferable(*other)) << other->displayName();
  }
}

// A change here breaks every deployed peer.
TEST_F(ContractTest, TheIdIsAHashOfTheName) {
  const MethodPlan insert = plan(type("System.Collections.Generic.IList`1", {&string}), "Insert");
  EXPECT_EQ(insert.name,
            "System.Collections.Generic.IList`1[System.String]::Insert(System.Int32,System.String)System.Void");
  EXPECT_EQ(insert.interfaceId, 0xE11B7C372ACF09FE);
  EXPECT_EQ(insert.parameters.layout.dataWords, 1);
  EXPECT_EQ(insert.parameters.layout.pointers, 1);
  EXPECT_TRUE(insert.results.types.empty());
}

TEST_F(ContractTest, RefusesTwoMethodsWithOneId) {
  Type* twice = &type("System.IDisposable");
  EXPECT_THAT([&] { planMethods(std::vector{twice, twice}); }, testing::ThrowsMessage<Error>(HasSubstr("same id")));
}

TEST_F(ContractTest, NamesTheObstacle) {
  EXPECT_THAT(plan(type("System.IComparable"), "CompareTo").obstacle, HasSubstr("System.Object is not"));
  EXPECT_EQ(plan(type("System.IComparable`1", {&int32}), "CompareTo").obstacle, "");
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
                                     &type("System.Collections.Generic.IDictionary`2", {&folder, &string.arrayType(2)}),
                                     &type("System.Runtime.InteropServices.ComTypes.IStream"),
                                     linq.findType("System.Linq", "IQueryProvider")};
  int count = 0;
  for (Type* contract : contracts) {
    const std::vector<MethodPlan> plans = planMethods(interfacesOf(*contract));
    const Bytes image = writeProxyImage("Proxy" + std::to_string(++count), *contract, plans);
    Type& proxy = system.defaultContext().loadBytes(image).findType(kProxyNamespace, kProxyClassName)->load();
    ASSERT_FALSE(plans.empty());
    ASSERT_EQ(proxy.methods().size(), plans.size());
    for (size_t i = 0; i < plans.size(); ++i) {
      types::Method* implementation = types::findImplementation(proxy, *plans[i].method);
      ASSERT_NE(implementation, nullptr) << plans[i].name;
      EXPECT_EQ(&implementation->definition(), proxy.methods()[i]) << plans[i].name;
    }
  }
}

}  // namespace
}  // namespace cilbridge::remoting
