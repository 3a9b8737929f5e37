#pragma once

#include <cstdint>

#include "metadata/blob.h"
#include "runtime/types/module.h"

namespace cilbridge::types {

// A raw signature, with what its tokens and its !n stand for. A !!n stands only for its position.
struct SignatureView {
  Module* module;
  metadata::Blob blob;
  TypeList typeArguments;
};

inline SignatureView viewIn(const Type& owner, metadata::Blob blob) {
  return {owner.module(), blob, owner.typeArguments()};
}

enum class ReturnTypes : uint8_t { Compared, Ignored };

// Custom modifiers count. A type is resolved only when both sides give it the same name, so that looking at one
// overload does not load the assemblies that another needs. A vararg call's extra arguments are left out.
bool methodSignaturesMatch(const SignatureView& left, const SignatureView& right,
                           ReturnTypes returnTypes = ReturnTypes::Compared);
bool fieldSignaturesMatch(const SignatureView& left, const SignatureView& right);

}  // namespace cilbridge::types
