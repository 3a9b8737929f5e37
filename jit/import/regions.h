#pragma once

#include "metadata/regions.h"

namespace cilbridge::jit {

// A method's regions, as the tables of compiled code name them.
class Regions : public metadata::Regions {
 public:
  using metadata::Regions::Regions;

  int32_t clauseAt(uint32_t offset) const;  // as Block::clause
  int32_t clauseAfter(size_t index) const;  // as Handler::next
};

}  // namespace cilbridge::jit
