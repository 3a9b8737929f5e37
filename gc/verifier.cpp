#include "gc/verifier.h"

#include <fmt/core.h>

#include <utility>

#include "gc/heap.h"
#include "gc/slots.h"

namespace cilbridge::gc {
namespace {

constexpr uintptr_t kPoisonWord = ~uintptr_t{0} / 0xFF * static_cast<uintptr_t>(kPoison);

const void* printable(const void* pointer) { return pointer; }

bool isPlausibleType(const Shape* shape, const CardTable& heap) {
  constexpr uintptr_t kLowestMapping = 0x10000;
  constexpr uintptr_t kUserSpaceEnd = uintptr_t{1} << 47;
  const auto address = reinterpret_cast<uintptr_t>(shape);
  return address >= kLowestMapping && address < kUserSpaceEnd && address % kWordSize == 0 && !heap.covers(shape);
}

}  // namespace

std::optional<std::string> Verifier::run(const RootSet& roots, const HandleTable& handles) {
  for (const BlockIndex index : blocks_.runs()) checkLayout(index);
  if (failure_) return failure_;  // the rest trusts the type pointers
  for (Object* object : objects_) checkSlots(object);
  for (const Root& root : roots.all()) checkRoot(root);
  checkHandles(handles);
  return failure_;
}

void Verifier::checkLayout(BlockIndex index) {
  const Block& block = blocks_[index];
  std::byte* begin = blocks_.begin(index);
  if (block.isLarge) {
    checkObject(Object::startingAt(begin), blocks_.begin(index + block.runLength));
  } else if (block.filledBytes != 0) {
    const std::byte* end = begin + block.filledBytes;
    for (std::byte* next = begin; next < end && !failure_;) next += checkObject(Object::startingAt(next), end);
  } else {
    const size_t endWord = (index + 1) * kWordsPerBlock;
    for (size_t word = blocks_.starts().findNext(index * kWordsPerBlock, endWord); word < endWord;) {
      const size_t next = blocks_.starts().findNext(word + 1, endWord);
      checkObject(blocks_.objectAtWord(word), blocks_.objectAtWord(next)->start());
      word = next;
    }
  }
}

size_t Verifier::checkObject(Object* object, const std::byte* limit) {
  if (!isPlausibleType(object->shape, blocks_.cards())) {
    report(fmt::format("object {} has the invalid type pointer {}", printable(object), printable(object->shape)));
    return 0;
  }
  const size_t size = object->size();
  if (size > static_cast<size_t>(limit - object->start())) {
    report(fmt::format("object {} of type {} has size {}, which reaches past {}", printable(object),
                       printable(object->shape), size, printable(limit)));
  }
  objects_.push_back(object);
  return size;
}

void Verifier::checkSlots(Object* object) {
  const bool isOldObject = isOld(blocks_.spaceOf(object));
  forEachSlot(object, *object->shape, [&](Slot slot) {
    const Object* target = slot.load();
    const char* fault = faultOf(target);
    if (fault == nullptr && isOldObject && isYoung(blocks_.spaceOf(target)) &&
        *blocks_.cards().cardOf(slot.address()) != kDirtyCard) {
      fault = "is young, but was stored without the write barrier";
    }
    if (fault == nullptr) return;
    report(fmt::format("object {} of type {}: slot {} at offset {} holds {}, which {}", printable(object),
                       printable(object->shape), printable(slot.address()),
                       reinterpret_cast<std::byte*>(slot.address()) - object->address(), printable(target), fault));
  });
}

void Verifier::checkRoot(const Root& root) {
  if (const char* fault = faultOf(root.value, root.isInterior)) {
    report(fmt::format("{} slot {} holds {}, which {}", root.isInterior ? "interior root" : "root",
                       printable(root.slot), printable(root.value), fault));
  }
}

void Verifier::checkHandles(const HandleTable& handles) {
  const std::lock_guard lock(handles.mutex_);
  for (const HandleTable::Entry& entry : handles.entries_) {
    for (const Object* target : {entry.target, entry.dependent}) {
      const char* fault = faultOf(target);
      if (fault == nullptr && !entry.isRecent && isYoung(blocks_.spaceOf(target))) {
        fault = "is young, but was not stored through the handle table";
      }
      if (fault == nullptr) continue;
      report(fmt::format("handle {} holds {}, which {}", printable(&entry), printable(target), fault));
    }
  }
}

const char* Verifier::faultOf(const void* pointer, bool isInterior) {
  if (reinterpret_cast<uintptr_t>(pointer) == kPoisonWord) return "was read from vacated memory";
  if (!blocks_.cards().covers(pointer)) return nullptr;
  const Object* object = blocks_.findObject(pointer);
  if (object == nullptr) return "points into vacated memory";
  return isInterior || object == pointer ? nullptr : "points into the middle of an object";
}

void Verifier::report(std::string message) {
  if (!failure_) failure_ = std::move(message);
}

}  // namespace cilbridge::gc
