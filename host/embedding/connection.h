#pragma once

#include <memory>

#include "host/embedding/owner.h"

namespace cilbridge::embedding {

constexpr uint64_t kRootOfConnection = 1;  // the first handle to the served object

// It destroys itself when it is disconnected, or its last handle is released. Throws Refusal.
std::unique_ptr<Owner> openConnection(uint64_t id, const char* address, const cilbridge_connect_options& options);

}  // namespace cilbridge::embedding
