// Strings behind a pointer or inside a struct, and StringBuilder. "ANSI" is UTF-8.
#include "interop/ffi/marshallers/site.h"
#include "interop/ffi/string_memory.h"

namespace cilbridge::ffi {
namespace {

constexpr std::string_view kMarshalling = "System.Runtime.InteropServices.Marshalling";
constexpr CoreName kUtf8Strings{kMarshalling, "Utf8StringMarshaller"};
constexpr CoreName kUtf16Strings{kMarshalling, "Utf16StringMarshaller"};
constexpr CoreName kBStrStrings{kMarshalling, "BStrStringMarshaller"};
constexpr CoreName kString{"System", "String"};
constexpr CoreName kStringBuilder{"System.Text", "StringBuilder"};

constexpr int32_t kMaxUtf8BytesPerChar = 3;

// `helper` is one of CoreLib's three classes, whose methods have the same names.
class StringMarshaller : public Marshaller {
 public:
  StringMarshaller(Type& type, const CoreName& helper) : Marshaller(type), helper_(helper) {}

  [[nodiscard]] bool holdsResources() const override { return true; }
  [[nodiscard]] uint32_t characterSize() const override { return helper_.name == kUtf8Strings.name ? 1 : 2; }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    stub.load(managed, managedType()).call(helper_, "ConvertToUnmanaged", 1).storePointerAt(native);
  }
  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    stub.loadPointerAt(native).call(helper_, "ConvertToManaged", 1).store(managed, managedType());
  }
  void release(Stub& stub, const Place& native) override {
    stub.loadPointerAt(native).call(helper_, "Free", 1).clearPointerAt(native);
  }

 private:
  CoreName helper_;
};

// A UTF-16 argument is the string's own memory.
class Utf16ArgumentMarshaller final : public StringMarshaller {
 public:
  explicit Utf16ArgumentMarshaller(Type& type) : StringMarshaller(type, kUtf16Strings) {}

  [[nodiscard]] bool needsCleanUp(const Slot& /*slot*/) const override { return false; }

  void beforeCall(Stub& stub, const Slot& slot) override {
    stub.clearPointerAt(slot.native).load(slot.managed, managedType()).ifTrue([&] {
      stub.load(slot.managed, managedType()).accessField(Opcode::Ldflda, kString, "_firstChar");
      stub.pin().storePointerAt(slot.native);
    });
  }
};

// A short UTF-8 argument is built on the stack.
class Utf8ArgumentMarshaller final : public StringMarshaller {
 public:
  explicit Utf8ArgumentMarshaller(Type& type) : StringMarshaller(type, kUtf8Strings) {}

  void beforeCall(Stub& stub, const Slot& slot) override {
    buffer_ = stub.addLocal(blockType(stub.system(), kStringBufferSize / sizeof(uint64_t)));
    stub.load(slot.managed, managedType()).loadLocalAddress(buffer_).emit(Opcode::ConvU);
    stub.callRuntime<&encodeUtf8Argument>();
    stub.storePointerAt(slot.native);
  }

  void cleanUp(Stub& stub, const Slot& slot) override {
    stub.loadPointerAt(slot.native).loadLocalAddress(buffer_).emit(Opcode::ConvU).emit(Opcode::Sub);
    stub.ifTrue([&] { stub.loadPointerAt(slot.native).call(kMarshal, "FreeCoTaskMem", 1); });
  }

 private:
  Local buffer_{};
};

// Length-prefixed UTF-8.
class AnsiBStrMarshaller final : public StringMarshaller {
 public:
  explicit AnsiBStrMarshaller(Type& type) : StringMarshaller(type, kBStrStrings) {}

  [[nodiscard]] uint32_t characterSize() const override { return 1; }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    stub.loadInt32(0);
    stub.load(managed, managedType()).call(kHelper, "ConvertToNative", 2).storePointerAt(native);
  }
  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    stub.loadPointerAt(native).call(kHelper, "ConvertToManaged", 1).store(managed, managedType());
  }

 private:
  static constexpr CoreName kHelper{"System.StubHelpers", "AnsiBSTRMarshaler"};
};

// ByValTStr: cut to fit, with its terminator.
class FixedStringMarshaller final : public Marshaller {
 public:
  FixedStringMarshaller(Type& type, uint32_t length, bool isWide)
      : Marshaller(type), length_(length), isWide_(isWide) {}

  [[nodiscard]] NativeLayout layout() const override { return NativeLayout::scalar(isWide_ ? 2 : 1).repeated(length_); }

  void toNative(Stub& stub, const Place& managed, const Place& native) override {
    if (!isWide_) stub.loadInt32(0);
    loadBuffer(stub.load(managed, managedType()), native);
    isWide_ ? stub.call(kWide, "ConvertToNative", 3) : stub.call(kNarrow, "ConvertFixedToNative", 4);
  }
  void toManaged(Stub& stub, const Place& native, const Place& managed) override {
    loadBuffer(stub, native);
    isWide_ ? stub.call(kWide, "ConvertToManaged", 2) : stub.call(kNarrow, "ConvertFixedToManaged", 2);
    stub.store(managed, managedType());
  }

 private:
  static constexpr CoreName kWide{"System.StubHelpers", "FixedWSTRMarshaler"};
  static constexpr CoreName kNarrow{"System.StubHelpers", "CSTRMarshaler"};

  void loadBuffer(Stub& stub, const Place& native) const {
    stub.loadAddress(native).emit(Opcode::ConvU).loadInt32(static_cast<int32_t>(length_));
  }

  uint32_t length_;
  bool isWide_;
};

class StringBuilderMarshaller final : public ContentMarshaller {
 public:
  StringBuilderMarshaller(Type& type, bool isWide) : ContentMarshaller(type), isWide_(isWide) {}

  [[nodiscard]] uint32_t characterSize() const override { return isWide_ ? 2 : 1; }

 private:
  // The callee may fill the capacity and its terminator; one more keeps the text terminated even then.
  void loadBlockSize(Stub& stub, const Place& object) override {
    stub.load(object, managedType()).call(kStringBuilder, "get_Capacity", 0).emit(Opcode::ConvI);
    stub.loadInt32(2).emit(Opcode::ConvI).emit(Opcode::Add);
    stub.loadInt32(isWide_ ? 2 : kMaxUtf8BytesPerChar).emit(Opcode::ConvI).emit(Opcode::Mul);
  }

  void loadNewObject(Stub& stub) override { stub.emit(Opcode::Newobj, *managedType().defaultConstructor()); }

  void fillBlock(Stub& stub, const Place& object, const Place& block) override {
    if (!isWide_) {
      stub.load(object, managedType()).loadAddress(block).loadInt32(0);
      stub.call({"System.StubHelpers", "UTF8BufferMarshaler"}, "ConvertToNative", 3).emit(Opcode::Pop);
      return;
    }
    const Local length = stub.addLocal(stub.core(CoreType::Int32));
    stub.load(object, managedType()).call(kStringBuilder, "get_Length", 0).storeLocal(length);
    stub.load(object, managedType()).loadAddress(block).loadLocal(length);
    stub.call(kStringBuilder, "InternalCopy", 2);
    stub.loadAddress(block).loadLocal(length).emit(Opcode::ConvI).emit(Opcode::Dup).emit(Opcode::Add).emit(Opcode::Add);
    stub.loadInt32(0).emit(Opcode::StindI2);
  }

  void fillObject(Stub& stub, const Place& block, const Place& object) override {
    stub.load(object, managedType()).loadAddress(block).loadAddress(block);
    stub.call(kString, isWide_ ? "wcslen" : "strlen", 1);
    stub.call(kStringBuilder, isWide_ ? "ReplaceBufferInternal" : "ReplaceBufferAnsiInternal", 2);
  }

  bool isWide_;
};

bool isWideText(const Site& site) {
  site.allow({NativeType::LPStr, NativeType::LPUtf8Str, NativeType::LPWStr, NativeType::LPTStr});
  const NativeType native = site.descriptor.type;
  if (native == NativeType::Unspecified) return site.isUnicode;
  return native == NativeType::LPWStr || native == NativeType::LPTStr;
}

}  // namespace

MarshallerPtr stringMarshaller(const Site& site) {
  const NativeType native = site.descriptor.type;
  if (native == NativeType::ByValTStr && site.position == Position::Field) {
    const uint32_t length = site.descriptor.sizeConst.value_or(0);
    if (length == 0) site.refuse("ByValTStr needs a SizeConst of at least 1");
    return std::make_unique<FixedStringMarshaller>(site.type, length, site.isUnicode);
  }
  if (native == NativeType::AnsiBStr) return std::make_unique<AnsiBStrMarshaller>(site.type);
  if (native == NativeType::BStr || native == NativeType::TBStr) {
    return std::make_unique<StringMarshaller>(site.type, kBStrStrings);
  }
  const bool isWide = isWideText(site);
  if (site.position != Position::Value) {
    return std::make_unique<StringMarshaller>(site.type, isWide ? kUtf16Strings : kUtf8Strings);
  }
  if (isWide) return std::make_unique<Utf16ArgumentMarshaller>(site.type);
  return std::make_unique<Utf8ArgumentMarshaller>(site.type);
}

MarshallerPtr stringBuilderMarshaller(const Site& site) {
  if (site.isEmbedded()) site.refuse("that cannot be a field or an element; use a string");
  return std::make_unique<StringBuilderMarshaller>(site.type, isWideText(site));
}

}  // namespace cilbridge::ffi
