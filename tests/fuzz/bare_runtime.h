#pragma once

#include <memory>

#include "interop/ffi/ffi.h"
#include "jit/compiler.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"

namespace cilbridge::fuzz {

// Enough to compile with. CoreLib is never started, so no managed code runs.
struct BareRuntime {
  BareRuntime() {
    runtime.setCompiler(jit::makeCompiler(runtime, {.setting = jit::Options::Setting::Quick, .storeFolder = ""}));
    ffi::install(runtime);
  }

  vm::Runtime runtime{std::make_unique<resolver::Resolver>(resolver::ResolverOptions{}), {}};
};

}  // namespace cilbridge::fuzz
