#include "runtime/types/signature_matching.h"

#include <algorithm>

#include "metadata/image.h"
#include "runtime/types/signature_decoder.h"
#include "runtime/types/type_system.h"

namespace cilbridge::types {

using metadata::ElementType;
using metadata::Table;
using metadata::Token;

namespace {

// One side of a comparison. After a mismatch its position no longer matters.
struct Side {
  explicit Side(const SignatureView& view)
      : module(*view.module), reader(module.image().signatureReader(view.blob)), typeArguments(view.typeArguments) {}

  Type& readTypeVariable() {
    const uint32_t index = reader.readCompressed();
    if (index >= typeArguments.size()) reader.reject("a signature names a generic parameter that does not exist");
    return *typeArguments[index];
  }

  Module& module;
  metadata::SignatureReader reader;
  TypeList typeArguments;
};

bool tokenNames(Side& side, Token token, Type& type) {
  return token.table() != Table::TypeSpec && side.module.image().typeName(token).name == type.name() &&
         &side.module.resolveTypeUnchecked(token) == &type;
}

bool spells(Side& side, Type& type, uint32_t depth);

bool spellsInstantiation(Side& side, Type& type, uint32_t depth) {
  const metadata::GenericInstHeader header = side.reader.readGenericInstHeader();
  const TypeList arguments = type.typeArguments();
  return header.argumentCount == arguments.size() && tokenNames(side, header.genericType, type.definition()) &&
         std::all_of(arguments.begin(), arguments.end(),
                     [&](Type* argument) { return spells(side, *argument, depth); });
}

// Whether the next type in the signature is `type`, which a !n on the other side stands for.
bool spells(Side& side, Type& type, uint32_t depth) {
  side.reader.checkDepth(++depth);
  if (side.reader.peekElementType() == ElementType::FnPtr) {
    const metadata::Blob bytes = side.reader.skipType();
    return type.kind() == TypeKind::FunctionPointer &&
           &SignatureDecoder(side.module, bytes, {side.typeArguments, {}}).readType() == &type;
  }
  switch (const ElementType element = side.reader.readElementType()) {
    case ElementType::Var: return &side.readTypeVariable() == &type;
    case ElementType::MVar:
    case ElementType::CModReqd:
    case ElementType::CModOpt: return false;
    case ElementType::Class:
    case ElementType::ValueType: return tokenNames(side, side.reader.readTypeToken(), type);
    case ElementType::GenericInst: return spellsInstantiation(side, type, depth);
    case ElementType::Ptr:
    case ElementType::ByRef:
    case ElementType::SzArray: return type.elementType() == element && spells(side, *type.element(), depth);
    case ElementType::Array:
      return type.elementType() == element && spells(side, *type.element(), depth) &&
             side.reader.readArrayShape().rank == type.rank();
    default: return &type.system().primitive(element) == &type;
  }
}

class SignatureComparison {
 public:
  SignatureComparison(const SignatureView& left, const SignatureView& right) : left_(left), right_(right) {}

  bool fields() {
    left_.reader.readFieldHeader();
    right_.reader.readFieldHeader();
    return types(0);
  }

  bool methods(ReturnTypes returnTypes, uint32_t depth) {
    const metadata::MethodSignatureHeader left = left_.reader.readMethodHeader();
    const metadata::MethodSignatureHeader right = right_.reader.readMethodHeader();
    const uint32_t count = fixedParameterCount(left, left_.reader);
    if (left.convention != right.convention || left.hasThis != right.hasThis ||
        left.explicitThis != right.explicitThis || left.genericParameterCount != right.genericParameterCount ||
        count != fixedParameterCount(right, right_.reader)) {
      return false;
    }
    if (returnTypes == ReturnTypes::Compared) return typeLists(count + 1, depth);
    left_.reader.skipType();
    right_.reader.skipType();
    return typeLists(count, depth);
  }

 private:
  static uint32_t fixedParameterCount(const metadata::MethodSignatureHeader& header, metadata::SignatureReader reader) {
    if (header.convention != metadata::CallingConvention::VarArg) return header.parameterCount;
    reader.skipType();
    uint32_t count = 0;
    for (; count < header.parameterCount && reader.peekElementType() != ElementType::Sentinel; ++count)
      reader.skipType();
    return count;
  }

  bool typeLists(uint32_t count, uint32_t depth) {
    for (uint32_t i = 0; i < count; ++i) {
      if (!types(depth)) return false;
    }
    return true;
  }

  bool types(uint32_t depth) {
    left_.reader.checkDepth(++depth);
    if (left_.reader.skipIf(ElementType::Var)) return spells(right_, left_.readTypeVariable(), depth);
    if (right_.reader.skipIf(ElementType::Var)) return spells(left_, right_.readTypeVariable(), depth);
    const ElementType element = left_.reader.readElementType();
    if (element != right_.reader.readElementType()) return false;
    switch (element) {
      case ElementType::Class:
      case ElementType::ValueType: return tokens(left_.reader.readTypeToken(), right_.reader.readTypeToken());
      case ElementType::CModReqd:
      case ElementType::CModOpt:
        return tokens(left_.reader.readTypeToken(), right_.reader.readTypeToken()) && types(depth);
      case ElementType::MVar: return left_.reader.readCompressed() == right_.reader.readCompressed();
      case ElementType::Ptr:
      case ElementType::ByRef:
      case ElementType::SzArray: return types(depth);
      case ElementType::Array: return types(depth) && shapes();
      case ElementType::GenericInst: return instantiations(depth);
      case ElementType::FnPtr: return methods(ReturnTypes::Compared, depth);
      default: return true;
    }
  }

  bool tokens(Token left, Token right) {
    if (&left_.module == &right_.module && left == right) return true;
    const bool areNamed = left.table() != Table::TypeSpec && right.table() != Table::TypeSpec;
    if (areNamed && left_.module.image().typeName(left) != right_.module.image().typeName(right)) return false;
    return &left_.module.resolveTypeUnchecked(left, {left_.typeArguments, {}}) ==
           &right_.module.resolveTypeUnchecked(right, {right_.typeArguments, {}});
  }

  bool shapes() {
    const metadata::ArrayShape left = left_.reader.readArrayShape();
    const metadata::ArrayShape right = right_.reader.readArrayShape();
    return left.rank == right.rank && left.sizes == right.sizes && left.lowerBounds == right.lowerBounds;
  }

  bool instantiations(uint32_t depth) {
    const metadata::GenericInstHeader left = left_.reader.readGenericInstHeader();
    const metadata::GenericInstHeader right = right_.reader.readGenericInstHeader();
    return left.argumentCount == right.argumentCount && tokens(left.genericType, right.genericType) &&
           typeLists(left.argumentCount, depth);
  }

  Side left_;
  Side right_;
};

}  // namespace

bool methodSignaturesMatch(const SignatureView& left, const SignatureView& right, ReturnTypes returnTypes) {
  return SignatureComparison(left, right).methods(returnTypes, 0);
}

bool fieldSignaturesMatch(const SignatureView& left, const SignatureView& right) {
  return SignatureComparison(left, right).fields();
}

}  // namespace cilbridge::types
