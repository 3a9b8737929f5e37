#include "runtime/types/signature_decoder.h"

#include "metadata/image.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/store.h"
#include "runtime/types/type_system.h"

namespace cilbridge::types {

using metadata::CallingConvention;
using metadata::ElementType;

SignatureDecoder::SignatureDecoder(Module& module, metadata::Blob blob, const GenericContext& context)
    : module_(module), reader_(module.image().signatureReader(blob)), context_(context) {}

Type& SignatureDecoder::readFieldSignature() {
  reader_.readFieldHeader();
  return readType();
}

std::vector<Modifier> SignatureDecoder::readModifiers() {
  std::vector<Modifier> modifiers;
  while (const auto modifier = reader_.readCustomModifier()) {
    modifiers.push_back({&module_.resolveTypeUnchecked(modifier->type, context_), modifier->required});
  }
  return modifiers;
}

Type& SignatureDecoder::readType(uint32_t depth) {
  reader_.checkDepth(++depth);
  reader_.skipCustomModifiers();
  switch (const ElementType element = reader_.readElementType()) {
    case ElementType::Class: return readNamedType(reader_.readTypeToken(), false);
    case ElementType::ValueType: return readNamedType(reader_.readTypeToken(), true);
    case ElementType::Var: return readVariable(context_.typeArguments);
    case ElementType::MVar: return readVariable(context_.methodArguments);
    case ElementType::Ptr: return readType(depth).pointerType();
    case ElementType::ByRef: return readType(depth).byRefType();
    case ElementType::SzArray: return readType(depth).vectorType();
    case ElementType::Array: {
      Type& elementType = readType(depth);
      return elementType.arrayType(reader_.readArrayShape().rank);
    }
    case ElementType::GenericInst: return readInstantiation(depth);
    case ElementType::FnPtr: return readFunctionPointer(depth);
    default: return module_.loadContext().system().primitive(element);
  }
}

// Layout trusts the signature's word on whether a field is a reference, so a wrong word must not get past here.
Type& SignatureDecoder::readNamedType(metadata::Token token, bool isValueType) {
  if (token.table() == metadata::Table::TypeSpec) reader_.reject("a signature names a TypeSpec where a class belongs");
  Type& type = module_.resolveTypeUnchecked(token);
  if (type.isValueType() != isValueType) failTypeLoad(type, "a signature is wrong about whether it is a value type");
  return type;
}

Type& SignatureDecoder::readInstantiation(uint32_t depth) {
  const metadata::GenericInstHeader header = reader_.readGenericInstHeader();
  Type& definition = readNamedType(header.genericType, header.isValueType);
  std::vector<Type*> arguments(header.argumentCount);
  for (Type*& argument : arguments) argument = &readType(depth);
  return definition.instantiate(arguments);
}

Type& SignatureDecoder::readVariable(TypeList arguments) {
  const uint32_t index = reader_.readCompressed();
  if (index >= arguments.size()) reader_.reject("a signature names a generic parameter that does not exist");
  usedContext_ = true;
  return *arguments[index];
}

// Modifiers are no part of a type's identity, and it is a modifier that suppresses the transition.
Type& SignatureDecoder::readFunctionPointer(uint32_t depth) {
  Signature signature = readMethodSignature(depth);
  if (signature.convention == Convention::UnmanagedNoTransition) signature.convention = Convention::Unmanaged;
  return module_.loadContext().system().functionPointerType(signature);
}

const Signature& SignatureDecoder::readMethodSignature(uint32_t depth) {
  const bool isProperty = depth == 0 && reader_.peekConvention() == CallingConvention::Property;
  const metadata::MethodSignatureHeader header = isProperty ? reader_.readPropertyHeader() : reader_.readMethodHeader();
  Signature signature;
  signature.convention = readConvention(header.convention);
  signature.hasThis = header.hasThis && !header.explicitThis;
  signature.returnType = &readType(depth);
  std::vector<Type*> parameters(header.parameterCount);
  for (Type*& parameter : parameters) {
    reader_.skipIf(ElementType::Sentinel);
    parameter = &readType(depth);
    if (parameter->elementType() == ElementType::Void) reader_.reject("a parameter's type is void");
  }
  signature.parameters = parameters;
  return shortestLived(signature).keep(signature);
}

// Consumes the modifiers of the return type if they refine the convention.
Convention SignatureDecoder::readConvention(CallingConvention convention) {
  if (convention == CallingConvention::Default || convention == CallingConvention::Property) return Convention::Managed;
  if (convention == CallingConvention::VarArg) return Convention::VarArg;
  constexpr metadata::TypeName kSuppress{"System.Runtime.CompilerServices", "CallConvSuppressGCTransition"};
  Convention result = Convention::Unmanaged;
  while (const auto modifier = reader_.readCustomModifier()) {
    if (modifier->type.table() != metadata::Table::TypeSpec && module_.image().typeName(modifier->type) == kSuppress) {
      result = Convention::UnmanagedNoTransition;
    }
  }
  return result;
}

}  // namespace cilbridge::types
