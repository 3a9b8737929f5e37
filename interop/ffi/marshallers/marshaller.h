#pragma once

#include <memory>
#include <optional>

#include "interop/ffi/native_layout.h"
#include "interop/ffi/stub.h"

namespace cilbridge::ffi {

class Structure;

// An integer parameter that gives an array's length.
struct LengthSource {
  Place place;
  Type* type;
};

// A parameter in a stub, or its result, which counts as an `out` parameter.
struct Slot {
  Place managed;  // for a byref parameter, these are what it points to
  Place native;
  bool isByRef = false;
  bool isIn = false;
  bool isOut = false;
  std::optional<LengthSource> length;
};

// Writes the IL that converts one kind of value, for calls, callbacks and fields alike. The stack is empty before and
// after each step. A marshaller serves one parameter of one stub, and may keep its locals; as a field's it is shared,
// so the three conversions of a kind that can be a field keep nothing. What it cannot do throws MarshalDirective.
class Marshaller {
 public:
  explicit Marshaller(Type& managedType) : managedType_(managedType) {}
  virtual ~Marshaller() = default;

  [[nodiscard]] Type& managedType() const { return managedType_; }
  // A blittable type that travels as the native value does. A pointer unless overridden.
  [[nodiscard]] virtual Type& nativeType() const;
  [[nodiscard]] virtual NativeLayout layout() const;
  [[nodiscard]] virtual bool isBlittable() const { return false; }
  [[nodiscard]] virtual bool holdsResources() const { return false; }  // once converted to native

  // What the native form is made of or, if that is a pointer, what it points to. At most one of them applies.
  [[nodiscard]] virtual const Structure* structure() const { return nullptr; }
  [[nodiscard]] virtual const Marshaller* element() const { return nullptr; }
  [[nodiscard]] virtual uint32_t characterSize() const { return 0; }

  virtual void toNative(Stub& stub, const Place& managed, const Place& native) = 0;
  virtual void toManaged(Stub& stub, const Place& native, const Place& managed) = 0;
  virtual void release(Stub& /*stub*/, const Place& /*native*/) {}  // which may still be zero

  // Managed code calls native code. The clean-up runs in a finally block.
  [[nodiscard]] virtual bool needsCleanUp(const Slot& /*slot*/) const { return holdsResources(); }
  virtual void beforeCall(Stub& stub, const Slot& slot);
  virtual void afterCall(Stub& stub, const Slot& slot);
  virtual void cleanUp(Stub& stub, const Slot& slot) { release(stub, slot.native); }

  // Native code calls managed code, and keeps what it passed.
  virtual void beforeCallback(Stub& stub, const Slot& slot);
  virtual void afterCallback(Stub& stub, const Slot& slot);

 private:
  Type& managedType_;
};

using MarshallerPtr = std::unique_ptr<Marshaller>;

// For an object whose contents are copied to a block of native memory, and can be copied back into the same object.
class ContentMarshaller : public Marshaller {
 public:
  using Marshaller::Marshaller;

  [[nodiscard]] bool holdsResources() const override { return true; }
  void toNative(Stub& stub, const Place& managed, const Place& native) override;
  void toManaged(Stub& stub, const Place& native, const Place& managed) override;
  void release(Stub& stub, const Place& native) override;

  [[nodiscard]] bool needsCleanUp(const Slot& slot) const override { return !pins(slot); }
  void beforeCall(Stub& stub, const Slot& slot) override;
  void afterCall(Stub& stub, const Slot& slot) override;
  void beforeCallback(Stub& stub, const Slot& slot) override;
  void afterCallback(Stub& stub, const Slot& slot) override;

 protected:
  // In these the object is not null, and `block` is the native memory itself.
  [[nodiscard]] virtual bool hasBlittableContents() const { return false; }
  virtual void loadContentsAddress(Stub& stub, const Place& object);
  virtual void loadBlockSize(Stub& stub, const Place& object) = 0;  // as a native integer
  virtual void loadNewObject(Stub& stub) = 0;
  virtual void fillBlock(Stub& stub, const Place& object, const Place& block) = 0;
  virtual void fillObject(Stub& stub, const Place& block, const Place& object) = 0;
  virtual void releaseContents(Stub& /*stub*/, const Place& /*block*/) {}

 private:
  [[nodiscard]] bool pins(const Slot& slot) const { return !slot.isByRef && hasBlittableContents(); }
  void makeBlock(Stub& stub, const Place& managed, const Place& native, bool fills);
  void makeObject(Stub& stub, const Place& native, const Place& managed, bool fills);
};

}  // namespace cilbridge::ffi
