#pragma once

#include <vector>

#include "jit/import/il_blocks.h"

namespace cilbridge::jit {

// Turns exception clauses into landings. A finally is ordinary control flow: whoever enters it says in a slot where
// it is to go on afterwards, and unwinding is one such continuation.
class Handlers {
 public:
  Handlers(Frame& frame, const Regions& regions, IlBlocks& blocks);

  void openAround(const Block& block);  // makes the landings of the clauses that protect it, if they are still lacking
  void leave(uint32_t from, uint32_t to);
  void endFinally(uint32_t offset);
  void rethrow(uint32_t offset);
  void finish();

 private:
  struct State {
    Value* exception = nullptr;  // these three are addresses of slots
    Value* unwindState = nullptr;
    Value* continuation = nullptr;
    Block* exit = nullptr;  // where endfinally goes
    std::vector<Block*> continuations;
  };

  Block* beginLanding(uint32_t offset);
  void openCatch(size_t index, Block*& root, uint32_t offset);
  void openCleanup(size_t index);
  Block* enterCleanup(size_t index);

  Frame& frame_;
  Context& context_;
  const Regions& regions_;
  IlBlocks& blocks_;
  std::span<const metadata::ExceptionClause> clauses_;
  std::vector<State> states_;
};

}  // namespace cilbridge::jit
