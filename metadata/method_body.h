#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "metadata/token.h"

namespace cilbridge::metadata {

// ECMA-335 II.25.4.6.
struct ExceptionClause {
  enum class Kind { Catch, Filter, Finally, Fault };

  Kind kind = Kind::Catch;
  uint32_t tryOffset = 0;
  uint32_t tryLength = 0;
  uint32_t handlerOffset = 0;
  uint32_t handlerLength = 0;
  uint32_t filterOffset = 0;  // of a Filter
  Token catchType;            // of a Catch
};

struct MethodBody {
  std::span<const uint8_t> code;
  uint32_t maxStack = 0;
  bool initLocals = false;
  Token localSignature;  // a StandAloneSig, or nil
  std::vector<ExceptionClause> clauses;
};

// Reads the body that starts `bytes` (II.25.4). Throws BadImage, naming `origin`, if it is malformed, and
// InvalidProgram if a clause lies outside the code. How the clauses nest is not checked.
MethodBody readMethodBody(std::span<const uint8_t> bytes, std::string_view origin = {});

// Appends the clauses in the data sections that start `bytes` (II.25.4.5).
void readExceptionSections(std::span<const uint8_t> bytes, MethodBody& body, std::string_view origin = {});

}  // namespace cilbridge::metadata
