// Turns an attribute's blob (ECMA-335 II.23.3) into objects.

#include <cstring>
#include <vector>

#include "corelib/reflection/invocation.h"
#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "corelib/reflection/type_name_parser.h"
#include "metadata/image.h"
#include "runtime/types/accessibility.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using metadata::ElementType;
using types::CoreType;
using types::Method;
using types::Type;

constexpr uint16_t kAttributeProlog = 0x0001;
constexpr uint32_t kNullArrayLength = UINT32_MAX;

// The tags that II.23.3 adds to the element types.
constexpr auto kSystemTypeTag = static_cast<ElementType>(0x50);
constexpr auto kBoxedTag = static_cast<ElementType>(0x51);
constexpr auto kEnumTag = static_cast<ElementType>(0x55);
constexpr uint8_t kFieldTag = 0x53;
constexpr uint8_t kPropertyTag = 0x54;

class AttributeBlobReader : public metadata::SignatureReader {
 public:
  AttributeBlobReader(Thread& thread, types::Module& module, const uint8_t* start, const uint8_t* end)
      : SignatureReader({start, end}, module.image().path()), thread_(thread), scope_(module.assembly()) {}

  Type& readTaggedType(uint32_t depth = 0) {
    checkDepth(depth);
    const auto tag = static_cast<ElementType>(readByte());
    if (tag >= ElementType::Boolean && tag <= ElementType::R8) return thread_.types().primitive(tag);
    if (tag == ElementType::String) return core(CoreType::String);
    if (tag == ElementType::SzArray) return readTaggedType(depth + 1).vectorType();
    if (tag == kSystemTypeTag) return systemType();
    if (tag == kBoxedTag) return core(CoreType::Object);
    if (tag != kEnumTag) reject("an attribute's argument has an unknown type");
    Type& type = resolveTypeName(scope_, readSerString().value_or(""));
    if (!type.isEnum()) reject("an attribute's argument is tagged as an enum but is not one");
    return type;
  }

  // Boxed, if it is a value.
  Object* readValue(Type& type, uint32_t depth = 0) {
    checkDepth(depth);
    if (isScalar(type)) {
      uint64_t value = 0;
      std::memcpy(&value, readBytes(type.size()).data(), type.size());
      return vm::box(thread_, type, &value);
    }
    if (type.kind() == types::TypeKind::Vector) return readVector(type, depth + 1);
    if (&type == &core(CoreType::Object)) return readValue(readTaggedType(), depth + 1);
    const bool isString = &type == &core(CoreType::String);
    if (!isString && &type != &systemType()) reject("an attribute has a parameter of a type that it may not have");
    const std::optional<std::string_view> text = readSerString();
    if (!text) return nullptr;
    return isString ? vm::makeString(thread_, *text) : vm::runtimeTypeOf(thread_, resolveTypeName(scope_, *text));
  }

 private:
  static bool isScalar(const Type& type) { return type.isPrimitive() || type.isEnum(); }
  Type& core(CoreType type) { return thread_.types().core(type); }
  Type& systemType() { return thread_.types().coreType("System", "Type"); }

  Object* readVector(Type& type, uint32_t depth) {
    const auto length = read<uint32_t>();
    if (length == kNullArrayLength) return nullptr;
    if (length > rest().size()) reject("an attribute's array is longer than its blob");
    Type& element = *type.element();
    if (!isScalar(element)) {
      return makeReferenceArray(thread_, element, length, [&](size_t /*index*/) { return readValue(element, depth); });
    }
    const metadata::Blob bytes = readBytes(size_t{length} * element.size());
    Object* array = vm::allocateVector(thread_, type, length);
    std::memcpy(vm::ArrayView(array).data(), bytes.data(), bytes.size());
    return array;
  }

  Thread& thread_;
  types::Assembly& scope_;
};

template <class Read>
void translatingFormatErrors(Thread& thread, Read read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::BadImage) throw;
    vm::throwManaged(thread, "System.Reflection", "CustomAttributeFormatException", error.what());
  }
}

// Leaves the cursor at the first named argument.
void createAttribute(Thread& thread, QCallModule module, ObjectHandleOnStack /*type*/, ObjectHandleOnStack mirror,
                     const uint8_t** cursor, const uint8_t* end, int32_t* namedCount, ObjectHandleOnStack result) {
  Method& constructor = vm::methodOfMirror(mirror.get());
  Method& invoker = invokerOf(thread, constructor, Invocation::Construct);
  const types::TypeList parameters = constructor.signature().parameters;
  std::vector<Object*> values(parameters.size());
  std::vector<void*> arguments(parameters.size());
  const vm::RootRange valueRoots(thread, values.data(), values.size(), vm::RootKind::Reference);
  const vm::RootRange argumentRoots(thread, arguments.data(), arguments.size(), vm::RootKind::Interior);

  translatingFormatErrors(thread, [&] {
    AttributeBlobReader reader(thread, *module.module, *cursor, end);
    if (reader.read<uint16_t>() != kAttributeProlog) reader.reject("an attribute's blob lacks its prolog");
    for (size_t i = 0; i < parameters.size(); ++i) {
      values[i] = reader.readValue(*parameters[i]);
      arguments[i] = parameters[i]->isValueType() ? static_cast<void*>(vm::dataOf(values[i])) : &values[i];
    }
    *namedCount = reader.atEnd() ? 0 : reader.read<uint16_t>();
    *cursor = end - reader.rest().size();
  });
  result.set(vm::call<Object*>(thread, invoker, nullptr, arguments.data()));
}

void readNamedArgument(Thread& thread, QCallModule module, const uint8_t** cursor, const uint8_t* end,
                       StringHandleOnStack name, Bool* isProperty, ObjectHandleOnStack type,
                       ObjectHandleOnStack value) {
  translatingFormatErrors(thread, [&] {
    AttributeBlobReader reader(thread, *module.module, *cursor, end);
    const uint8_t tag = reader.readByte();
    if (tag != kFieldTag && tag != kPropertyTag) reader.reject("a named argument is neither a field nor a property");
    Type& declared = reader.readTaggedType();
    *isProperty = toBool(tag == kPropertyTag);
    name.set(vm::makeString(thread, reader.readSerString().value_or("")));
    type.set(vm::runtimeTypeOf(thread, declared));
    value.set(reader.readValue(declared));
    *cursor = end - reader.rest().size();
  });
}

// CoreLib needs an attribute's usage before it makes one, so it cannot make this one in the ordinary way.
Bool parseAttributeUsage(Thread& /*thread*/, const uint8_t* blob, int32_t length, int32_t* targets, Bool* allowMultiple,
                         Bool* inherited) {
  metadata::BlobReader reader({blob, static_cast<size_t>(length)});
  *allowMultiple = Bool::False;
  *inherited = Bool::True;
  try {
    if (reader.read<uint16_t>() != kAttributeProlog) return Bool::False;
    *targets = reader.read<int32_t>();
    for (auto count = reader.read<uint16_t>(); count > 0; --count) {
      if (reader.readByte() != kPropertyTag || reader.read<ElementType>() != ElementType::Boolean) return Bool::False;
      const std::optional<std::string_view> name = reader.readSerString();
      if (name != "AllowMultiple" && name != "Inherited") return Bool::False;
      *(name == "Inherited" ? inherited : allowMultiple) = toBool(reader.readByte() != 0);
    }
    return Bool::True;
  } catch (const Error&) {
    return Bool::False;
  }
}

// No constructor means the default one; no decorated type, something outside any type.
Bool isAttributeVisible(Thread& /*thread*/, QCallTypeHandle attribute, Method* constructor, QCallTypeHandle decorated,
                        QCallModule module) {
  if (module.module->assembly().isFramework()) return Bool::True;
  Type& from = decorated.isNull() ? module.module->globalType() : decorated.type();
  if (constructor == nullptr) constructor = attribute.type().defaultConstructor();
  return toBool(constructor != nullptr ? types::canAccess(from, *constructor)
                                       : types::canAccess(from, attribute.type()));
}

}  // namespace

void addCustomAttributes(EntryPoints& table) {
  table.qcall("CustomAttribute_CreateCustomAttributeInstance", vm::guarded<&createAttribute>);
  table.qcall("CustomAttribute_CreatePropertyOrFieldData", vm::guarded<&readNamedArgument>);
  table.qcall("CustomAttribute_ParseAttributeUsageAttribute", vm::guarded<&parseAttributeUsage>);
  table.qcall("RuntimeMethodHandle_IsCAVisibleFromDecoratedType", vm::guarded<&isAttributeVisible>);
}

}  // namespace cilbridge::corelib
