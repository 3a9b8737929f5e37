#pragma once

// What compiled code may point to. All that a method's own IL names, directly or through the methods that it inlines,
// lives as long as its code. What the compiler learns by looking at a running program may be unloaded before that.

#include "runtime/types/method.h"
#include "runtime/types/type_system.h"

namespace cilbridge::vm {

// `user` is the method whose code or profile will hold the pointer, not one that is inlined into it. Ask while the
// object or delegate is at hand: a pointer that fails this test may dangle after the next safepoint.
inline bool mayEmbed(const types::Method& user, const types::Type& type) {
  return user.loadContext().canRelyOn(type.loadContext());
}
inline bool mayEmbed(const types::Method& user, const types::Method& method) {
  return user.loadContext().canRelyOn(method.loadContext());
}

}  // namespace cilbridge::vm
