#include "interop/ffi/call_sites.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "interop/ffi/binding.h"
#include "interop/ffi/call_stub.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::ffi {
namespace {

// A method's stubs, so that compiling it again makes no more.
class SiteStubs {
 public:
  // `import` is null for a calli.
  types::Method& get(types::Method* import, const types::Signature& site, const std::function<types::Method&()>& make) {
    Key key{import, site.convention, site.returnType, {site.parameters.begin(), site.parameters.end()}};
    {
      const std::scoped_lock lock(mutex_);
      if (const auto found = stubs_.find(key); found != stubs_.end()) return *found->second;
    }
    types::Method& made = make();
    const std::scoped_lock lock(mutex_);
    return *stubs_.try_emplace(std::move(key), &made).first->second;
  }

 private:
  using Key = std::tuple<types::Method*, types::Convention, Type*, std::vector<Type*>>;

  std::mutex mutex_;
  std::map<Key, types::Method*> stubs_;
};

types::Method& makeVariadicStub(vm::Thread& thread, types::Method& caller, types::Method& import,
                                const types::Signature& site) {
  // C promotes a float among the extra arguments. A narrow integer is extended anyway.
  std::vector<Type*> parameters(site.parameters.begin(), site.parameters.end());
  const auto fixedCount = static_cast<ptrdiff_t>(std::min(parameters.size(), import.signature().parameters.size()));
  std::replace(parameters.begin() + fixedCount, parameters.end(), &thread.types().core(CoreType::Single),
               &thread.types().core(CoreType::Double));
  types::Method& stub = caller.loadContext().makeSyntheticMethod(
      import.owner(), import.name(), {.returnType = site.returnType, .parameters = parameters});
  CallOptions options = CallOptions::ofImport(import);
  options.site = &stub.signature();
  const auto loadTarget = [&](Stub& il) { loadImportTarget(il, import); };
  attachCallStub(thread, stub, makeCallStub(thread, import, options, loadTarget), &import);
  return stub;
}

types::Method& makeIndirectStub(vm::Thread& thread, types::Method& caller, const types::Signature& site) {
  std::vector<Type*> parameters(site.parameters.begin(), site.parameters.end());
  parameters.push_back(&thread.types().core(CoreType::IntPtr));
  types::Method& stub = caller.loadContext().makeSyntheticMethod(
      caller.owner(), "calli", {.returnType = site.returnType, .parameters = parameters});
  const CallOptions options{.suppressesTransition = site.convention == types::Convention::UnmanagedNoTransition,
                            .site = &site};
  const auto loadTarget = [&](Stub& il) { il.loadArgument(site.parameters.size()); };
  attachCallStub(thread, stub, makeCallStub(thread, stub, options, loadTarget));
  return stub;
}

bool passesAsItIs(Type* type) {
  using metadata::ElementType;
  const bool isConverted = type->elementType() == ElementType::Boolean || type->elementType() == ElementType::Char;
  return !isConverted && !type->isReferenceType() && type->kind() != types::TypeKind::ByRef &&
         type->storage() != types::Storage::Struct;
}

}  // namespace

types::Method& variadicStubFor(vm::Thread& thread, types::Method& caller, types::Method& import,
                               const types::Signature& site) {
  const auto make = [&]() -> types::Method& { return makeVariadicStub(thread, caller, import, site); };
  return vm::extensionsOf(thread, caller).get<SiteStubs>().get(&import, site, make);
}

types::Method* indirectStubFor(vm::Thread& thread, types::Method& caller, const types::Signature& site) {
  if (site.convention == types::Convention::Runtime || isCallStub(thread, caller)) return nullptr;
  if (passesAsItIs(site.returnType) && std::all_of(site.parameters.begin(), site.parameters.end(), passesAsItIs)) {
    return nullptr;
  }
  if (!marshalsAtRunTime(*caller.owner().module())) return nullptr;
  const auto make = [&]() -> types::Method& { return makeIndirectStub(thread, caller, site); };
  return &vm::extensionsOf(thread, caller).get<SiteStubs>().get(nullptr, site, make);
}

}  // namespace cilbridge::ffi
