#include "gc/allocator.h"

#include <algorithm>
#include <cstring>

namespace cilbridge::gc {
namespace {

// A buffer is zeroed in steps small enough to be still in the first-level cache when the objects are written.
constexpr size_t kZeroingStep = 16 * kKibibyte;

// Values of AllocationBuffer::refusals: what the pending allocation has asked for so far.
constexpr uint32_t kAskedNothing = 0;
constexpr uint32_t kAskedRoutineCollection = 1;
constexpr uint32_t kAskedExhaustiveCollection = 2;

}  // namespace

Allocator::Grant Allocator::allocate(AllocationBuffer& buffer, size_t size, Placement placement) {
  Grant grant;
  if (size > kMaxSmallSize) {
    grant = allocateLarge(buffer, size, placement);
  } else {
    grant = placement == Placement::Pinned ? allocatePinned(buffer, size) : allocateInBuffer(buffer, size);
  }
  if (!grant.collection) buffer.refusals = kAskedNothing;
  return grant;
}

Allocator::Grant Allocator::allocateInBuffer(AllocationBuffer& buffer, size_t size) {
  if (size > static_cast<size_t>(buffer.blockEnd - buffer.cursor)) {
    const std::lock_guard lock(heapLock_);
    const Grant block = acquireBlocks(buffer, size, Placement::Movable);
    if (block.start == nullptr) return block;
    retire(buffer);
    buffer.cursor = buffer.limit = block.start;
    buffer.blockEnd = block.start + kBlockSize;
  }
  std::byte* start = buffer.cursor;
  buffer.cursor += size;
  if (buffer.cursor > buffer.limit) {
    const size_t step = roundUp(static_cast<size_t>(buffer.cursor - buffer.limit), kZeroingStep);
    std::memset(buffer.limit, 0, step);
    buffer.limit += step;
    buffer.grantedBytes += step;
    edenBytes_.fetch_add(step, std::memory_order_relaxed);
  }
  return {start};
}

Allocator::Grant Allocator::allocatePinned(AllocationBuffer& buffer, size_t size) {
  const std::lock_guard lock(heapLock_);
  std::byte* start = spaces_.pinnedGaps.take(size);
  if (start == nullptr) {
    const Grant block = acquireBlocks(buffer, size, Placement::Pinned);
    if (block.start == nullptr) return block;
    spaces_.pinnedGaps.add({block.start, kBlockSize});
    start = spaces_.pinnedGaps.take(size);
  }
  std::memset(start, 0, size);
  blocks_.starts().set(blocks_.wordOf(Object::startingAt(start)));
  spaces_.sizes.pinned += size;
  settledBytes_ += size;
  buffer.grantedBytes += size;
  return {start};
}

Allocator::Grant Allocator::allocateLarge(AllocationBuffer& buffer, size_t size, Placement placement) {
  if (size > policy_.limitBytes()) return {};
  std::unique_lock lock(heapLock_);
  const Grant run = acquireBlocks(buffer, size, placement);
  if (run.start == nullptr) return run;
  spaces_.sizes.large += size;
  settledBytes_ += size;
  buffer.grantedBytes += size;
  lock.unlock();

  for (size_t offset = 0; offset < size; offset += kBlockSize) {
    std::byte* part = run.start + offset;
    if (blocks_[blocks_.indexOf(part)].isTouched) std::memset(part, 0, std::min(kBlockSize, size - offset));
  }
  return run;
}

Allocator::Grant Allocator::acquireBlocks(AllocationBuffer& buffer, size_t size, Placement placement) {
  const size_t bytes = roundUp(size, kBlockSize);
  if (buffer.refusals == kAskedNothing) {
    if (const auto due = policy_.dueBefore(placement, bytes, buffers_.size())) {
      buffer.refusals = kAskedRoutineCollection;
      return {nullptr, due};
    }
  }
  if (blocks_.usedBytes() + bytes <= policy_.limitBytes()) {
    const Space space = placement == Placement::Pinned ? Space::Pinned : Space::Eden;
    const auto first = blocks_.acquire(space, bytes / kBlockSize, size > kMaxSmallSize);
    if (first) return {blocks_.begin(*first)};
  }
  if (buffer.refusals == kAskedExhaustiveCollection) return {};
  buffer.refusals = kAskedExhaustiveCollection;
  return {nullptr, CollectionKind::Exhaustive};
}

void Allocator::detach(AllocationBuffer& buffer) {
  retire(buffer);
  std::erase(buffers_, &buffer);
}

void Allocator::publishBuffers() {
  for (const AllocationBuffer* buffer : buffers_) publish(*buffer);
}

size_t Allocator::retireBuffers() {
  for (AllocationBuffer* buffer : buffers_) retire(*buffer);
  const size_t bytes = edenBytes_.exchange(0, std::memory_order_relaxed);
  settledBytes_ += bytes;
  return bytes;
}

void Allocator::publish(const AllocationBuffer& buffer) {
  if (buffer.blockEnd == nullptr) return;
  const std::byte* blockBegin = buffer.blockEnd - kBlockSize;
  blocks_[blocks_.indexOf(blockBegin)].filledBytes = static_cast<uint32_t>(buffer.cursor - blockBegin);
}

void Allocator::retire(AllocationBuffer& buffer) {
  publish(buffer);
  const auto unused = static_cast<size_t>(buffer.limit - buffer.cursor);
  edenBytes_.fetch_sub(unused, std::memory_order_relaxed);
  buffer.grantedBytes -= unused;
  buffer.cursor = buffer.limit = buffer.blockEnd = nullptr;
}

}  // namespace cilbridge::gc
