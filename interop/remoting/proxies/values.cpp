#include "interop/remoting/proxies/values.h"

#include <climits>
#include <cstring>

#include "interop/remoting/proxies/wtf8.h"
#include "interop/remoting/rpc/failure.h"
#include "interop/remoting/rpc/limits.h"
#include "metadata/error.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

using Builder = capnp::AnyPointer::Builder;
using Reader = capnp::AnyPointer::Reader;
using PointerList = capnp::List<capnp::AnyPointer>;

size_t bytesOf(Width width) { return (size_t{1} << static_cast<unsigned>(width)) / CHAR_BIT; }

[[noreturn]] void failMalformed(const std::string& cause) {
  throw rpc::Failure(rpc::FailureKind::Failed, "malformed message: " + cause);
}

template <class T>
void writeScalars(const vm::ArrayView& array, Builder out) {
  auto list = out.initAs<capnp::List<T>>(array.length());
  unsigned index = 0;
  for (const T element : array.elements<T>()) list.set(index++, element);
}

class ReferenceWriter {
 public:
  void write(types::Type& type, gc::Object* value, Builder out) {
    if (value == nullptr) return;
    if (type.isArray()) return writeArray(*type.element(), vm::ArrayView(value), out);
    const std::u16string_view text = vm::StringView(value).text();
    const size_t length = wtf8Length(text);
    spend(length);
    encodeWtf8(text, out.initAs<capnp::Text>(length).begin());
  }

 private:
  void writeArray(types::Type& element, const vm::ArrayView& array, Builder out) {
    const Width width = widthOf(element);
    spend(size_t{array.length()} * array.elementSize() / (width == Width::Bit ? CHAR_BIT : 1));
    switch (width) {
      case Width::Bit: return writeBooleans(array, out);
      case Width::Byte: return out.setAs<capnp::Data>({array.elements<kj::byte>().data(), array.length()});
      case Width::TwoBytes: return writeScalars<uint16_t>(array, out);
      case Width::FourBytes: return writeScalars<uint32_t>(array, out);
      case Width::EightBytes: return writeScalars<uint64_t>(array, out);
      case Width::Pointer: break;
    }
    auto list = out.initAsAnyList(capnp::ElementSize::POINTER, array.length()).as<PointerList>();
    for (uint32_t i = 0; i < array.length(); ++i) write(element, array.at(i), list[i]);
  }

  static void writeBooleans(const vm::ArrayView& array, Builder out) {
    auto list = out.initAs<capnp::List<bool>>(array.length());
    unsigned index = 0;
    for (const uint8_t element : array.elements<uint8_t>()) list.set(index++, element != 0);
  }

  // An array may hold the same large element many times, so the copy is stopped before it is made.
  void spend(size_t bytes) {
    const size_t limit = rpc::Limits().messageBytes;
    spent_ += bytes;
    if (spent_ > limit) {
      throw rpc::Failure(rpc::FailureKind::Failed, fmt::format("the values are over the limit of {} bytes", limit));
    }
  }

  size_t spent_ = 0;
};

gc::Object* readReference(vm::Thread& thread, types::Type& type, Reader in);

gc::Object* readString(vm::Thread& thread, Reader in) {
  const auto text = in.getAs<capnp::Text>();
  const std::string_view bytes(text.begin(), text.size());
  const std::optional<size_t> length = utf16Length(bytes);
  if (!length) failMalformed("a text is not UTF-8");
  gc::Object* string = vm::allocateString(thread, static_cast<int64_t>(*length));
  decodeWtf8(bytes, vm::StringView(string).data());
  return string;
}

gc::Object* readBytes(vm::Thread& thread, types::Type& type, Reader in) {
  const auto data = in.getAs<capnp::Data>();
  gc::Object* array = vm::allocateVector(thread, type, static_cast<int64_t>(data.size()));
  std::memcpy(vm::ArrayView(array).data(), data.begin(), data.size());
  return array;
}

template <class T>
gc::Object* readScalars(vm::Thread& thread, types::Type& type, Reader in) {
  const auto list = in.getAs<capnp::List<T>>();
  gc::Object* array = vm::allocateVector(thread, type, list.size());
  unsigned index = 0;
  for (T& element : vm::ArrayView(array).elements<T>()) element = list[index++];
  return array;
}

gc::Object* readReferences(vm::Thread& thread, types::Type& type, Reader in) {
  auto any = in.getAs<capnp::AnyList>();
  if (any.getElementSize() != capnp::ElementSize::POINTER) failMalformed("expected a list of pointers");
  const auto list = any.as<PointerList>();
  const vm::Root array(thread, vm::allocateVector(thread, type, list.size()));
  for (unsigned i = 0; i < list.size(); ++i) {
    gc::Object* element = readReference(thread, *type.element(), list[i]);
    vm::ArrayView(array).set(thread, i, element);
  }
  return array;
}

gc::Object* readReference(vm::Thread& thread, types::Type& type, Reader in) {
  if (in.isNull()) return nullptr;
  if (!type.isArray()) return readString(thread, in);
  switch (widthOf(*type.element())) {
    case Width::Bit: return readScalars<bool>(thread, type, in);
    case Width::Byte: return readBytes(thread, type, in);
    case Width::TwoBytes: return readScalars<uint16_t>(thread, type, in);
    case Width::FourBytes: return readScalars<uint32_t>(thread, type, in);
    case Width::EightBytes: return readScalars<uint64_t>(thread, type, in);
    case Width::Pointer: break;
  }
  return readReferences(thread, type, in);
}

void writeScalar(StructLayout::Slot slot, const void* value, capnp::Data::Builder data) {
  kj::byte& first = data[slot.offset / CHAR_BIT];
  if (slot.width != Width::Bit) {
    std::memcpy(&first, value, bytesOf(slot.width));
  } else if (*static_cast<const uint8_t*>(value) != 0) {
    first |= 1U << slot.offset % CHAR_BIT;
  }
}

// A data section is whole words, so a field lies either inside it or past it.
void readScalar(StructLayout::Slot slot, capnp::Data::Reader data, void* value) {
  const size_t start = slot.offset / CHAR_BIT;
  const bool isPresent = start < data.size();
  if (slot.width == Width::Bit) {
    *static_cast<bool*>(value) = isPresent && (data[start] >> slot.offset % CHAR_BIT & 1) != 0;
  } else if (isPresent) {
    std::memcpy(value, &data[start], bytesOf(slot.width));
  } else {
    std::memset(value, 0, bytesOf(slot.width));
  }
}

}  // namespace

void writeStruct(const StructPlan& plan, void* const* values, Builder out) {
  auto fields = out.initAsAnyStruct(plan.layout.dataWords, plan.layout.pointers);
  ReferenceWriter references;
  for (size_t i = 0; i < plan.types.size(); ++i) {
    const StructLayout::Slot slot = plan.layout.slots[i];
    if (slot.width == Width::Pointer) {
      references.write(*plan.types[i], *static_cast<gc::Object**>(values[i]), fields.getPointerSection()[slot.offset]);
    } else {
      writeScalar(slot, values[i], fields.getDataSection());
    }
  }
}

void readStruct(vm::Thread& thread, const StructPlan& plan, Reader in, void* const* values) {
  const auto fields = in.getAs<capnp::AnyStruct>();
  const auto pointers = fields.getPointerSection();
  for (size_t i = 0; i < plan.types.size(); ++i) {
    const StructLayout::Slot slot = plan.layout.slots[i];
    if (slot.width == Width::Pointer) {
      *static_cast<gc::Object**>(values[i]) =
          slot.offset < pointers.size() ? readReference(thread, *plan.types[i], pointers[slot.offset]) : nullptr;
    } else {
      readScalar(slot, fields.getDataSection(), values[i]);
    }
  }
}

ValueSlots::ValueSlots(vm::Thread& thread, const StructPlan& plan)
    : words_(plan.types.size()), roots_(thread, words_.data(), plan.layout.pointers, vm::RootKind::Reference) {
  size_t nextScalar = plan.layout.pointers;
  addresses_.reserve(words_.size());
  for (const StructLayout::Slot slot : plan.layout.slots) {
    addresses_.push_back(&words_[slot.width == Width::Pointer ? slot.offset : nextScalar++]);
  }
}

}  // namespace cilbridge::remoting
