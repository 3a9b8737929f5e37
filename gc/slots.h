#pragma once

#include <algorithm>

#include "gc/object.h"

namespace cilbridge::gc {

// Calls visit(Slot) for each reference in elements [first, last) of an array.
template <typename Visit>
[[gnu::always_inline]] inline void forEachElementSlot(Object* array, const Shape& shape, size_t first, size_t last,
                                                      const Visit& visit) {
  const size_t stride = shape.componentSize();
  const uint32_t* offsets = shape.referenceMap + 1;
  const uint32_t count = shape.referenceMap[0];
  std::byte* const elements = array->start() + shape.baseSize;
  for (std::byte *element = elements + first * stride, *end = elements + last * stride; element < end;
       element += stride) {
    for (uint32_t i = 0; i < count; ++i) visit(Slot::at(element + offsets[i]));
  }
}

// Calls visit(Slot) for each reference in an object. The shape is passed because a collection may tag the type pointer.
template <typename Visit>
[[gnu::always_inline]] inline void forEachSlot(Object* object, const Shape& shape, const Visit& visit) {
  if (!shape.containsReferences()) return;
  if (shape.hasComponentSize()) {
    forEachElementSlot(object, shape, 0, object->length(), visit);
    return;
  }
  const uint32_t* map = shape.referenceMap;
  for (uint32_t i = 1, count = map[0]; i <= count; ++i) visit(Slot::at(object->address() + map[i]));
}

// Likewise, but only for slots in [begin, end), at a cost that does not grow with the length of an array.
template <typename Visit>
[[gnu::always_inline]] inline void forEachSlotBetween(Object* object, const std::byte* begin, const std::byte* end,
                                                      const Visit& visit) {
  const Shape& shape = *object->shape;
  if (!shape.containsReferences()) return;
  const auto visitIfInside = [&](Slot slot) {
    const auto* address = reinterpret_cast<const std::byte*>(slot.address());
    if (address >= begin && address < end) visit(slot);
  };
  if (!shape.hasComponentSize()) {
    forEachSlot(object, shape, visitIfInside);
    return;
  }
  const std::byte* elements = object->start() + shape.baseSize;
  if (end <= elements) return;
  const size_t stride = shape.componentSize();
  const size_t first = begin > elements ? static_cast<size_t>(begin - elements) / stride : 0;
  const size_t last = (static_cast<size_t>(end - elements) + stride - 1) / stride;
  forEachElementSlot(object, shape, first, std::min<size_t>(last, object->length()), visitIfInside);
}

}  // namespace cilbridge::gc
