#include "runtime/vm/thread.h"

#include "metadata/error.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

constexpr int32_t kNormalPriority = 2;

void addOpenScopes(Thread& thread, int32_t change) {
  std::atomic<uint32_t>& count = thread.state().openScopes;
  count.store(count.load(std::memory_order_relaxed) + change, std::memory_order_release);
}

Thread& openScopeIn(Runtime& runtime) {
  Thread* current = Thread::current();
  const bool isCurrent = current != nullptr && &current->runtime() == &runtime;
  Thread& thread = isCurrent ? *current : runtime.state().threads.attachCurrent();
  addOpenScopes(thread, 1);
  return thread;
}

}  // namespace

Deadline deadlineAfter(int32_t milliseconds) {
  if (milliseconds < 0) return {};
  return std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
}

Thread::Thread(Runtime& runtime, int32_t managedId)
    : runtime_(runtime),
      shared_(runtime.state()),
      types_(runtime.types()),
      state_(std::make_unique<ThreadState>()),
      managedId_(managedId) {
  context_.mode = ThreadMode::Native;
  context_.hasVectors = types_.cpuFeatures().hasVectors;
  const gc::CardTable& cards = shared_.heap.cardTable();
  context_.heapBase = cards.heapBase;
  context_.heapSize = cards.heapSize;
  context_.biasedCards = cards.biasedCards;
  for (size_t i = 0; i < context_.helpers.size(); ++i) context_.helpers[i] = cilbridgeHelperStubs + i * kHelperStubSize;

  state_->threadStaticTable = Mapping(kMaxThreadStatics * sizeof(void*));
  context_.threadStatics = state_->threadStaticTable.as<void*>();
}

Thread::~Thread() = default;

Thread& Thread::create(Runtime& runtime) { return runtime.state().threads.create(); }

void Thread::start(Thread& starter, gc::Object* managed, size_t stackSize, Callback body) {
  CILBRIDGE_CHECK(status() == ThreadStatus::Unstarted, "a thread starts only once");
  CILBRIDGE_CHECK(managed == nullptr || starter.isInManagedMode(), "a reference was held in native mode");
  gc::HandleTable& handles = shared_.heap.handles();
  if (managed != nullptr) state_->managedObject = handles.allocate(gc::HandleKind::Strong, managed);
  state_->body = std::move(body);
  try {
    shared_.threads.start(*this, stackSize);
  } catch (const std::bad_alloc&) {
    if (managed != nullptr) handles.free(std::exchange(state_->managedObject, nullptr));
    throw;
  }
}

void Thread::detachCurrent(Runtime& runtime) { runtime.state().threads.detachCurrent(); }

uint64_t Thread::nativeId() const { return state_->nativeId; }
ThreadStatus Thread::status() const { return state_->status; }
bool Thread::isBackground() const { return state_->isBackground; }
void Thread::setBackground(bool background) { shared_.threads.setBackground(*this, background); }
const std::byte* Thread::stackLimit() const { return state_->stackLimit; }
const std::byte* Thread::stackBase() const { return state_->stackBase; }
uint64_t Thread::allocatedBytes() { return BorrowedBuffer(*this).get().allocatedBytes(); }

gc::Object* Thread::managedObject() {
  if (state_->managedObject == nullptr) {
    gc::Object* managed = allocateObject(*this, types_.coreType("System.Threading", "Thread"));
    bindManagedObject(managed);
    state_->managedObject = shared_.heap.handles().allocate(gc::HandleKind::Strong, managed);
  }
  return gc::HandleTable::get(state_->managedObject);
}

void Thread::bindManagedObject(gc::Object* managed) {
  fieldOf<Thread*>(managed, "_DONT_USE_InternalThread") = this;
  fieldOf<int32_t>(managed, "_managedThreadId") = managedId_;
  fieldOf<int32_t>(managed, "_priority") = kNormalPriority;
  shared_.threads.setHasManagedObject(*this, true);
}

void Thread::releaseManagedObject() { shared_.threads.setHasManagedObject(*this, false); }

bool Thread::addExitCallback(Callback callback) { return shared_.threads.addExitCallback(*this, std::move(callback)); }

ParkResult Thread::park(Deadline deadline, Interruptible interruptible) {
  ThreadState& state = *state_;
  shared_.threads.throwIfMustEnd(*this);
  if (!deadline && shared_.threads.isShuttingDown()) throw ShutdownRequested();  // nobody is left to end the wait
  const auto isInterrupted = [&] { return interruptible == Interruptible::Yes && state.isInterrupted; };
  const auto isOver = [&] { return state.hasPermit || isInterrupted(); };

  const NativeScope native(*this);
  std::unique_lock lock(state.parkMutex);
  state.isParked = true;
  if (!deadline) {
    state.parkSignal.wait(lock, isOver);
  } else if (*deadline > std::chrono::steady_clock::now()) {  // or the kernel would still sleep for its timer slack
    state.parkSignal.wait_until(lock, *deadline, isOver);
  }
  state.isEnding = shared_.threads.isShuttingDown();  // before it stops counting as parked
  state.isParked = false;

  shared_.threads.throwIfMustEnd(*this);
  if (isInterrupted() && takeInterrupt()) return ParkResult::Interrupted;
  return std::exchange(state.hasPermit, false) ? ParkResult::Unparked : ParkResult::TimedOut;
}

// Both notify under the lock: once it is released, the woken thread may end and be destroyed.
void Thread::unpark() {
  const std::lock_guard lock(state_->parkMutex);
  state_->hasPermit = true;
  state_->parkSignal.notify_one();
}

void Thread::interrupt() {
  const std::lock_guard lock(state_->parkMutex);
  state_->isInterrupted = true;
  state_->parkSignal.notify_one();
}

bool Thread::takeInterrupt() { return state_->isInterrupted.exchange(false); }
bool Thread::isParked() const { return state_->isParked; }

void Thread::answerPoll() {
  shared_.world.waitUntilResumed(*this);
  shared_.threads.throwIfMustEnd(*this);
  if (shared_.stress) shared_.stress->reach(*this, nullptr);
}

void Thread::waitOutCollection() { shared_.world.waitUntilResumed(*this); }

RuntimeScope::RuntimeScope(Runtime& runtime)
    : outer_(Thread::current_), thread_(openScopeIn(runtime)), wasManaged_(thread_.isInManagedMode()) {
  Thread::current_ = &thread_;
  if (!wasManaged_) thread_.enterManagedMode();
}

RuntimeScope::~RuntimeScope() {
  Thread::current_ = outer_;
  if (!wasManaged_) thread_.enterNativeMode();
  addOpenScopes(thread_, -1);  // last: the runtime may be destroyed from here on
}

BorrowedBuffer::BorrowedBuffer(Thread& thread) : thread_(thread) {
  if (!thread.shared().stress) get().cursor = thread.context().allocationCursor;
}

BorrowedBuffer::~BorrowedBuffer() {
  if (thread_.shared().stress) return;
  thread_.context().allocationCursor = get().cursor;
  thread_.context().allocationLimit = get().limit;
}

}  // namespace cilbridge::vm
