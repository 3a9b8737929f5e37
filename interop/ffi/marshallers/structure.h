#pragma once

#include <vector>

#include "interop/ffi/marshallers/marshaller.h"

namespace cilbridge::ffi {

// The native form of the fields of a struct or a class with layout. Immutable, and shared by all stubs.
class Structure {
 public:
  struct Member {
    types::Field* field;
    std::shared_ptr<Marshaller> marshaller;
    uint32_t offset;
  };

  // Throws MarshalDirective, naming the field at fault.
  static const Structure& of(vm::Thread& thread, Type& type, uint32_t depth = 0);
  Structure(vm::Thread& thread, Type& type, uint32_t depth);

  [[nodiscard]] const NativeLayout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] bool isBlittable() const { return isBlittable_; }
  [[nodiscard]] bool holdsResources() const;
  [[nodiscard]] uint32_t offsetOf(const types::Field& field) const;

  // The managed place is the value, or the first field of the object.
  void toNative(Stub& stub, const Place& managed, const Place& native) const;
  void toManaged(Stub& stub, const Place& native, const Place& managed) const;
  void release(Stub& stub, const Place& native) const;

 private:
  [[nodiscard]] bool mirrorsManagedLayout(Type& type) const;

  std::vector<Member> members_;  // inherited ones too
  NativeLayout layout_;
  bool isBlittable_ = false;
};

}  // namespace cilbridge::ffi
