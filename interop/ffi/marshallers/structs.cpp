// Structs, and classes with layout.
#include "interop/ffi/marshallers/site.h"
#include "interop/ffi/marshallers/structure.h"
#include "metadata/arena.h"

namespace cilbridge::ffi {
namespace {

constexpr uint32_t kWordSize = sizeof(uint64_t);

void loadFieldsAddress(Stub& stub, const Place& object, Type& type) {
  stub.load(object, type).accessField(Opcode::Ldflda, {kCompilerServices, "RawData"}, "Data");
}

Place fieldsOf(Stub& stub, const Place& object, Type& type) {
  loadFieldsAddress(stub, object, type);
  return stub.keepReference();
}

class StructMarshaller : public Marshaller {
 public:
  StructMarshaller(Type& type, const Structure& structure, bool isResult = false)
      : Marshaller(type), structure_(structure), isResult_(isResult) {}

  [[nodiscard]] NativeLayout layout() const override { return structure_.layout(); }
  [[nodiscard]] bool isBlittable() const override { return structure_.isBlittable(); }
  [[nodiscard]] bool holdsResources() const override { return structure_.holdsResources(); }
  [[nodiscard]] const Structure* structure() const override { return &structure_; }

  // No managed type has the native fields, so one with the same eightbytes stands in.
  [[nodiscard]] Type& nativeType() const override {
    if (isBlittable()) return managedType();
    types::TypeSystem& system = managedType().system();
    const types::Classification classes = structure_.layout().classify();
    if (classes.count == 0) {
      const uint32_t words = alignUp(structure_.layout().size, kWordSize) / kWordSize;
      return blockType(system, isResult_ ? std::max(words, kEightbytesNeverInRegisters) : words);
    }
    const auto eightbyte = [&](size_t index) -> Type& {
      return system.core(classes.eightbytes[index] == types::EightbyteClass::Sse ? CoreType::Double : CoreType::Int64);
    };
    return classes.count == 1 ? eightbyte(0) : pairType(eightbyte(0), eightbyte(1));
  }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    structure_.toNative(stub, managed, native);
  }
  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    structure_.toManaged(stub, native, managed);
  }
  void release(Stub& stub, const Place& native) override { structure_.release(stub, native); }

 private:
  const Structure& structure_;
  bool isResult_;
};

// A class that is a field lies inside its owner.
class EmbeddedClassMarshaller final : public StructMarshaller {
 public:
  using StructMarshaller::StructMarshaller;

  [[nodiscard]] bool isBlittable() const override { return false; }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    stub.load(managed, managedType())
        .ifElse([&] { StructMarshaller::toNative(stub, fieldsOf(stub, managed, managedType()), native); },
                [&] { stub.zero(native, layout().size); });
  }
  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    stub.allocateObject(managedType()).store(managed, managedType());
    StructMarshaller::toManaged(stub, native, fieldsOf(stub, managed, managedType()));
  }
};

class LayoutClassMarshaller final : public ContentMarshaller {
 public:
  LayoutClassMarshaller(Type& type, const Structure& structure) : ContentMarshaller(type), structure_(structure) {}

  [[nodiscard]] const Structure* structure() const override { return &structure_; }

 private:
  [[nodiscard]] bool hasBlittableContents() const override { return structure_.isBlittable(); }
  void loadContentsAddress(Stub& stub, const Place& object) override { loadFieldsAddress(stub, object, managedType()); }
  void loadBlockSize(Stub& stub, const Place& /*object*/) override {
    stub.loadInt32(static_cast<int32_t>(structure_.layout().size)).emit(Opcode::ConvI);
  }
  void loadNewObject(Stub& stub) override { stub.allocateObject(managedType()); }
  void fillBlock(Stub& stub, const Place& object, const Place& block) override {
    structure_.toNative(stub, fieldsOf(stub, object, managedType()), block);
  }
  void fillObject(Stub& stub, const Place& block, const Place& object) override {
    structure_.toManaged(stub, block, fieldsOf(stub, object, managedType()));
  }
  void releaseContents(Stub& stub, const Place& block) override { structure_.release(stub, block); }

  const Structure& structure_;
};

}  // namespace

MarshallerPtr structMarshaller(const Site& site) {
  site.allow({NativeType::Struct});
  const Structure& structure = Structure::of(site.thread, site.type, site.depth);
  if (site.position != Position::Field && !structure.isBlittable() && !site.type.typeArguments().empty()) {
    site.refuse("a generic struct must be blittable");
  }
  const bool isResult = site.position == Position::Result;
  if ((isResult || site.position == Position::Value) && structure.layout().alignment > kWordSize) {
    site.refuse("128-bit integers and vectors cannot be passed by value");
  }
  return std::make_unique<StructMarshaller>(site.type, structure, isResult);
}

MarshallerPtr layoutClassMarshaller(const Site& site) {
  if (!site.type.typeArguments().empty()) site.refuse("a generic class cannot be marshalled");
  const Structure& structure = Structure::of(site.thread, site.type, site.depth);
  if (site.position == Position::Field) {
    site.allow({NativeType::Struct});
    return std::make_unique<EmbeddedClassMarshaller>(site.type, structure);
  }
  site.allow({NativeType::LPStruct});
  return std::make_unique<LayoutClassMarshaller>(site.type, structure);
}

}  // namespace cilbridge::ffi
