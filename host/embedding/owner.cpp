#include "host/embedding/owner.h"

#include <fmt/core.h>
#include <pthread.h>

#include <array>
#include <mutex>

namespace cilbridge::embedding {
namespace {

// One word says which of the slot's successive owners it holds, in what state, and how many uses that has.
constexpr uint64_t kUseMask = (uint64_t{1} << 24) - 1;
constexpr uint64_t kOpen = uint64_t{1} << 24;
constexpr uint64_t kSeized = uint64_t{1} << 25;
constexpr uint64_t kHeld = uint64_t{1} << 26;   // until `destroy`
constexpr uint64_t kTaken = uint64_t{1} << 27;  // until the owner is gone
constexpr unsigned kGenerationShift = 28;

struct alignas(64) Slot {
  std::atomic<uint64_t> state;
  Owner* owner;
};

Slot& slotOf(uint64_t id) {
  static std::array<Slot, owners::kCapacity> slots;
  return slots[id % owners::kCapacity];
}

bool isGenerationOf(uint64_t id, uint64_t state) { return state >> kGenerationShift == id / owners::kCapacity; }

void freeIfUnused(Slot& slot, uint64_t state) {
  if ((state & (kUseMask | kHeld)) != 0) return;
  delete std::exchange(slot.owner, nullptr);
  slot.state &= ~kTaken;
}

void abandonAll() {
  for (uint64_t index = 0; index < owners::kCapacity; ++index) {
    std::atomic<uint64_t>& state = slotOf(index).state;
    if ((state & kTaken) != 0) state = (state | kSeized | kHeld) & ~kOpen;
  }
}

}  // namespace

uint64_t owners::reserve() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, abandonAll); });
  for (uint64_t index = 0; index < kCapacity; ++index) {
    uint64_t state = slotOf(index).state;
    const uint64_t generation = (state >> kGenerationShift) + 1;
    const uint64_t reserved = generation << kGenerationShift | kTaken | kHeld | kSeized;
    if ((state & kTaken) == 0 && slotOf(index).state.compare_exchange_strong(state, reserved)) {
      return generation * kCapacity + index;
    }
  }
  throw Refusal{CILBRIDGE_ERROR_RUNTIME, fmt::format("a process can have {} runtimes and connections", kCapacity)};
}

void owners::open(uint64_t id, std::unique_ptr<Owner> owner) {
  slotOf(id).owner = owner.release();
  slotOf(id).state ^= kOpen | kSeized;
}

Owner* owners::seize(uint64_t id) {
  Slot& slot = slotOf(id);
  uint64_t state = slot.state;
  do {
    if (!isGenerationOf(id, state) || (state & (kHeld | kSeized)) != kHeld) return nullptr;
  } while (!slot.state.compare_exchange_weak(state, (state | kSeized) & ~kOpen));
  return slot.owner;
}

void owners::putBack(uint64_t id) { slotOf(id).state &= ~kSeized; }

void owners::destroy(uint64_t id) { freeIfUnused(slotOf(id), slotOf(id).state &= ~kHeld); }

Use::Use(uint64_t id) : id_(id) {
  Slot& slot = slotOf(id);
  uint64_t state = slot.state.load(std::memory_order_relaxed);
  do {
    if (!isGenerationOf(id, state) || (state & kOpen) == 0) {
      throw Refusal{CILBRIDGE_ERROR_HANDLE, "the handle's runtime or connection is closed, or it never had one"};
    }
  } while (!slot.state.compare_exchange_weak(state, state + 1));
  owner_ = slot.owner;
}

Use::~Use() { freeIfUnused(slotOf(id_), --slotOf(id_).state); }

}  // namespace cilbridge::embedding
