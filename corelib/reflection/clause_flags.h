#pragma once

#include <cstdint>

#include "metadata/method_body.h"

namespace cilbridge::corelib {

// ECMA-335 II.25.4.6, which System.Reflection.ExceptionHandlingClauseOptions repeats.
enum class ClauseFlags : uint32_t { Catch = 0, Filter = 1, Finally = 2, Fault = 4 };

constexpr ClauseFlags flagsOfClause(metadata::ExceptionClause::Kind kind) {
  using Kind = metadata::ExceptionClause::Kind;
  switch (kind) {
    case Kind::Filter: return ClauseFlags::Filter;
    case Kind::Finally: return ClauseFlags::Finally;
    case Kind::Fault: return ClauseFlags::Fault;
    default: return ClauseFlags::Catch;
  }
}

constexpr metadata::ExceptionClause::Kind kindOfClause(ClauseFlags flags) {
  using Kind = metadata::ExceptionClause::Kind;
  switch (flags) {
    case ClauseFlags::Filter: return Kind::Filter;
    case ClauseFlags::Finally: return Kind::Finally;
    case ClauseFlags::Fault: return Kind::Fault;
    default: return Kind::Catch;
  }
}

}  // namespace cilbridge::corelib
