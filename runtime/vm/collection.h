#pragma once

#include "gc/heap.h"

namespace cilbridge::vm {

class Thread;

// Stops the other threads and collects. The second form does nothing if another collection has answered the request.
void collect(Thread& thread, gc::CollectionKind kind);
void collect(Thread& thread, const gc::CollectionRequest& request);

// Returns once the finalizers that are pending now have run; at once on the finalizer thread.
void waitForPendingFinalizers(Thread& thread);
void registerForFinalization(Thread& thread, gc::Object* object);  // if its type has a finalizer

// Acts as a full fence on every thread of the process.
void processWideMemoryBarrier(Thread& thread);

}  // namespace cilbridge::vm
