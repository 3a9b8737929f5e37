#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "metadata/image.h"
#include "runtime/types/method.h"
#include "runtime/types/signature_matching.h"

namespace cilbridge::types {

// Which method fills each virtual slot of a definition (ECMA-335 II.10.3). Overriding is settled before any type
// argument is known, so instantiations share the table. It holds tokens, so that building it makes no Method.
struct VirtualTable {
  struct Slot {
    Type* definition;  // the type itself or one that it derives from
    metadata::Token method;
    uint32_t ownSlot;             // a MethodImpl can put a method in other slots too
    bool preservesBaseOverrides;  // whatever overrides it does so in all those slots

    bool holdsSameAs(const Slot& other) const { return definition == other.definition && method == other.method; }
  };

  // A virtual method of the type itself.
  struct Declared {
    std::string_view name;
    metadata::Blob signature;
    metadata::Token token;
    uint32_t attributes;
    uint32_t slot;
  };

  // A MethodImpl for an interface's method, with enough of it resolved to pass over those that do not apply.
  struct InterfaceOverride {
    Type* contractDefinition;
    std::string_view name;
    metadata::MethodImplRow row;
  };

  const Declared* find(metadata::Token method) const;

  std::span<const Slot> slots;
  std::span<const Declared> declared;  // by token
  std::span<const InterfaceOverride> interfaceOverrides;
};

// Of a MethodDef or MemberRef.
std::string_view methodNameOf(const metadata::Image& image, metadata::Token method);

// One end of a MethodImpl of `definition`, in terms of that definition's parameters.
Method& resolveMethodImplEnd(Type& definition, metadata::Token method);

SignatureView signatureViewOf(const Method& method);

}  // namespace cilbridge::types
