#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "registry-free-resolver/resolver.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"

namespace cilbridge::corelib {

// A runtime with no compiler, which the test's thread has entered.
class RuntimeTest : public testing::Test {
 protected:
  // Runs the body on that many threads at once, until all have ended.
  void together(int count, const std::function<void(vm::Thread&, int)>& body) {
    const vm::NativeScope native(thread);
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int index = 0; index < count; ++index) {
      threads.emplace_back([&, index] {
        const vm::RuntimeScope entered(runtime);
        body(entered.thread(), index);
      });
    }
  }

  vm::Runtime runtime{std::make_unique<resolver::Resolver>(resolver::ResolverOptions{})};
  vm::RuntimeScope scope{runtime};
  vm::Thread& thread = scope.thread();
};

}  // namespace cilbridge::corelib
