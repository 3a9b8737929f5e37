#pragma once

#include "runtime/types/method.h"

namespace cilbridge::vm {

class Thread;

// For a BodyProvider whose body for `method` goes around the method's own: a method to call for that one. Stack traces
// show its frame as the method's, and leave the wrapper's out.
types::Method& wrapOwnBody(Thread& thread, types::Method& method);

}  // namespace cilbridge::vm
