#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "gc/barrier.h"
#include "gc/handles.h"
#include "gc/object.h"
#include "gc/roots.h"
#include "gc/statistics.h"

namespace cilbridge::gc {

// Fills vacated memory under stress. Eight of them make an address that always faults.
inline constexpr std::byte kPoison{0xDE};

// One per thread; [cursor, limit) is zeroed. Compiled code reads the first two fields and advances the first.
struct AllocationBuffer {
  std::byte* cursor = nullptr;
  std::byte* limit = nullptr;

  // The heap's own.
  std::byte* blockEnd = nullptr;
  uint64_t grantedBytes = 0;
  uint32_t refusals = 0;

  [[nodiscard]] uint64_t allocatedBytes() const { return grantedBytes - static_cast<uint64_t>(limit - cursor); }

  // What compiled code does inline. Null if the object does not fit.
  Object* tryAllocate(const Shape& shape, uint32_t length = 0) {
    const size_t size = shape.sizeFor(length);
    if (size > static_cast<size_t>(limit - cursor)) return nullptr;
    std::byte* start = cursor;
    cursor += size;
    return initialize(start, shape, length);
  }

  static Object* initialize(std::byte* start, const Shape& shape, uint32_t length) {
    Object* object = Object::startingAt(start);
    object->shape = &shape;
    if (shape.hasComponentSize()) *reinterpret_cast<uint32_t*>(object->address() + kLengthOffset) = length;
    return object;
  }
};

// A pinned object never moves and is old at once. It is collected when dead, like any other.
enum class Placement : uint8_t { Movable, Pinned };

enum class CollectionKind : uint8_t {
  Minor,       // generations 0 and 1
  Full,        // everything; compacts where that pays
  Exhaustive,  // everything; compacts all that can move and returns all free memory to the system
};

struct CollectionRequest {
  CollectionKind kind = CollectionKind::Minor;
  uint64_t afterIndex = 0;  // how many collections there had been when it was made
};

// An object; or a collection to run before asking again; or neither, which means out of memory.
struct Allocation {
  Object* object = nullptr;
  std::optional<CollectionRequest> collection;

  [[nodiscard]] bool isOutOfMemory() const { return object == nullptr && !collection; }
};

enum class FinalizerKind : uint8_t { Ordinary, Critical };

struct HeapOptions {
  size_t limitBytes = 0;    // 0: physical memory, or three quarters of the cgroup's limit
  size_t nurseryBytes = 0;  // 0: sized for the cache, and adapted to survival
  bool stress = false;      // move all that can move; poison vacated memory and hold it back from reuse
  bool verify = false;      // verify around every collection, and abort with the message if the heap is broken
};

class HiddenReferences;
struct HeapState;

// Thread-safe, with one rule: while `collect` or `verify` runs, no other thread holds a reference outside the roots or
// is inside a call that takes or returns one.
class Heap {
 public:
  // Throws std::system_error if no address range can be reserved.
  explicit Heap(const HeapOptions& options = {});
  ~Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  [[nodiscard]] const CardTable& cardTable() const { return cardTable_; }
  [[nodiscard]] bool contains(const void* address) const { return cardTable_.covers(address); }
  [[nodiscard]] HandleTable& handles();

  // A buffer is attached before its first use, and stays at its address until it is detached.
  void attach(AllocationBuffer& buffer);
  void detach(AllocationBuffer& buffer);

  // Makes a zeroed object with its type pointer and length set. Never collects, and registers no finalizer:
  //
  //   for (;;) {
  //     Allocation result = heap.allocate(buffer, shape, length, placement);
  //     if (!result.collection) return result.object;  // null: out of memory
  //     stop the world;  if (heap.isStillNeeded(*result.collection)) heap.collect(result.collection->kind, roots);
  //   }
  //
  // The loop ends after at most two requests. A caller that cannot collect may just ask again, and overdraws the
  // budget.
  Allocation allocate(AllocationBuffer& buffer, const Shape& shape, uint32_t length = 0,
                      Placement placement = Placement::Movable);

  // False if another thread's collection has already answered the request.
  [[nodiscard]] bool isStillNeeded(const CollectionRequest& request) const;
  // The world must be stopped. Empties every buffer. A minor collection becomes full if there is no room to copy.
  void collect(CollectionKind kind, RootSource& roots, HiddenReferences* hidden = nullptr);

  // For a new object, and for GC.ReRegisterForFinalize. Registrations add up, and suppression cancels one.
  void registerFinalizer(Object* object, FinalizerKind kind = FinalizerKind::Ordinary);
  void suppressFinalizer(Object* object);
  // The next dead object to finalize, ordinary ones before critical ones; null if there is none.
  Object* takeFinalizable();
  [[nodiscard]] size_t pendingFinalizers() const;

  // Objects outside the heap, and large ones as in CoreCLR, count as kMaxGeneration.
  [[nodiscard]] int generationOf(const Object* object) const;
  [[nodiscard]] Statistics statistics() const;

  // Lowers the limit that the heap was made with; zero restores it. False if the heap is already larger.
  bool setLimit(size_t bytes);

  // Native memory that objects own. Enough of it asks for a full collection.
  std::optional<CollectionRequest> addMemoryPressure(size_t bytes);
  void removeMemoryPressure(size_t bytes);

  // The world must be stopped. The object that an interior pointer keeps alive, if any.
  [[nodiscard]] Object* objectAround(const void* pointer);
  // The world must be stopped. Describes the first broken object, slot or root, if there is one.
  [[nodiscard]] std::optional<std::string> verify(RootSource& roots);

 private:
  std::unique_ptr<HeapState> state_;
  CardTable cardTable_;
};

}  // namespace cilbridge::gc
