#pragma once

#include <string>

#include "jit/ir/graph.h"

namespace cilbridge::jit {

std::string toText(const Value& value);
std::string toText(const Graph& graph);

}  // namespace cilbridge::jit
