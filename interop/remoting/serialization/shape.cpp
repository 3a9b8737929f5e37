#include "interop/remoting/serialization/shape.h"

#include <algorithm>
#include <unordered_set>

#include "interop/remoting/serialization/library.h"
#include "interop/remoting/serialization/plain_types.h"
#include "metadata/custom_attribute.h"
#include "metadata/image.h"
#include "runtime/types/assignability.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {
namespace {

using metadata::ElementType;
using types::CoreType;

constexpr std::array<std::string_view, kCallbackCount> kCallbackAttributes = {
    "OnSerializingAttribute", "OnSerializedAttribute", "OnDeserializingAttribute", "OnDeserializedAttribute"};
constexpr std::array<std::string_view, 4> kExceptionFields = {"_message", "_innerException", "_HResult", "_helpURL"};

bool isCore(types::Type& type, CoreType core) { return &type == &type.system().core(core); }

bool isScalar(types::Type& type) {
  const ElementType element = type.underlyingType().elementType();
  return element >= ElementType::Boolean && element <= ElementType::R8;
}

// A property's storage goes by the property's name, so that a field can become a property: "<Name>k__BackingField" and
// "<name>P" in C#, "Name@" in F#.
std::string_view plainNameOf(std::string_view field) {
  if (field.starts_with('<') && (field.ends_with(">k__BackingField") || field.ends_with(">P"))) {
    return field.substr(1, field.rfind('>') - 1);
  }
  return field.size() > 1 && field.ends_with('@') ? field.substr(0, field.size() - 1) : field;
}

// How often a struct's one field is repeated.
uint32_t repetitionsOf(types::Field& field) {
  types::Type& owner = field.owner();
  if (owner.inlineArrayLength() != 0) return owner.inlineArrayLength();
  const bool isFixedBuffer = owner.isValueType() && field.name() == "FixedElementField";
  return isFixedBuffer ? owner.size() / field.type().size() : 1;
}

bool declaresOwnHashCode(types::Type& type) {
  const auto methods = type.methods();
  return std::any_of(methods.begin(), methods.end(), [&](types::Method* method) {
    return method->name() == "GetHashCode" &&
           !metadata::hasAttribute(type.module()->image(), method->token(), "System.Runtime.CompilerServices",
                                   "CompilerGeneratedAttribute");
  });
}

class ShapeMaker {
 public:
  ShapeMaker(vm::Thread& thread, types::Type& type) : thread_(thread), type_(type) {
    shape_.type = &type;
    shape_.description = shape_.name = type.displayName();
  }

  Shape make() && {
    shape_.kind = classify();
    if (shape_.hasElements()) {
      encoding::StructLayout unused;
      shape_.element = Member("[]", *(type_.isArray() ? type_ : *shape_.content.itemsType).element(), 0, unused);
    }
    if (type_.isInterface()) findView();
    layout_ = shape_.layoutBeforeMembers();
    if (shape_.hasMembers()) addLevels(type_);
    shape_.isRecord = shape_.kind == Kind::Class && !shape_.hasOwnHashCode && type_.findMethod("<Clone>$") != nullptr;
    // So that a list's size in words bounds its count.
    shape_.size = layout_.size().words() == 0 ? StructSize{1, 0} : layout_.size();
    return std::move(shape_);
  }

 private:
  Kind refuse(std::string why) {
    shape_.refusal = std::move(why);
    return Kind::Refused;
  }

  Kind classify() {
    if (type_.isTypeDesc() || isCore(type_.underlyingType(), CoreType::IntPtr) ||
        isCore(type_.underlyingType(), CoreType::UIntPtr)) {
      return refuse("a pointer or a handle");
    }
    if (type_.containsGenericParameters()) return refuse("an open generic type");
    if (isScalar(type_.load())) return Kind::Scalar;
    if (isCore(type_, CoreType::String)) return Kind::Text;
    if (type_.isArray()) return type_.kind() == types::TypeKind::Vector ? Kind::Vector : Kind::Grid;
    if (type_.isByRefLike()) return refuse("a ref struct");
    if (type_.isInterface() || type_.isDelegate() || isMarshalByRef(type_)) return Kind::Reference;
    for (const CoreType core :
         {CoreType::ValueType, CoreType::Enum, CoreType::Array, CoreType::Delegate, CoreType::MulticastDelegate}) {
      if (isCore(type_, core)) return Kind::Untyped;
    }
    if (isFrameworkType(type_, "System", "MarshalByRefObject")) return Kind::Untyped;
    shape_.isException = types::derivesFrom(type_, thread_.types().core(CoreType::Exception));
    return shape_.isException ? Kind::Class : classifyByFrameworkBase();
  }

  Kind classifyByFrameworkBase() {
    types::Type* base = &type_;
    while (!isFrameworkType(*base)) base = base->baseType();
    const Kind byFields = type_.isValueType() ? Kind::Struct : Kind::Class;
    const PlainType* plain = findPlainType(*base);
    if (plain == nullptr) {
      if (base == &type_) return refuse("a framework type that is not plain data");
      if (!hasInstanceFields(*base)) return byFields;
      return refuse("derived from " + base->displayName() + ", a framework type that is not plain data");
    }
    shape_.isValid = plain->isValid;
    shape_.isTuple = plain == &kTuples;
    if (plain->content.empty()) return byFields;
    findContent(*base, plain->content);
    return Kind::Collection;
  }

  static bool hasInstanceFields(types::Type& type) {
    const auto fields = type.fields();
    return std::any_of(fields.begin(), fields.end(), [](types::Field* field) { return !field->isStatic(); }) ||
           (type.baseType() != nullptr && hasInstanceFields(*type.baseType()));
  }

  void findContent(types::Type& collection, std::string_view helperName) {
    types::Type& helper = libraryType(thread_, helperName, collection.typeArguments());
    Shape::Content& content = shape_.content;
    content.type = &collection;
    for (types::Type* level = &collection; level != nullptr; level = level->baseType()) {
      for (types::Field* field : level->fields()) {
        if (field->isStatic()) continue;
        field->type().load();  // now, since loading can collect
        content.fields.push_back(field);
      }
    }
    content.items = &libraryMethod(helper, "Items");
    content.itemsType = &content.items->signature().returnType->load();
    content.comparer = helper.findMethod("Comparer");
    content.build = &libraryMethod(helper, "Build");
    if (isFrameworkType(collection, "System.Collections.Generic", "List`1")) {
      content.listItems = &vm::fieldNamed(collection, "_items");
      content.listSize = &vm::fieldNamed(collection, "_size");
    }
  }

  void findView() {
    constexpr std::string_view kGeneric = "System.Collections.Generic";
    const auto is = [&](std::string_view name) { return isFrameworkType(type_, kGeneric, name); };
    const auto made = [&](std::string_view name) {
      return &thread_.types().coreType(kGeneric, name).instantiate(type_.typeArguments());
    };
    types::Type*& copyType = shape_.view.copyType;
    if (is("IEnumerable`1") || is("IReadOnlyCollection`1") || is("IReadOnlyList`1")) {
      copyType = &type_.typeArguments()[0]->vectorType();
    }
    if (is("IReadOnlySet`1")) copyType = made("HashSet`1");
    if (is("IReadOnlyDictionary`2")) copyType = made("Dictionary`2");
    if (copyType == nullptr) return;
    const std::array item{is("IReadOnlyDictionary`2") ? made("KeyValuePair`2") : type_.typeArguments()[0]};
    shape_.view.items = &libraryMethod(libraryType(thread_, "ViewContent`1", item), "Items");
  }

  // A base type's fields come first, so a subtype's record reads as one of its base.
  void addLevels(types::Type& level) {
    if (&level == shape_.content.type || level.baseType() == nullptr) return;
    addLevels(*level.baseType());
    for (types::Field* field : level.fields()) {
      if (travels(*field)) addField(*field);
    }
    if (isFrameworkType(level)) return;
    addCallbacks(level);
    if (declaresOwnHashCode(level)) shape_.hasOwnHashCode = true;
  }

  bool travels(types::Field& field) const {
    if (field.isStatic() || (field.attributes() & metadata::FieldAttributes::kNotSerialized) != 0) return false;
    if (!isFrameworkType(field.owner())) return true;
    if (isCore(field.owner(), CoreType::Exception)) {
      return std::find(kExceptionFields.begin(), kExceptionFields.end(), field.name()) != kExceptionFields.end();
    }
    if (!shape_.isException) return true;
    types::Type& type = field.type();
    return isScalar(type) || isCore(type, CoreType::String) ||
           &type == &thread_.types().core(CoreType::Exception).vectorType();
  }

  void addField(types::Field& field) {
    std::string name(plainNameOf(field.name()));
    if (!names_.insert(name).second) name = fmt::format("{}.{}", field.owner().name(), field.name());
    const size_t offset = field.offset() + (type_.isValueType() ? 0 : types::object_layout::kData);
    // A bool that shares its byte with another field must not lose the other bits.
    const bool mayOverlap =
        (type_.attributes() & metadata::TypeAttributes::kLayoutMask) == metadata::TypeAttributes::kExplicitLayout;
    types::Type& type =
        mayOverlap && isCore(field.type(), CoreType::Boolean) ? thread_.types().core(CoreType::Byte) : field.type();
    const uint32_t repetitions = repetitionsOf(field);
    for (size_t i = 0; i < repetitions; ++i) {
      const Member& member = shape_.members.emplace_back(repetitions == 1 ? name : fmt::format("{}{}", name, i), type,
                                                         offset + i * type.size(), layout_);
      shape_.description +=
          fmt::format("\n{}\t{}\t{}", member.name, static_cast<int>(member.slot.width), type.displayName());
    }
  }

  void addCallbacks(types::Type& level) {
    constexpr std::string_view kNamespace = "System.Runtime.Serialization";
    types::Type& context = thread_.types().coreType(kNamespace, "StreamingContext");
    for (types::Method* method : level.methods()) {
      for (size_t i = 0; i < kCallbackCount; ++i) {
        if (!metadata::hasAttribute(level.module()->image(), method->token(), kNamespace, kCallbackAttributes[i]))
          continue;
        const types::Signature& signature = method->signature();
        if (method->isStatic() || method->isGenericDefinition() || !isCore(*signature.returnType, CoreType::Void) ||
            signature.parameters.size() != 1 || signature.parameters[0] != &context) {
          encoding::failData("{} has {}, so it must be a void instance method that takes a StreamingContext",
                             method->displayName(), kCallbackAttributes[i]);
        }
        shape_.callbacks[i].push_back(method);
      }
    }
    types::Type& listener = thread_.types().coreType(kNamespace, "IDeserializationCallback");
    // A collection's own implementation is for BinaryFormatter.
    if (shape_.kind == Kind::Class && types::isCompatibleWith(level, listener)) {
      shape_.onDeserialization = listener.findMethod("OnDeserialization");
    }
  }

  vm::Thread& thread_;
  types::Type& type_;
  Shape shape_;
  encoding::StructLayout layout_;
  std::unordered_set<std::string> names_;
};

}  // namespace

Width widthOf(types::Type& type) {
  if (!isScalar(type)) return Width::Pointer;
  if (type.underlyingType().elementType() == ElementType::Boolean) return Width::Bit;
  switch (type.size()) {
    case sizeof(uint8_t): return Width::Byte;
    case sizeof(uint16_t): return Width::TwoBytes;
    case sizeof(uint32_t): return Width::FourBytes;
    default: return Width::EightBytes;
  }
}

Member::Member(std::string name, types::Type& type, size_t offset, encoding::StructLayout& layout)
    : name(std::move(name)), type(&type), offset(offset), slot(layout.add(widthOf(type))) {}

encoding::StructLayout Shape::layoutBeforeMembers() const {
  encoding::StructLayout layout;
  if (kind != Kind::Struct) layout.add(kTypeNumberSlot.width);
  if (kind == Kind::Collection || kind == Kind::Grid) {
    layout.add(Width::Pointer);
    layout.add(Width::Pointer);
  }
  return layout;
}

const Shape& shapeOf(vm::Thread& thread, types::Type& type) {
  vm::Extensions& extensions = vm::extensionsOf(thread, type);
  if (const Shape* known = extensions.find<Shape>()) return *known;
  return extensions.get<Shape>(ShapeMaker(thread, type).make());
}

bool isMarshalByRef(types::Type& type) {
  types::Type* base = &type;
  while (base != nullptr && base->kind() == types::TypeKind::Class && !isFrameworkType(*base)) base = base->baseType();
  return base != nullptr && base != &type && isFrameworkType(*base, "System", "MarshalByRefObject");
}

// A native integer is most likely a handle when it is a field, but a parameter's is plainly meant to travel.
void Row::add(std::string name, types::Type& type, size_t index) {
  types::Type* sent = &type;
  if (isCore(type, CoreType::IntPtr)) sent = &type.system().core(CoreType::Int64);
  if (isCore(type, CoreType::UIntPtr)) sent = &type.system().core(CoreType::UInt64);
  members_.emplace_back(std::move(name), *sent, index, layout_);
}

StructSize Row::size() const { return {layout_.size().dataWords, static_cast<uint16_t>(typeTablePointer() + 1)}; }

}  // namespace cilbridge::remoting
