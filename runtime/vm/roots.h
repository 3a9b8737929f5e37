#pragma once

// Whatever allocates an object, calls managed code or leaves managed mode may move every object. C++ keeps a reference
// across such a call in one of these scopes, which are made and ended in managed mode, in stack order.

#include <cstddef>
#include <cstdint>

#include "gc/object.h"
#include "gc/roots.h"
#include "runtime/types/type.h"
#include "runtime/vm/compiled_method.h"
#include "runtime/vm/thread.h"

namespace cilbridge::vm {

class ScopedRoots {
 public:
  ScopedRoots(const ScopedRoots&) = delete;
  ScopedRoots& operator=(const ScopedRoots&) = delete;

  static void reportAll(Thread& thread, gc::RootVisitor& visitor);

 protected:
  explicit ScopedRoots(Thread& thread) : head_(thread.roots_), outer_(thread.roots_) { link(); }
  ~ScopedRoots() { head_ = outer_; }

  virtual void report(gc::RootVisitor& visitor) = 0;

 private:
#pragma GCC diagnostic push
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wdangling-pointer"  // the destructor unlinks it
#endif
  void link() { head_ = this; }
#pragma GCC diagnostic pop

  ScopedRoots*& head_;
  ScopedRoots* outer_;
};

// One reference. In `f(root, allocate())` the root may be read before the allocation: allocate first.
class Root final : ScopedRoots {
 public:
  explicit Root(Thread& thread, gc::Object* object = nullptr) : ScopedRoots(thread), object_(object) {}

  gc::Object* get() const { return object_; }
  operator gc::Object*() const { return object_; }  // NOLINT(google-explicit-constructor)
  void set(gc::Object* object) { object_ = object; }
  gc::Object** address() { return &object_; }

 private:
  void report(gc::RootVisitor& visitor) override;

  gc::Object* object_;
};

// One managed pointer: null, outside the heap, or into an object.
class InteriorRoot final : ScopedRoots {
 public:
  explicit InteriorRoot(Thread& thread, void* pointer = nullptr) : ScopedRoots(thread), pointer_(pointer) {}

  void* get() const { return pointer_; }
  void set(void* pointer) { pointer_ = pointer; }
  void** address() { return &pointer_; }

 private:
  void report(gc::RootVisitor& visitor) override;

  void* pointer_;
};

// Consecutive slots outside the heap. With a pinned kind, what they refer to does not move.
class RootRange final : ScopedRoots {
 public:
  RootRange(Thread& thread, void* slots, size_t count, RootKind kind)
      : ScopedRoots(thread), slots_(static_cast<void**>(slots)), count_(count), kind_(kind) {}

 private:
  void report(gc::RootVisitor& visitor) override;

  void** slots_;
  size_t count_;
  RootKind kind_;
};

// The references and byrefs in a value of any type, held outside the heap. They must be valid or zero.
class ValueRoot final : ScopedRoots {
 public:
  ValueRoot(Thread& thread, types::Type& type, void* value) : ValueRoot(thread, type.pointerSlots(), value) {}

 private:
  // Laying the type out can collect, so that is done before the scope is linked.
  ValueRoot(Thread& thread, std::span<const types::Scalar> slots, void* value)
      : ScopedRoots(thread), slots_(slots), value_(value) {}

  void report(gc::RootVisitor& visitor) override;

  std::span<const types::Scalar> slots_;
  void* value_;
};

void reportSlot(gc::RootVisitor& visitor, void* slot, RootKind kind);
void reportValue(gc::RootVisitor& visitor, void* value, std::span<const types::Scalar> pointerSlots);

// System.Runtime.GCFrameRegistration.
struct GcFrameRegistration {
  GcFrameRegistration* outer;
  uintptr_t unused;
  void** slots;
  uint32_t count;
  int32_t areInterior;
};
void registerGcFrame(Thread& thread, GcFrameRegistration& frame);
void unregisterGcFrame(Thread& thread, GcFrameRegistration& frame);

// Keeps an object alive for as long as the context lives. Allocate it pinned to hold its address too.
void keepAlive(Thread& thread, types::LoadContext& context, gc::Object* object);

}  // namespace cilbridge::vm
