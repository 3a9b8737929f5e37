#include <fnmatch.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "corelib/subjects.h"
#include "metadata/image.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/types/type_system.h"

namespace cilbridge::corelib {
namespace {

// The externs of CoreLib that have nothing behind them, as shell patterns. Calling one throws, and names it.
// clang-format off
constexpr std::array kUnbound = {
    // Helpers that only code from CoreCLR's own JIT and unwinder calls.
    "AppendExceptionStackFrame", "CallFilterFunclet", "EHEnum*", "Sfi*", "ExceptionNative_Throw*",
    "GetThreadStaticsBy*", "String_StrCns", "Array_CreateInstanceMDArray", "AssemblyName_InitializeAssemblySpec",
    "UnsafeAccessors_*", "Delegate_AdjustTarget", "Delegate_Construct", "Delegate_InitializeVirtualCallStub",
    "TailCallHelp_*", "System.Runtime.CompilerServices.RuntimeHelpers::GetTailCall*",
    "GenericHandleWorker", "InitClassHelper", "ResolveVirtualFunctionPointer",
    // Parts of CoreCLR's marshalling stubs, whose work interop/ffi/marshallers/ does. No managed code reaches them.
    "StubHelpers_*", "System.StubHelpers.StubHelpers::*", "MngdFixedArrayMarshaler_*",
    "MngdNativeArrayMarshaler_ClearNativeContents", "MngdNativeArrayMarshaler_ConvertSpaceToManaged",
    // The slow paths of FCalls that here never decline.
    "*Handle_Internal*WithGCTransition",
    // Their one caller has a body of ours.
    "RuntimeMethodHandle_InvokeMethod", "VersionResilientHashCode_TypeHashCode",
    // newobj calls the managed String.Ctor in their place.
    "System.String::.ctor",
    // Reached only under a trace session or hot reload, which never start.
    "AssemblyNative_Trace*", "RuntimeFieldHandle_GetEnCFieldAddr",
    // Not supported: cancelling the obsolete ControlledExecution.Run aborts a thread.
    "ThreadNative_Abort", "ThreadNative_ResetAbort",
    // Not supported: WinUI's IReferenceTracker, which is refused before these are reached.
    "TrackerObjectManager_*Register*",
    // Called by finalizers that never run here: the collector itself finds a load context or dynamic method dead.
    "LoaderAllocator_Destroy", "RuntimeMethodHandle_Destroy",
};
// clang-format on

// Each patch of .NET 10 declares one of the two.
const std::set<std::string_view> kMarshalAsForms = {"MetadataImport_GetMarshalAs",
                                                    "System.Reflection.MetadataImport::GetMarshalAs"};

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

  // Whether each FCall and QCall is bound, by its name.
  std::multimap<std::string, bool> coreLibExterns() {
    std::multimap<std::string, bool> externs;
    types::Module& module = system.coreLib().manifestModule();
    for (const metadata::Token token : module.image().rows(metadata::Table::MethodDef)) {
      types::Method& method = module.resolveMethod(token);
      if (const std::string_view imported = qcallNameOf(method); !imported.empty()) {
        externs.emplace(imported, entries.findQCall(imported) != nullptr || entries.findMethod(method) != nullptr);
      } else if (method.isInternalCall()) {
        externs.emplace(entryNameOf(method), entries.findMethod(method) != nullptr);
      }
    }
    return externs;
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
    if (kMarshalAsForms.contains(named.first)) continue;
    const auto [first, last] = methods.equal_range(named.first);
    const auto isServed = [&](const auto& candidate) { return servesMethod(named.second, *candidate.second); };
    EXPECT_TRUE(std::any_of(first, last, isServed)) << named.first;
  }
}

TEST_F(EntryPointTable, BindsEveryExternThatIsNotListed) {
  std::set<std::string_view> unusedPatterns(kUnbound.begin(), kUnbound.end());
  for (const auto& named : coreLibExterns()) {
    const auto matches = [&](const char* pattern) { return fnmatch(pattern, named.first.c_str(), 0) == 0; };
    const auto* const listed = std::ranges::find_if(kUnbound, matches);
    if (listed == kUnbound.end()) {
      EXPECT_TRUE(named.second) << named.first << " is neither bound nor listed";
    } else {
      EXPECT_FALSE(named.second) << named.first << " is bound, yet listed as " << *listed;
      unusedPatterns.erase(*listed);
    }
  }
  for (const std::string_view pattern : unusedPatterns) ADD_FAILURE() << pattern << " matches nothing in CoreLib";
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
