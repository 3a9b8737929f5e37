// [MarshalAs(UnmanagedType.AsAny)]: the object's type at the time of the call decides, and CoreLib does the work.
#include "interop/ffi/marshallers/site.h"
#include "metadata/error.h"

namespace cilbridge::ffi {
namespace {

constexpr CoreName kAsAny{"System.StubHelpers", "AsAnyMarshaler"};
constexpr int32_t kAsAnyIn = 0x10000000;
constexpr int32_t kAsAnyOut = 0x20000000;
constexpr int32_t kAsAnyAnsi = 0x00FF0000;
constexpr uint32_t kArrayStateEightbytes = 8;  // room for a MngdNativeArrayMarshaler.MarshalerState

class AnyMarshaller final : public Marshaller {
 public:
  AnyMarshaller(Type& type, bool isUnicode) : Marshaller(type), isUnicode_(isUnicode) {}

  [[nodiscard]] bool holdsResources() const override { return true; }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    stub.loadLocalAddress(converter_);
    stub.load(managed, managedType()).loadInt32(flags_);
    stub.call(kAsAny, "ConvertToNative", 2).storePointerAt(native);
  }
  void toManaged(Stub& /*stub*/, const Place& /*native*/, const Place& /*managed*/) override {
    fail(ErrorKind::MarshalDirective, "a callback cannot take AsAny");
  }
  void release(Stub& stub, const Place& native) override {
    stub.loadLocalAddress(converter_);
    stub.loadPointerAt(native).call(kAsAny, "ClearNative", 1);
  }

  void beforeCall(Stub& stub, const Slot& slot) override {
    flags_ = (slot.isIn ? kAsAnyIn : 0) | (slot.isOut ? kAsAnyOut : 0) | (isUnicode_ ? 0 : kAsAnyAnsi);
    converter_ = stub.addLocal(kAsAny.in(stub.system()));
    const Local arrayState = stub.addLocal(blockType(stub.system(), kArrayStateEightbytes));
    stub.loadLocalAddress(converter_).loadLocalAddress(arrayState).emit(Opcode::ConvU);
    toNative(stub.call(kAsAny, ".ctor", 1), slot.managed, slot.native);
  }
  void afterCall(Stub& stub, const Slot& slot) override {
    stub.loadLocalAddress(converter_);
    stub.load(slot.managed, managedType()).loadPointerAt(slot.native).call(kAsAny, "ConvertToManaged", 2);
  }

 private:
  bool isUnicode_;
  int32_t flags_ = 0;
  Local converter_{};
};

}  // namespace

MarshallerPtr anyMarshaller(const Site& site) {
  if (site.descriptor.type != NativeType::AsAny) site.refuse("VARIANT and built-in COM exist only on Windows");
  if (site.position != Position::Value) site.refuse("AsAny serves only a parameter passed by value");
  return std::make_unique<AnyMarshaller>(site.type, site.isUnicode);
}

}  // namespace cilbridge::ffi
