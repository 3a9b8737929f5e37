#pragma once

#include <cstdint>
#include <vector>

#include "gc/object.h"

namespace cilbridge::gc {

// References that lie in no slot, such as an object's to the owner of its type. Implemented by the VM. Their targets
// have Placement::Pinned, so only a full collection asks, and nothing needs updating. No call may use the heap.
class HiddenReferences {
 public:
  static constexpr uint32_t kShapeFlag = 0x200000;  // its objects are asked about

  // Both append. The first is called once in each full collection.
  virtual void listRoots(std::vector<Object*>& roots) = 0;
  virtual void listTargets(Object* holder, std::vector<Object*>& targets) = 0;

 protected:
  ~HiddenReferences() = default;
};

}  // namespace cilbridge::gc
