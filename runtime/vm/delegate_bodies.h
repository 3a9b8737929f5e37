#pragma once

#include <memory>

#include "runtime/vm/il_source.h"

namespace cilbridge::vm {

// For the methods of a delegate type that ECMA-335 II.14.6 leaves to the runtime.
std::unique_ptr<IlSource> delegateBodyFor(Thread& thread, types::Method& method);

}  // namespace cilbridge::vm
