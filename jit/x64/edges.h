#pragma once

#include "jit/x64/parallel_move.h"
#include "jit/x64/register_allocator.h"

namespace cilbridge::jit {

// The first edge to reach a block decides where its values are kept on entry, and later edges conform.
class Edges {
 public:
  Edges(const Graph& graph, const Liveness& liveness, RegisterAllocator& allocator)
      : liveness_(liveness), allocator_(allocator), entries_(graph.blocks.size()) {}

  // For the end of the block being written. Writes no code.
  std::vector<Move> movesFor(const Block& from, const Block& to);
  std::span<const Residence> entryOf(const Block& block) const;

 private:
  std::vector<Residence> decideEntry(const Block& block, size_t edge);
  void fitToLoop(const Block& header, std::vector<Residence>& residences) const;
  void steerTowards(const Value& phi, Register reg);

  const Liveness& liveness_;
  RegisterAllocator& allocator_;
  std::vector<std::optional<std::vector<Residence>>> entries_;
};

}  // namespace cilbridge::jit
