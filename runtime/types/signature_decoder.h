#pragma once

#include <cstdint>
#include <vector>

#include "metadata/signature.h"
#include "runtime/types/module.h"
#include "runtime/types/signature.h"

namespace cilbridge::types {

struct Modifier {
  Type* type;
  bool isRequired;
};

// Turns a raw signature (ECMA-335 II.23.2) into types, reading its tokens in a module and its !n and !!n in a context.
// The blob may start anywhere that a type starts. Constraints are not checked. Bad input throws Error.
class SignatureDecoder {
 public:
  SignatureDecoder(Module& module, metadata::Blob blob, const GenericContext& context = {});

  Type& readType() { return readType(0); }  // drops custom modifiers
  Type& readFieldSignature();
  // Of a method, call site or property. It lives as long as its types.
  const Signature& readMethodSignature() { return readMethodSignature(0); }
  std::vector<Modifier> readModifiers();  // those that come next, in the blob's order

  // The cursor, to read a header or skip a type.
  metadata::SignatureReader& reader() { return reader_; }
  bool usedContext() const { return usedContext_; }

 private:
  Type& readType(uint32_t depth);
  Type& readNamedType(metadata::Token token, bool isValueType);
  Type& readInstantiation(uint32_t depth);
  Type& readVariable(TypeList arguments);
  Type& readFunctionPointer(uint32_t depth);
  const Signature& readMethodSignature(uint32_t depth);
  Convention readConvention(metadata::CallingConvention convention);

  Module& module_;
  metadata::SignatureReader reader_;
  GenericContext context_;
  bool usedContext_ = false;
};

}  // namespace cilbridge::types
