#include <algorithm>
#include <array>
#include <csignal>
#include <vector>

#include "corelib/corelib.h"
#include "corelib/heap_limit.h"
#include "corelib/members.h"
#include "metadata/text.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::corelib {
namespace {

// An application's runtimeconfig.json overrides these.
constexpr std::array<std::pair<std::string_view, std::string_view>, 2> kDefaultProperties = {{
    {"System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported", "true"},
    {"Switch.System.Reflection.ForceInterpretedInvoke", "true"},
}};

// Strings as CoreLib's `char**`.
class Utf16List {
 public:
  void add(std::string_view text) { texts_.push_back(toUtf16(text)); }

  const char16_t** pointers() {
    pointers_.clear();
    for (const std::u16string& text : texts_) pointers_.push_back(text.c_str());
    return pointers_.data();
  }

 private:
  std::vector<std::u16string> texts_;
  std::vector<const char16_t*> pointers_;
};

// A cast cache of two empty buckets. Every look-up misses, and goes on to the VM's own cache.
gc::Object* makeEmptyCastCache(vm::Thread& thread) {
  constexpr int kIntsPerEntry = 6;
  constexpr int kEntries = 3;  // the first holds the next two values
  constexpr int32_t kHashShift = 63;
  constexpr int32_t kBucketMask = 1;
  types::Type& ints = thread.types().core(types::CoreType::Int32).vectorType();
  gc::Object* table = vm::allocateVector(thread, ints, int64_t{kIntsPerEntry} * kEntries);
  const std::span<int32_t> words = vm::ArrayView(table).elements<int32_t>();
  words[0] = kHashShift;
  words[1] = kBucketMask;
  return table;
}

void setUpAppContext(vm::Thread& thread) {
  resolver::Properties properties = thread.runtime().resolver().hostProperties();
  applyConfiguredHeapLimit(thread, properties);
  for (const auto& fallback : kDefaultProperties) {
    const auto isSame = [&](const auto& property) { return property.first == fallback.first; };
    if (std::ranges::none_of(properties, isSame)) properties.emplace_back(fallback);
  }
  Utf16List names;
  Utf16List values;
  for (const auto& [name, value] : properties) {
    names.add(name);
    values.add(value);
  }
  types::Method& setup = coreLibMethod(thread, "System", "AppContext", "Setup", 3);
  vm::call(thread, setup, names.pointers(), values.pointers(), properties.size());
}

}  // namespace

void start(vm::Thread& thread) {
  std::signal(SIGPIPE, SIG_IGN);  // the class library expects EPIPE

  types::Type& castHelpers = thread.types().coreType("System.Runtime.CompilerServices", "CastHelpers");
  void* castCache = vm::staticAddressOf(thread, vm::fieldNamed(castHelpers, "s_table"));
  vm::storeReference(thread, castCache, makeEmptyCastCache(thread));
  setUpAppContext(thread);
}

gc::Object* setCommandLine(vm::Thread& thread, const std::string& program, std::span<const std::string> arguments) {
  const std::u16string path = toUtf16(program);
  Utf16List list;
  for (const std::string& argument : arguments) list.add(argument);
  types::Method& initialize = coreLibMethod(thread, "System", "Environment", "InitializeCommandLineArgs", 3);
  return vm::call<gc::Object*>(thread, initialize, path.c_str(), arguments.size(), list.pointers());
}

}  // namespace cilbridge::corelib
