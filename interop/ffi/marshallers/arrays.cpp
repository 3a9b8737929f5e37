// Arrays behind a pointer, ByValArray fields and [InlineArray] structs.
#include <algorithm>

#include "interop/ffi/marshallers/site.h"
#include "metadata/error.h"
#include "metadata/text.h"

namespace cilbridge::ffi {
namespace {

constexpr int32_t kMaxUtf8BytesPerUnit = 3;

// Cut at the last whole character that fits, and padded with zeros.
void encodeCharacters(vm::Thread& /*thread*/, const char16_t* characters, int32_t count, char* bytes, int32_t room) {
  constexpr uint8_t kLeadBits = 0xC0;
  constexpr uint8_t kContinuation = 0x80;
  const std::string text = toUtf8({characters, static_cast<size_t>(count)});
  size_t length = std::min<size_t>(text.size(), room);
  while ((static_cast<uint8_t>(text[length]) & kLeadBits) == kContinuation) --length;
  std::fill(std::copy_n(text.data(), length, bytes), bytes + room, '\0');
}

// No byte gives more than one character.
void decodeCharacters(vm::Thread& /*thread*/, const char* bytes, int32_t count, char16_t* characters) {
  const std::u16string text = toUtf16({bytes, static_cast<size_t>(count)});
  std::fill(std::copy(text.begin(), text.end(), characters), characters + count, u'\0');
}

// Converts a run of elements, given the places of the first and an int32 count.
class Elements {
 public:
  explicit Elements(MarshallerPtr element) : element_(std::move(element)), nativeSize_(element_->layout().size) {}

  [[nodiscard]] const Marshaller& element() const { return *element_; }

  // Narrow characters are one piece of UTF-8 text, which may have more bytes than they are many.
  [[nodiscard]] bool isText() const {
    return !element_->isBlittable() && element_->managedType().elementType() == metadata::ElementType::Char;
  }

  void loadNativeSize(Stub& stub, Local count) const { loadProduct(stub, count, nativeSize_); }

  // `room` is the number of native elements, which exceeds the count only for text.
  void toNative(Stub& stub, const Place& managed, const Place& native, Local count, Local room) const {
    if (element_->isBlittable()) return copy(stub, managed, native, count);
    if (isText()) {
      stub.loadAddress(managed).pin().loadLocal(count);
      stub.loadAddress(native).emit(Opcode::ConvU).loadLocal(room).callRuntime<&encodeCharacters>();
      return;
    }
    stub.repeat(count, [&](Local index) {
      const Place from = managedAt(stub, managed, index);
      element_->toNative(stub, from, nativeAt(stub, native, index));
    });
  }

  void toManaged(Stub& stub, const Place& native, const Place& managed, Local count) const {
    if (element_->isBlittable()) return copy(stub, native, managed, count);
    if (isText()) {
      stub.loadAddress(native).emit(Opcode::ConvU).loadLocal(count);
      stub.loadAddress(managed).pin().callRuntime<&decodeCharacters>();
      return;
    }
    stub.repeat(count, [&](Local index) {
      const Place from = nativeAt(stub, native, index);
      element_->toManaged(stub, from, managedAt(stub, managed, index));
    });
  }

  void release(Stub& stub, const Place& native, Local count) const {
    if (!element_->holdsResources()) return;
    stub.repeat(count, [&](Local index) { element_->release(stub, nativeAt(stub, native, index)); });
  }

 private:
  static void loadProduct(Stub& stub, Local count, uint32_t size) {
    stub.loadLocal(count)
        .emit(Opcode::ConvI)
        .loadInt32(static_cast<int32_t>(size))
        .emit(Opcode::ConvI)
        .emit(Opcode::Mul);
  }

  Place managedAt(Stub& stub, const Place& first, Local index) const {
    loadProduct(stub.loadAddress(first), index, element_->managedType().size());
    stub.emit(Opcode::Add);
    return stub.keepReference();
  }

  Place nativeAt(Stub& stub, const Place& first, Local index) const {
    loadProduct(stub.loadAddress(first), index, nativeSize_);
    stub.emit(Opcode::Add);
    return stub.keepPointer();
  }

  void copy(Stub& stub, const Place& from, const Place& to, Local count) const {
    loadNativeSize(stub.loadAddress(to).loadAddress(from), count);
    stub.call({"System", "SpanHelpers"}, "Memmove", 3);
  }

  MarshallerPtr element_;
  uint32_t nativeSize_;
};

Local constantCount(Stub& stub, uint32_t value) {
  const Local count = stub.addLocal(stub.core(CoreType::Int32));
  stub.loadInt32(static_cast<int32_t>(value)).storeLocal(count);
  return count;
}

// array -> byref, also for an empty one
void loadArrayData(Stub& stub, Type& arrayType) {
  stub.accessField(Opcode::Ldflda, {kCompilerServices, "RawData"}, "Data");
  const uint32_t bounds = arrayType.kind() == types::TypeKind::Vector ? 0 : arrayType.rank() * 2 * sizeof(int32_t);
  const int32_t offset = types::object_layout::kVectorData - types::object_layout::kData + static_cast<int32_t>(bounds);
  stub.loadInt32(offset).emit(Opcode::ConvI).emit(Opcode::Add);
}

Place firstElementOf(Stub& stub, const Place& array, Type& arrayType) {
  loadArrayData(stub.load(array, arrayType), arrayType);
  return stub.keepReference();
}

class ArrayMarshaller final : public ContentMarshaller {
 public:
  ArrayMarshaller(const Site& site, MarshallerPtr element)
      : ContentMarshaller(site.type), elements_(std::move(element)), sizeConst_(site.descriptor.sizeConst) {}

  [[nodiscard]] const Marshaller* element() const override { return &elements_.element(); }

  void beforeCall(Stub& stub, const Slot& slot) override {
    begin(stub, slot);
    ContentMarshaller::beforeCall(stub, slot);
  }
  void beforeCallback(Stub& stub, const Slot& slot) override {
    begin(stub, slot);
    ContentMarshaller::beforeCallback(stub, slot);
  }

 private:
  void begin(Stub& stub, const Slot& slot) {
    count_ = stub.addLocal(stub.core(CoreType::Int32));
    room_ = stub.addLocal(stub.core(CoreType::Int32));
    length_ = slot.length;
  }

  [[nodiscard]] bool hasBlittableContents() const override { return elements_.element().isBlittable(); }

  void loadContentsAddress(Stub& stub, const Place& object) override {
    loadArrayData(stub.load(object, managedType()), managedType());
  }

  void loadBlockSize(Stub& stub, const Place& object) override {
    stub.load(object, managedType()).call({"System", "Array"}, "get_Length", 0).storeLocal(count_);
    stub.loadLocal(count_);
    if (elements_.isText()) stub.loadInt32(kMaxUtf8BytesPerUnit).emit(Opcode::MulOvf);
    stub.storeLocal(room_);
    elements_.loadNativeSize(stub, room_);
  }

  // The length is SizeConst plus the SizeParamIndex parameter, or 1 if neither is given.
  void loadNewObject(Stub& stub) override {
    if (managedType().kind() != types::TypeKind::Vector) {
      fail(ErrorKind::MarshalDirective, "native code cannot give the bounds of a {}", managedType().displayName());
    }
    stub.loadInt32(static_cast<int32_t>(sizeConst_.value_or(length_ ? 0 : 1)));
    if (length_) stub.load(length_->place, *length_->type).emit(Opcode::ConvOvfI4).emit(Opcode::AddOvf);
    stub.storeLocal(count_).loadLocal(count_).storeLocal(room_);
    stub.loadLocal(count_).emit(Opcode::Newarr, *managedType().element());
  }

  void fillBlock(Stub& stub, const Place& object, const Place& block) override {
    elements_.toNative(stub, firstElementOf(stub, object, managedType()), block, count_, room_);
  }
  void fillObject(Stub& stub, const Place& block, const Place& object) override {
    elements_.toManaged(stub, block, firstElementOf(stub, object, managedType()), count_);
  }
  void releaseContents(Stub& stub, const Place& block) override { elements_.release(stub, block, count_); }

  Elements elements_;
  std::optional<uint32_t> sizeConst_;
  std::optional<LengthSource> length_;
  Local count_{};  // of the elements in the native block
  Local room_{};
};

// A fixed number of elements, which on the managed side start at the place given.
class InlineArrayMarshaller : public Marshaller {
 public:
  InlineArrayMarshaller(Type& type, MarshallerPtr element, uint32_t count)
      : Marshaller(type), elements_(std::move(element)), count_(count) {}

  [[nodiscard]] uint32_t count() const { return count_; }
  [[nodiscard]] NativeLayout layout() const override { return elements_.element().layout().repeated(count_); }
  [[nodiscard]] bool isBlittable() const override { return elements_.element().isBlittable(); }
  [[nodiscard]] bool holdsResources() const override { return elements_.element().holdsResources(); }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    const Local count = constantCount(stub, count_);
    elements_.toNative(stub, managed, native, count, count);
  }
  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    elements_.toManaged(stub, native, managed, constantCount(stub, count_));
  }
  void release(Stub& stub, const Place& native) override {
    elements_.release(stub, native, constantCount(stub, count_));
  }

 private:
  Elements elements_;
  uint32_t count_;
};

class ByValArrayMarshaller final : public InlineArrayMarshaller {
 public:
  using InlineArrayMarshaller::InlineArrayMarshaller;

  [[nodiscard]] bool isBlittable() const override { return false; }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    const Place array = stub.addVariable(managedType());
    stub.load(managed, managedType()).store(array, managedType()).load(array, managedType());
    stub.ifElse(
        [&] {
          checkLength(stub, array);
          InlineArrayMarshaller::toNative(stub, firstElementOf(stub, array, managedType()), native);
        },
        [&] { stub.zero(native, layout().size); });
  }

  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    const Place array = stub.addVariable(managedType());
    stub.loadInt32(static_cast<int32_t>(count())).emit(Opcode::Newarr, *managedType().element());
    stub.store(array, managedType());
    InlineArrayMarshaller::toManaged(stub, native, firstElementOf(stub, array, managedType()));
    stub.load(array, managedType()).store(managed, managedType());
  }

 private:
  void checkLength(Stub& stub, const Place& array) const {
    stub.load(array, managedType()).emit(Opcode::Ldlen).emit(Opcode::ConvI4);
    stub.loadInt32(static_cast<int32_t>(count())).emit(Opcode::Clt);
    stub.ifTrue([&] {
      stub.throwNew({"System", "ArgumentException"},
                    fmt::format("A {} in a ByValArray field is shorter than its SizeConst of {}.",
                                managedType().displayName(), count()));
    });
  }
};

// As under dotnet, an ArraySubType only chooses among the forms that the element has. Any other is ignored, except
// for a string or a decimal, where there would be no telling what was meant.
NativeType subTypeOf(const Site& site) {
  using metadata::ElementType;
  Type& element = *site.type.element();
  const NativeType declared = site.descriptor.elementType;
  const bool isByte = declared == NativeType::I1 || declared == NativeType::U1;
  const bool isShort = declared == NativeType::I2 || declared == NativeType::U2;
  const ElementType kind = element.underlyingType().elementType();
  const bool isHeeded = element.isReferenceType() || (kind == ElementType::Boolean && isByte) ||
                        (kind == ElementType::Char && (isByte || isShort)) ||
                        CoreName{"System", "Decimal"}.names(element);
  return isHeeded ? declared : NativeType::Unspecified;
}

MarshallerPtr elementMarshallerOf(const Site& site) {
  return chooseMarshaller({site.thread,
                           *site.type.element(),
                           site.module,
                           Position::Element,
                           {.type = subTypeOf(site)},
                           site.isUnicode,
                           site.depth});
}

}  // namespace

MarshallerPtr arrayMarshaller(const Site& site) {
  if (site.isParameter()) {
    site.allow({NativeType::LPArray});
    return std::make_unique<ArrayMarshaller>(site, elementMarshallerOf(site));
  }
  if (site.position == Position::Result) site.refuse("an array cannot be a result; use an out parameter");
  if (site.position == Position::Element) site.refuse("arrays cannot be nested");
  const uint32_t count = site.descriptor.sizeConst.value_or(0);
  if (site.descriptor.type != NativeType::ByValArray || count == 0 || site.type.kind() != types::TypeKind::Vector) {
    site.refuse("an array field needs one dimension and [MarshalAs(UnmanagedType.ByValArray)] with a SizeConst");
  }
  return std::make_unique<ByValArrayMarshaller>(site.type, elementMarshallerOf(site), count);
}

MarshallerPtr inlineArrayMarshaller(MarshallerPtr element, uint32_t count) {
  Type& type = element->managedType();
  return std::make_unique<InlineArrayMarshaller>(type, std::move(element), count);
}

}  // namespace cilbridge::ffi
