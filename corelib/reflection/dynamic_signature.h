#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "metadata/signature.h"
#include "runtime/types/module.h"
#include "runtime/types/signature.h"

namespace cilbridge::corelib {

// Reads the signatures of a DynamicMethod. They belong to no image: a type appears as its handle, or as a token that
// only the method's resolver knows.
class DynamicSignatureReader {
 public:
  using TokenResolver = std::function<types::Type&(metadata::Token)>;

  DynamicSignatureReader(types::LoadContext& context, metadata::Blob signature, TokenResolver resolveToken);

  const types::Signature& readMethod(uint32_t depth = 0);  // lives as long as the context
  std::vector<types::Module::Local> readLocals();

 private:
  types::Type& readType(uint32_t depth);
  types::Type& readHandle();
  types::Type& readInstantiation(uint32_t depth);
  bool skip(metadata::ElementType element);

  types::LoadContext& context_;
  metadata::SignatureReader reader_;
  TokenResolver resolveToken_;
};

}  // namespace cilbridge::corelib
