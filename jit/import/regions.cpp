#include "jit/import/regions.h"

#include "runtime/vm/compiled_method.h"

namespace cilbridge::jit {

namespace {

int32_t clauseProtecting(const Regions::Region* region) {
  while (region != nullptr && region->kind != Regions::Kind::Try) region = region->parent;
  return region != nullptr ? int32_t(region->clause) : vm::kUnprotected;
}

}  // namespace

int32_t Regions::clauseAt(uint32_t offset) const {
  const Region* region = innermostAt(offset);
  return region != nullptr && region->kind == Kind::Filter ? vm::kInFilter : clauseProtecting(region);
}

int32_t Regions::clauseAfter(size_t index) const { return clauseProtecting(tryOf(index).parent); }

}  // namespace cilbridge::jit
