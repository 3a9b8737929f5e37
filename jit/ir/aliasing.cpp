#include "jit/ir/aliasing.h"

namespace cilbridge::jit {

namespace {

bool isField(const Value& access) {
  return access.base()->kind == Kind::Ref && !access.isIndexed() && !access.has(Value::kElement);
}

// The frame, a static and the heap lie apart. Zero for a pointer that could lead anywhere.
uintptr_t regionOf(const Value* base) {
  if (base->op == Op::SlotAddress) return reinterpret_cast<uintptr_t>(base->slot);
  if (base->names(Symbol::Role::Static)) return base->constant;
  return base->kind == Kind::Ref ? 1 : 0;
}

// Null is the one reference that may be written as a number, which is how the class library clears a span of them.
bool mayConcernReference(const Value& access) {
  return access.storage == Storage::Reference ||
         (access.op == Op::Store && access.stored()->isNumber(0) && sizeOf(access.storage) >= sizeof(void*) &&
          access.base()->kind != Kind::Ref);
}

}  // namespace

bool haveSameBase(const Value& a, const Value& b) {
  return isSame(a.base(), b.base()) && a.isIndexed() == b.isIndexed() &&
         (!a.isIndexed() || (isSame(a.index(), b.index()) && a.shift == b.shift));
}

bool mayOverlap(const Value& a, const Value& b) {
  if (haveSameBase(a, b) || (isField(a) && isField(b))) {
    return a.constant < b.constant + sizeOf(b.storage) && b.constant < a.constant + sizeOf(a.storage);
  }
  const uintptr_t first = regionOf(a.base());
  const uintptr_t second = regionOf(b.base());
  if (first != 0 && second != 0 && first != second) return false;
  // An array's first element also goes by a field's name (RawArrayData.Data), but a reference is not a number.
  return !(isField(a) || isField(b)) || (mayConcernReference(a) && mayConcernReference(b)) ||
         (a.storage != Storage::Reference && b.storage != Storage::Reference);
}

}  // namespace cilbridge::jit
