#include "gc/finalization.h"

namespace cilbridge::gc {

void Finalization::arm(Object* object, FinalizerKind kind) {
  if (!blocks_.cards().covers(object)) return;
  const std::lock_guard lock(mutex_);
  if (bits_.test(armedBit(object))) ++repeats_[object];
  if (!bits_.test(listedBit(object))) recent_.push_back({object, kind});
  setBits(object);
}

void Finalization::suppress(Object* object) {
  if (!blocks_.cards().covers(object)) return;
  const std::lock_guard lock(mutex_);
  bits_.clear(armedBit(object));
}

Object* Finalization::take() {
  const std::lock_guard lock(mutex_);
  for (auto& queue : queues_) {
    while (!queue.empty()) {
      Object* object = queue.front();
      queue.pop_front();
      if (dropIfSuppressed(object)) continue;
      if (useRepeat(object)) {
        queue.push_front(object);
      } else {
        clearBits(object);
      }
      return object;
    }
  }
  return nullptr;
}

size_t Finalization::pendingCount() const {
  const std::lock_guard lock(mutex_);
  return queues_[0].size() + queues_[1].size();
}

void Finalization::keepQueueAlive(Tracer& tracer) {
  for (auto& queue : queues_) {
    std::erase_if(queue, [this](Object* object) { return dropIfSuppressed(object); });
    for (Object* object : queue) tracer.keepAlive(object);
  }
}

void Finalization::queueDead(Tracer& tracer, bool includeOld) {
  if (includeOld) {
    recent_.insert(recent_.begin(), old_.begin(), old_.end());
    old_.clear();
  }
  std::erase_if(recent_, [&](const Entry& entry) {
    if (dropIfSuppressed(entry.object)) return true;
    if (tracer.isLive(entry.object)) return false;
    queues_[static_cast<size_t>(entry.kind)].push_back(entry.object);
    tracer.keepAlive(entry.object);  // what it refers to stays dead until the next trace, and so is queued too
    return true;
  });
}

void Finalization::relocate(const Tracer& tracer) {
  // Every entry left is armed. One object may move to where another was, so all bits are cleared before any is set.
  const auto forEachObject = [this](const auto& visit) {
    for (Entry& entry : recent_) visit(entry.object);
    for (auto& queue : queues_) {
      for (Object*& object : queue) visit(object);
    }
  };
  forEachObject([&](Object*& object) {
    clearBits(object);
    object = tracer.newAddress(object);
  });
  forEachObject([this](Object* object) { setBits(object); });

  std::unordered_map<Object*, size_t> moved;
  for (const auto& [object, count] : repeats_) moved.emplace(tracer.newAddress(object), count);
  repeats_ = std::move(moved);
}

void Finalization::ageEntries() {
  std::erase_if(recent_, [this](const Entry& entry) {
    if (isYoung(blocks_.spaceOf(entry.object))) return false;
    old_.push_back(entry);
    return true;
  });
}

void Finalization::setBits(Object* object) {
  bits_.set(listedBit(object));
  bits_.set(armedBit(object));
}

void Finalization::clearBits(Object* object) {
  bits_.clear(listedBit(object));
  bits_.clear(armedBit(object));
}

bool Finalization::useRepeat(Object* object) {
  const auto found = repeats_.find(object);
  if (found == repeats_.end()) return false;
  if (--found->second == 0) repeats_.erase(found);
  setBits(object);
  return true;
}

// Suppression cancels one registration.
bool Finalization::dropIfSuppressed(Object* object) {
  if (bits_.test(armedBit(object)) || useRepeat(object)) return false;
  clearBits(object);
  return true;
}

}  // namespace cilbridge::gc
