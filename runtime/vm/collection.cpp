#include "runtime/vm/collection.h"

#include <cerrno>
#include <deque>

#include "metadata/error.h"
#include "runtime/vm/collection_control.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_roots.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

// Statics, mirrors and interned strings are behind handles, so the threads hold all the other roots.
class ThreadRoots final : public gc::RootSource {
 public:
  explicit ThreadRoots(std::span<Thread* const> threads) : threads_(threads) {}

  void enumerateRoots(gc::RootVisitor& visitor) override {
    for (Thread* thread : threads_) reportThread(visitor, *thread);
  }

 private:
  std::span<Thread* const> threads_;
};

void stopAndCollect(Thread& thread, const gc::CollectionRequest& request, bool isForced) {
  CILBRIDGE_CHECK(thread.isInManagedMode(), "a collection was started in native mode");
  RuntimeState& shared = thread.shared();
  const int savedErrno = errno;
  if (auto* region = shared.extensions.find<NoGcRegion>()) region->end(thread);
  {
    const World::Stop stop(shared.world, thread);
    if (isForced || shared.heap.isStillNeeded(request)) {
      std::deque<BorrowedBuffer> buffers;
      for (Thread* stopped : stop.threads()) buffers.emplace_back(*stopped);
      ThreadRoots roots(stop.threads());
      shared.heap.collect(request.kind, roots, shared.unloader.hasContexts() ? &shared.unloader : nullptr);
      shared.unloader.afterCollection(stop.threads());
    }
  }
  if (shared.heap.pendingFinalizers() != 0) shared.finalizer.requestPass(thread);
  auto* notifications = shared.extensions.find<FullGcNotifications>();
  if (notifications != nullptr && request.kind != gc::CollectionKind::Minor) notifications->noteFullCollection();
  errno = savedErrno;
}

}  // namespace

void collect(Thread& thread, gc::CollectionKind kind) { stopAndCollect(thread, {kind}, true); }

void collect(Thread& thread, const gc::CollectionRequest& request) {
  const Extensions& extensions = thread.shared().extensions;
  auto* region = extensions.find<NoGcRegion>();
  const bool isOutOfRoom = request.kind == gc::CollectionKind::Exhaustive;
  if (region != nullptr && !isOutOfRoom && region->hasBudget()) return;

  auto* notifications = extensions.find<FullGcNotifications>();
  const bool givesNotice = notifications != nullptr && request.kind == gc::CollectionKind::Full &&
                           thread.shared().heap.isStillNeeded(request) && notifications->announce();
  stopAndCollect(thread, {givesNotice ? gc::CollectionKind::Minor : request.kind, request.afterIndex}, false);
}

void waitForPendingFinalizers(Thread& thread) { thread.shared().finalizer.waitForPass(thread); }

void registerForFinalization(Thread& thread, gc::Object* object) {
  if (!object->shape->hasFinalizer()) return;
  const bool isCritical = typeOf(object).hasCriticalFinalizer();
  thread.shared().heap.registerFinalizer(object,
                                         isCritical ? gc::FinalizerKind::Critical : gc::FinalizerKind::Ordinary);
}

void processWideMemoryBarrier(Thread& thread) { thread.shared().world.fenceAllProcessors(); }

}  // namespace cilbridge::vm
