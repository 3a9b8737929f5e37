#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gc/blocks.h"
#include "gc/handles.h"
#include "gc/root_set.h"

namespace cilbridge::gc {

// Checks, between collections, that
// - each object has a plausible type pointer, lies within its block and overlaps no other;
// - each reference in an object, a root or a handle is outside the heap or the address of an object, and no poison;
// - each interior pointer into the heap belongs to an object;
// - each reference from an old object to a young one has a dirty card.
class Verifier {
 public:
  explicit Verifier(Blocks& blocks) : blocks_(blocks) {}

  // Describes the first violation.
  std::optional<std::string> run(const RootSet& roots, const HandleTable& handles);

 private:
  void checkLayout(BlockIndex index);
  size_t checkObject(Object* object, const std::byte* limit);
  void checkSlots(Object* object);
  void checkRoot(const Root& root);
  void checkHandles(const HandleTable& handles);
  // What is wrong with a pointer, or null.
  const char* faultOf(const void* pointer, bool isInterior = false);
  void report(std::string message);

  Blocks& blocks_;
  std::vector<Object*> objects_;
  std::optional<std::string> failure_;
};

}  // namespace cilbridge::gc
