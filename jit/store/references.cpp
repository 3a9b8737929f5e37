#include "jit/store/references.h"

#include <algorithm>

#include "metadata/image.h"

namespace cilbridge::jit {

namespace {

using metadata::Table;
using types::TypeKind;

enum class TypeForm : uint8_t { Definition, Instantiation, Vector, Array, Pointer, ByRef };

// A type whose arguments repeat each other can be exponentially longer to spell out than it was to make.
constexpr size_t kMostPartsOfType = 200;
constexpr uint32_t kRowLimit = 1 << 24;
constexpr uint32_t kRankLimit = 33;

// Walks a type as it would be written, and counts its parts down.
bool canBeNamed(types::Type& type, size_t& parts, std::vector<types::Assembly*>* mentioned) {
  if (parts-- == 0 || type.isGenericParameter() || type.kind() == TypeKind::FunctionPointer) return false;
  if (type.element() != nullptr) return canBeNamed(*type.element(), parts, mentioned);
  types::Assembly& assembly = type.module()->assembly();
  if (type.module() != &assembly.manifestModule() || !isFoundByName(assembly)) return false;
  if (mentioned != nullptr && std::find(mentioned->begin(), mentioned->end(), &assembly) == mentioned->end()) {
    mentioned->push_back(&assembly);
  }
  const types::TypeList arguments = type.isGenericDefinition() ? types::TypeList() : type.typeArguments();
  return std::all_of(arguments.begin(), arguments.end(),
                     [&](types::Type* argument) { return canBeNamed(*argument, parts, mentioned); });
}

TypeForm formOf(types::Type& type) {
  switch (type.kind()) {
    case TypeKind::Vector: return TypeForm::Vector;
    case TypeKind::Array: return TypeForm::Array;
    case TypeKind::Pointer: return TypeForm::Pointer;
    case TypeKind::ByRef: return TypeForm::ByRef;
    default: return &type.definition() == &type ? TypeForm::Definition : TypeForm::Instantiation;
  }
}

}  // namespace

bool isFoundByName(types::Assembly& assembly) {
  return assembly.loadContext().isDefault() && !assembly.manifestModule().isDynamic();
}

std::vector<types::Assembly*> assembliesMentionedBy(types::Method& method) {
  std::vector<types::Assembly*> mentioned;
  size_t parts = kMostPartsOfType;
  if (method.kind() != types::MethodKind::Defined || !canBeNamed(method.owner(), parts, &mentioned)) return {};
  for (types::Type* argument : method.methodArguments()) {
    if (!canBeNamed(*argument, parts, &mentioned)) return {};
  }
  return mentioned;
}

void ReferenceWriter::writeType(types::Type& type) {
  size_t parts = kMostPartsOfType;
  canBeNamed(type, parts, nullptr) ? writeNameable(type) : giveUp();
}

void ReferenceWriter::writeNameable(types::Type& type) {
  const TypeForm form = formOf(type);
  writeNumber(uint8_t(form));
  if (form == TypeForm::Array) writeNumber(type.rank());
  if (type.element() != nullptr) return writeNameable(*type.element());
  writeNumber(assemblies_.indexOf(type.module()->assembly()));
  writeNumber(type.token().row());
  if (form == TypeForm::Definition) return;
  for (types::Type* argument : type.typeArguments()) writeNameable(*argument);
}

void ReferenceWriter::writeMethod(types::Method& method) {
  if (method.kind() == types::MethodKind::Synthetic) return giveUp();
  types::Type& owner = method.owner();
  writeType(owner);
  if (owner.isArray()) {
    return writeNumber(std::find(owner.methods().begin(), owner.methods().end(), &method) - owner.methods().begin());
  }
  writeNumber(method.token().row());
  for (types::Type* argument : method.methodArguments()) writeType(*argument);
}

void ReferenceWriter::writeField(types::Field& field) {
  writeType(field.owner());
  writeNumber(field.token().row());
}

metadata::Token ReferenceReader::readRow(Table table) { return {table, uint32_t(readBelow(kRowLimit))}; }

std::vector<types::Type*> ReferenceReader::readArguments(size_t count, size_t depth) {
  std::vector<types::Type*> arguments(count);
  for (types::Type*& argument : arguments) argument = &readType(depth + 1);
  return arguments;
}

types::Type& ReferenceReader::readType(size_t depth) {
  if (depth > kMostPartsOfType) reject("a type is nested too deeply");
  const auto form = TypeForm(readBelow(uint8_t(TypeForm::ByRef) + 1));
  switch (form) {
    case TypeForm::Vector: return readType(depth + 1).vectorType();
    case TypeForm::Pointer: return readType(depth + 1).pointerType();
    case TypeForm::ByRef: return readType(depth + 1).byRefType();
    case TypeForm::Array: {
      const uint32_t rank = readBelow(kRankLimit);
      return readType(depth + 1).arrayType(rank);
    }
    default: break;
  }
  types::Module& module = assemblies_.load(readNumber()).manifestModule();
  types::Type& definition = module.resolveTypeUnchecked(readRow(Table::TypeDef));
  if (form == TypeForm::Definition) return definition;
  return definition.instantiate(readArguments(definition.typeArguments().size(), depth));
}

types::Method& ReferenceReader::readMethod() {
  types::Type& owner = readType();
  if (owner.isArray()) return *owner.methods()[readBelow(owner.methods().size())];
  types::Method& method = owner.method(readRow(Table::MethodDef));
  const size_t arity = method.methodArguments().size();
  return arity == 0 ? method : method.instantiate(readArguments(arity, 0));
}

types::Field& ReferenceReader::readField() {
  types::Type& owner = readType();
  return owner.field(readRow(Table::Field));
}

}  // namespace cilbridge::jit
