#pragma once

// The references that a stopped thread holds.

#include "gc/roots.h"
#include "runtime/vm/frame_cursor.h"

namespace cilbridge::vm {

void reportFrame(gc::RootVisitor& visitor, const FrameCursor& cursor);  // with the anchor of collectible code
void reportThread(gc::RootVisitor& visitor, Thread& thread);

}  // namespace cilbridge::vm
