// Numbers, bool, char, DateTime and currency, and values that are passed by their address.
#include "interop/ffi/marshallers/site.h"

namespace cilbridge::ffi {
namespace {

using metadata::ElementType;

class BlittableMarshaller final : public Marshaller {
 public:
  using Marshaller::Marshaller;

  [[nodiscard]] Type& nativeType() const override { return managedType(); }
  [[nodiscard]] bool isBlittable() const override { return true; }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    stub.load(managed, managedType()).store(native, managedType());
  }
  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    stub.load(native, managedType()).store(managed, managedType());
  }
};

// A value that is converted on the stack.
class ConvertingMarshaller final : public Marshaller {
 public:
  using Conversion = void (*)(Stub& stub);

  ConvertingMarshaller(Type& type, CoreType native, Conversion toNative, Conversion toManaged)
      : Marshaller(type), nativeType_(type.system().core(native)), toNative_(toNative), toManaged_(toManaged) {}

  [[nodiscard]] Type& nativeType() const override { return nativeType_; }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    toNative_(stub.load(managed, managedType()));
    stub.store(native, nativeType_);
  }
  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    toManaged_(stub.load(native, nativeType_));
    stub.store(managed, managedType());
  }

 private:
  Type& nativeType_;
  Conversion toNative_;
  Conversion toManaged_;
};

// A pointer to a copy, in memory from malloc.
class AddressMarshaller : public Marshaller {
 public:
  using Marshaller::Marshaller;

  [[nodiscard]] bool holdsResources() const override { return true; }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    stub.loadInt32(static_cast<int32_t>(managedType().size())).emit(Opcode::ConvI);
    const Place copy = stub.allocateNative().storePointerAt(native).loadPointerAt(native).keepPointer();
    stub.load(managed, managedType()).store(copy, managedType());
  }
  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    stub.load(stub.loadPointerAt(native).keepPointer(), managedType()).store(managed, managedType());
  }
  void release(Stub& stub, const Place& native) override {
    stub.loadPointerAt(native).call(kMarshal, "FreeCoTaskMem", 1);
  }
};

// An argument of the stub lies on the stack and does not move, so it needs no copy.
class ArgumentAddressMarshaller final : public AddressMarshaller {
 public:
  using AddressMarshaller::AddressMarshaller;

  [[nodiscard]] bool holdsResources() const override { return false; }

  void beforeCall(Stub& stub, const Slot& slot) override {
    stub.loadAddress(slot.managed).emit(Opcode::ConvU);
    stub.storePointerAt(slot.native);
  }
};

void normalizeBool(Stub& stub) { stub.loadInt32(0).emit(Opcode::CgtUn); }

MarshallerPtr boolMarshaller(const Site& site) {
  site.allow({NativeType::Bool, NativeType::I1, NativeType::U1, NativeType::I4, NativeType::U4});
  const bool isByte = site.descriptor.type == NativeType::I1 || site.descriptor.type == NativeType::U1;
  return std::make_unique<ConvertingMarshaller>(site.type, isByte ? CoreType::Byte : CoreType::Int32, &normalizeBool,
                                                &normalizeBool);
}

MarshallerPtr charMarshaller(const Site& site) {
  static constexpr CoreName kAnsiChar{"System.StubHelpers", "AnsiCharMarshaler"};
  site.allow({NativeType::I1, NativeType::U1, NativeType::I2, NativeType::U2});
  const NativeType native = site.descriptor.type;
  if (native == NativeType::Unspecified ? site.isUnicode : native == NativeType::I2 || native == NativeType::U2) {
    return blittableMarshaller(site.type);
  }
  return std::make_unique<ConvertingMarshaller>(
      site.type, CoreType::Byte,
      [](Stub& stub) {
        stub.loadInt32(0).loadInt32(0);  // best fit and throwing on unmappable characters mean nothing to UTF-8
        stub.call(kAnsiChar, "ConvertToNative", 3);
      },
      [](Stub& stub) { stub.call(kAnsiChar, "ConvertToManaged", 1); });
}

}  // namespace

MarshallerPtr blittableMarshaller(Type& type) { return std::make_unique<BlittableMarshaller>(type); }

MarshallerPtr pinningMarshaller(Type& byRefType) {
  return std::make_unique<ConvertingMarshaller>(
      byRefType, CoreType::IntPtr, [](Stub& stub) { stub.pin(); }, [](Stub& /*stub*/) {});
}

MarshallerPtr primitiveMarshaller(const Site& site) {
  switch (site.type.underlyingType().elementType()) {
    case ElementType::Boolean: return boolMarshaller(site);
    case ElementType::Char: return charMarshaller(site);
    case ElementType::I1:
    case ElementType::U1: site.allow({NativeType::I1, NativeType::U1}); break;
    case ElementType::I2:
    case ElementType::U2: site.allow({NativeType::I2, NativeType::U2}); break;
    case ElementType::I4:
    case ElementType::U4: site.allow({NativeType::I4, NativeType::U4, NativeType::Error}); break;
    case ElementType::I8:
    case ElementType::U8: site.allow({NativeType::I8, NativeType::U8}); break;
    case ElementType::I:
    case ElementType::U: site.allow({NativeType::SysInt, NativeType::SysUInt}); break;
    case ElementType::R4: site.allow({NativeType::R4}); break;
    case ElementType::R8: site.allow({NativeType::R8}); break;
    default: site.refuse("that has no native form");
  }
  return blittableMarshaller(site.type);
}

MarshallerPtr dateMarshaller(const Site& site) {
  site.allow({NativeType::Struct});
  return std::make_unique<ConvertingMarshaller>(
      site.type, CoreType::Double,
      [](Stub& stub) {
        stub.call({"System.StubHelpers", "DateMarshaler"}, "ConvertToNative", 1);
      },
      [](Stub& stub) {
        stub.call({"System", "DateTime"}, "FromOADate", 1);
      });
}

MarshallerPtr currencyMarshaller(const Site& site) {
  static constexpr CoreName kDecimal{"System", "Decimal"};
  return std::make_unique<ConvertingMarshaller>(
      site.type, CoreType::Int64, [](Stub& stub) { stub.call(kDecimal, "ToOACurrency", 1); },
      [](Stub& stub) { stub.call(kDecimal, "FromOACurrency", 1); });
}

MarshallerPtr addressMarshaller(const Site& site) {
  if (site.isEmbedded()) site.refuse("LPStruct does not apply to a field or an element");
  if (site.position == Position::Value) return std::make_unique<ArgumentAddressMarshaller>(site.type);
  return std::make_unique<AddressMarshaller>(site.type);
}

}  // namespace cilbridge::ffi
