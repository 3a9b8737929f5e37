#include "runtime/types/traits.h"

#include "metadata/custom_attribute.h"
#include "runtime/types/assignability.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/store.h"
#include "runtime/types/virtual_methods.h"
#include "runtime/types/virtual_table.h"

namespace cilbridge::types {

using metadata::MethodAttributes;
using metadata::Token;

namespace {

constexpr Traits kNoTraits;

void readStructAttributes(const Type& type, Traits& traits) {
  const metadata::Image& image = type.module()->image();
  for (const Token token : image.customAttributesOf(type.token())) {
    const metadata::TypeName name = metadata::attributeTypeName(image, token);
    if (name.typeNamespace != "System.Runtime.CompilerServices") continue;
    if (name.name == "IsByRefLikeAttribute") traits.isByRefLike = true;
    if (name.name != "InlineArrayAttribute") continue;
    const metadata::AttributeArguments arguments = metadata::readAttributeArguments(image, token);
    const int64_t length = arguments.fixed.empty() ? 0 : arguments.fixed.front().integer;
    if (length <= 0 || length > INT32_MAX) failTypeLoad(type, "its InlineArray length is not positive");
    traits.inlineArrayLength = static_cast<uint32_t>(length);
  }
}

void readMethodNames(const Type& type, Traits& traits) {
  const metadata::Image& image = type.module()->image();
  // Reading names is much of start-up, and the framework can be trusted to flag its constructors.
  const bool trustsFlags = type.module()->assembly().isFramework();
  const uint32_t mayMatter = MethodAttributes::kRtSpecialName | (type.isValueType() ? 0 : MethodAttributes::kVirtual);
  for (const Token token : image.methodsOf(type.token())) {
    if (trustsFlags && (image.methodFlags(token) & mayMatter) == 0) continue;
    const metadata::MethodDefRow row = image.methodDef(token);
    if ((row.flags & MethodAttributes::kStatic) != 0) {
      if (row.name == ".cctor") traits.typeInitializer = token;
    } else if (row.name == ".ctor") {
      if (image.signatureReader(row.signature).readMethodHeader().parameterCount == 0)
        traits.defaultConstructor = token;
    } else if (row.name == "Finalize") {
      traits.mayOverrideFinalize = true;
    }
  }
  if (type.kind() != TypeKind::Class) return;
  for (const Token token : image.methodImplsOf(type.token())) {
    if (methodNameOf(image, image.methodImpl(token).declaration) == "Finalize") traits.mayOverrideFinalize = true;
  }
}

}  // namespace

const Traits& Type::traits() {
  if (isArray() || isTypeDesc()) return kNoTraits;
  return system_->lock().once(definition_->traits_, [&]() -> const Traits& {
    Traits found;
    if (isValueType() && !isEnum_ && !isPrimitive_) readStructAttributes(*this, found);
    readMethodNames(*this, found);
    return *definition_->loadContext().store().arena().make<Traits>(found);
  });
}

bool Type::isByRefLike() { return storage_ == Storage::Struct && !isEnum_ && traits().isByRefLike; }

uint32_t Type::inlineArrayLength() { return isValueType() ? traits().inlineArrayLength : 0; }

Method* Type::typeInitializer() {
  const Token token = traits().typeInitializer;
  return token.isNil() ? nullptr : &method(token);
}

Method* Type::defaultConstructor() {
  const Token token = traits().defaultConstructor;
  return token.isNil() ? nullptr : &method(token);
}

bool Type::hasFinalizer() {
  if (kind_ != TypeKind::Class) return false;
  if (isLoaded()) return (flags & method_table_flags::kHasFinalizer) != 0;
  for (Type* level = this; level->baseType() != nullptr; level = level->baseType()) {
    if (!level->traits().mayOverrideFinalize) continue;
    Method& original = *system_->core(CoreType::Object).findMethod("Finalize");
    return virtualTable().slots[original.slot()].definition != &original.owner();
  }
  return false;
}

bool Type::hasCriticalFinalizer() {
  return hasFinalizer() &&
         derivesFrom(*this, system_->coreType("System.Runtime.ConstrainedExecution", "CriticalFinalizerObject"));
}

}  // namespace cilbridge::types
