#include <gtest/gtest.h>

#include <map>
#include <set>

#include "corelib/subjects.h"
#include "metadata/image.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/types/type_system.h"

namespace cilbridge::corelib {
namespace {

class EntryPointTable : public testing::Test {
 protected:
  // By the name that the table would know each by.
  std::multimap<std::string, types::Method*, std::less<>> coreLibMethods() {
    std::multimap<std::string, types::Method*, std::less<>> methods;
    types::Module& module = system.coreLib().manifestModule();
    for (const metadata::Token token : module.image().rows(metadata::Table::MethodDef)) {
      types::Method& method = module.resolveMethod(token);
      methods.emplace(entryNameOf(method), &method);
      if (const std::string_view imported = qcallNameOf(method); !imported.empty()) methods.emplace(imported, &method);
    }
    return methods;
  }

  resolver::Resolver files{resolver::ResolverOptions{}};
  types::TypeSystem system{files};
  const EntryPoints entries = allEntryPoints();
};

bool servesMethod(const EntryPoints::Entry& entry, types::Method& method) {
  if (entry.kind == EntryPoints::Kind::QCall) return method.isPInvoke();
  if (entry.kind == EntryPoints::Kind::FCall && !method.isInternalCall()) return false;
  return entry.parameters == nullptr || entry.parameters == entryParametersOf(method);
}

TEST_F(EntryPointTable, NamesOnlyWhatCoreLibDeclares) {
  const auto methods = coreLibMethods();
  for (const auto& named : entries.table()) {
    const auto [first, last] = methods.equal_range(named.first);
    const auto isServed = [&](const auto& candidate) { return servesMethod(named.second, *candidate.second); };
    EXPECT_TRUE(std::any_of(first, last, isServed)) << named.first;
  }
}

TEST_F(EntryPointTable, BindsNothingTwice) {
  std::set<std::string> seen;
  for (const auto& [name, entry] : entries.table()) {
    const std::string overload = entry.parameters != nullptr ? std::string("(") + entry.parameters + ")" : "";
    EXPECT_TRUE(seen.insert(std::string(name) + overload).second) << name;
  }
}

TEST_F(EntryPointTable, TellsOverloadsApart) {
  types::Type& string = system.core(types::CoreType::String);
  const EntryPoints::Entry* byLength = entries.findMethod(*string.findMethod("FastAllocateString", 1));
  const EntryPoints::Entry* byTypeAndLength = entries.findMethod(*string.findMethod("FastAllocateString", 2));
  ASSERT_TRUE(byLength != nullptr && byTypeAndLength != nullptr);
  EXPECT_EQ(byLength->kind, EntryPoints::Kind::Replacement);
  EXPECT_EQ(byTypeAndLength->kind, EntryPoints::Kind::FCall);
}

TEST_F(EntryPointTable, LeavesAManagedOverloadOfAnFCallAlone) {
  types::Type& math = system.coreType("System", "Math");
  EXPECT_NE(entries.findMethod(*math.findMethod("Log", 1)), nullptr);
  EXPECT_EQ(entries.findMethod(*math.findMethod("Log", 2)), nullptr);
}

}  // namespace
}  // namespace cilbridge::corelib
