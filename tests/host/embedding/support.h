#pragma once

#include <gmock/gmock.h>

#include "cilbridge.hpp"

namespace cilbridge {

// The error that an action must throw.
inline Error errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("the action did not fail");
}

inline cilbridge_code codeOf(cilbridge_error* error) { return Error(error).code(); }

}  // namespace cilbridge
