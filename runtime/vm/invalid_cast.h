#pragma once

#include "runtime/vm/exceptions.h"

namespace cilbridge::vm {

// makeInvalidCast for an object, which is not null. One that decides its own interfaces may throw something else.
gc::Object* makeCastFailure(Thread& thread, gc::Object* object, types::Type& target);

}  // namespace cilbridge::vm
