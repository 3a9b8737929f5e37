// Whole assemblies at a time: everything in them loads, and comes out as under dotnet.

#include <algorithm>
#include <fstream>
#include <set>
#include <thread>

#include "fixture.h"
#include "runtime/types/assignability.h"
#include "runtime/types/constraints.h"
#include "runtime/types/virtual_methods.h"

namespace cilbridge::types {
namespace {

using metadata::Table;
using metadata::Token;
using Facts = std::set<std::string>;

// Without <Module>.
std::vector<Type*> typesOf(Assembly& assembly) {
  Module& module = assembly.manifestModule();
  std::vector<Type*> all;
  for (const Token token : module.image().rows(Table::TypeDef)) {
    if (token.row() != 1) all.push_back(&module.resolveType(token));
  }
  return all;
}

void describeLayout(Type& type, Facts& facts) {
  const std::string name = type.load().displayName();
  const uint32_t mirroredFlags = type.flags & ~method_table_flags::kHasHiddenReferences;
  if (!type.isInterface()) facts.insert(fmt::format("table {} {:x} {}", name, mirroredFlags, type.baseSize));
  if (type.isValueType() && type.storage() != Storage::Void) facts.insert(fmt::format("size {} {}", name, type.size()));
  for (Field* field : type.fields()) {
    if (!field->isStatic()) facts.insert(fmt::format("offset {} {}", field->displayName(), field->offset()));
  }
}

void describeInterfaces(Type& type, Facts& facts) {
  for (Type* contract : type.interfaces()) {
    for (Method* declared : contract->methods()) {
      if (!declared->isVirtual() || declared->isFinal()) continue;
      Method* target = findImplementation(type, *declared);
      facts.insert(fmt::format("call {} {} {:x} {} {:x}", type.displayName(), contract->displayName(),
                               declared->token().value, target != nullptr ? target->owner().displayName() : "",
                               target != nullptr ? target->token().value : 0));
    }
  }
}

void describeCasts(const std::vector<Type*>& all, Facts& facts) {
  for (Type* source : all) {
    for (Type* target : all) {
      if (isCompatibleWith(*source, *target))
        facts.insert(fmt::format("cast {} {}", source->displayName(), target->displayName()));
    }
  }
}

std::string factsOnlyIn(const Facts& left, const Facts& right) {
  std::string text;
  for (const std::string& fact : left) {
    if (!right.contains(fact)) text += fact + '\n';
  }
  return text;
}

TEST_F(TypesTest, LayoutsFlagsInterfaceCallsAndCastsAgreeWithDotnet) {
  const std::string outputPath = programFolder() + "/facts.txt";
  std::vector<std::string> command = {resolver.applicationPath(), outputPath};
  std::vector<Type*> all = typesOf(system.coreLib());
  for (Type* sample : typesOf(samples)) {
    if (sample->nameSpace() != "Layouts" && sample->nameSpace() != "Dispatch") continue;
    if (sample->name() == "Overlapping" || sample->name() == "Misaligned" || sample->isGenericDefinition()) continue;
    all.push_back(sample);
    command.push_back(sample->displayName());
  }
  std::vector<Type*> constructedTypes;
  for (Field* field : samples.findType("", "Constructed")->fields()) {
    if (!field->type().isTypeDesc()) constructedTypes.push_back(&field->type());
  }
  all.insert(all.end(), constructedTypes.begin(), constructedTypes.end());

  Facts ours;
  for (Type* each : all) {
    if (each->isGenericDefinition()) continue;
    describeLayout(*each, ours);
    if (!each->isAbstract() && !each->isArray()) describeInterfaces(*each, ours);
  }
  describeCasts(constructedTypes, ours);

  runDotnet(command);
  Facts theirs;
  std::ifstream output(outputPath);
  for (std::string line; std::getline(output, line);) theirs.insert(line);
  EXPECT_GT(theirs.size(), 10'000U);
  EXPECT_TRUE(ours == theirs) << "Only ours:\n"
                              << factsOnlyIn(ours, theirs) << "Only dotnet's:\n"
                              << factsOnlyIn(theirs, ours);
}

void loadEverythingAbout(Type& type) {
  type.load();
  checkImplementations(type);
  for (Type* contract : type.interfaces()) EXPECT_TRUE(satisfiesConstraints(*contract)) << contract->displayName();
  for (Field* field : type.fields()) field->type();
  for (Method* method : type.methods()) {
    method->signature();
    if (method->isVirtual()) {
      EXPECT_EQ(&methodInSlot(type, method->slot()), method) << method->displayName();
    }
  }
}

TEST_F(TypesTest, EveryTypeAndTokenOfLargeAssembliesResolves) {
  const std::vector<Type*> anyArguments(32, &system.core(CoreType::Object));
  for (const char* name : {"System.Private.CoreLib", "System.Linq", "System.Linq.Expressions", "System.Text.Json",
                           "System.Collections.Immutable", "System.Net.Http", "Microsoft.VisualBasic.Core"}) {
    SCOPED_TRACE(name);
    Module& module = bind(name).manifestModule();
    for (Type* each : typesOf(module.assembly())) ASSERT_NO_THROW(loadEverythingAbout(*each)) << each->displayName();
    for (const Table table : {Table::TypeRef, Table::TypeSpec, Table::MemberRef, Table::MethodSpec}) {
      for (const Token token : module.image().rows(table)) {
        const Member member = module.resolveMember(token, {anyArguments, anyArguments});
        ASSERT_EQ(module.resolveMember(token, {anyArguments, anyArguments}), member);
      }
    }
  }
}

// Each thread starts at another assembly, so they meet in the middle of binding, loading and instantiating.
TEST_F(TypesTest, ThreadsThatRaceToLoadGetTheSameTypesAndMembers) {
  constexpr std::array kNames = {"System.Linq", "System.Collections", "System.Collections.Concurrent",
                                 "System.Threading.Channels"};
  const std::vector<Type*> anyArguments(32, &system.core(CoreType::Object));
  const auto loadAllOf = [&](Module& module, std::set<Member>& found) {
    for (Type* each : typesOf(module.assembly())) {
      loadEverythingAbout(*each);
      found.insert(&each->pointerType());
      found.insert(each->interfaces().begin(), each->interfaces().end());
    }
    for (const Table table : {Table::TypeRef, Table::TypeSpec, Table::MemberRef, Table::MethodSpec}) {
      for (const Token token : module.image().rows(table)) {
        found.insert(module.resolveMember(token, {anyArguments, anyArguments}));
      }
    }
  };

  std::array<std::set<Member>, kNames.size()> results;
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (size_t first = 0; first < results.size(); first++) {
    threads.emplace_back([&, first] {
      for (size_t i = 0; i < kNames.size(); i++) {
        loadAllOf(bind(kNames[(first + i) % kNames.size()]).manifestModule(), results[first]);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_GT(results.front().size(), 1000U);
  for (const std::set<Member>& result : results) EXPECT_TRUE(result == results.front());
}

}  // namespace
}  // namespace cilbridge::types
