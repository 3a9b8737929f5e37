#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "registry-free-resolver/resolver.h"
#include "runtime/vm/collection.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"

namespace cilbridge::vm {

using types::CoreType;

inline std::unique_ptr<resolver::Resolver> frameworkResolver() {
  return std::make_unique<resolver::Resolver>(resolver::ResolverOptions{});
}

// A runtime with no compiler, under stress, so that every collection moves all that can move.
class VmTest : public testing::Test {
 protected:
  types::Type& core(CoreType type) const { return runtime.types().core(type); }
  types::Type& system(std::string_view name) const { return runtime.types().coreType("System", name); }
  gc::Object* text(std::string_view utf8) { return makeString(thread, utf8); }

  void collectBothWays() {
    collect(thread, gc::CollectionKind::Minor);
    collect(thread, gc::CollectionKind::Full);
  }

  Runtime runtime{frameworkResolver(), {.gcStress = true, .verifyHeap = true}};
  RuntimeScope scope{runtime};
  Thread& thread = scope.thread();
};

}  // namespace cilbridge::vm
