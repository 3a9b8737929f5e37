#pragma once

#include "runtime/vm/compiler_interface.h"

namespace cilbridge::vm {

types::Method& invokeMethodOf(types::Type& delegateType);

// These fill in an allocated delegate. The caller has checked that the signatures agree.
//
// Closed: `target`, which may be null, becomes the first argument of a static or instance method. The method is called
// as it is, so resolve a virtual one first.
void bindClosedDelegate(Thread& thread, gc::Object* delegate, gc::Object* target, types::Method& method);
// Open: the delegate's arguments are all of the method's. A virtual method is dispatched on the first, at each call.
void bindOpenDelegate(Thread& thread, gc::Object* delegate, types::Method& method);

// The _methodPtr of a multicast delegate: it calls each member of the invocation list.
const void* multicastEntryOf(Thread& thread, types::Type& delegateType);

// What a delegate that is not multicast calls. Null if its code is no method's entry.
types::Method* methodOfDelegate(Thread& thread, gc::Object* delegate);

}  // namespace cilbridge::vm
