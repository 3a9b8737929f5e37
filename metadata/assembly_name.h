#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "metadata/rows.h"

namespace cilbridge::metadata {

class Image;

using PublicKeyToken = std::array<uint8_t, 8>;

// ECMA-335 II.6.3: the last eight bytes of the key's SHA-1 hash, reversed.
PublicKeyToken publicKeyTokenOf(Blob publicKey);

// "1.2.3.4", up to the first unspecified part.
std::string toString(const Version& version);
// Two to four numbers with dots between them.
std::optional<Version> parseVersion(std::string_view text);
// Whether an assembly of version `found` may stand for a reference to `wanted`: it is the same or newer.
bool satisfies(const Version& found, const Version& wanted);

struct AssemblyName {
  std::string name;
  std::optional<Version> version;
  std::string culture;  // empty is neutral
  std::optional<PublicKeyToken> publicKeyToken;
  uint32_t flags = 0;  // AssemblyFlags, without kPublicKey

  // "Name, Version=1.2.3.4, Culture=neutral, PublicKeyToken=null"; only the name is needed. Throws FileLoad.
  static AssemblyName parse(std::string_view displayName);
  // From the Assembly row.
  static AssemblyName ofAssembly(const Image& image);
  static AssemblyName ofReference(const Image& image, Token assemblyRef);

  // As Assembly.FullName. A name with no version, culture or token is shown alone.
  std::string displayName() const;

  bool operator==(const AssemblyName&) const = default;
};

}  // namespace cilbridge::metadata
