#pragma once

#include <optional>
#include <string>

#include "gc/handles.h"

namespace cilbridge::vm {

class Thread;

// Why the target of a weak handle is alive: a shortest path from a root, such as
// "static Host.Cache -> List<object>[3] -> Plugin.Item". If a collectible context holds the target, the path ends at
// what holds that context. Nothing if the handle is empty. Stops the world, and takes memory for each object it passes.
std::optional<std::string> describePathTo(Thread& thread, gc::Handle weak);

}  // namespace cilbridge::vm
