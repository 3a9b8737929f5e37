#pragma once

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "jit/ir/value.h"
#include "runtime/types/cpu_features.h"
#include "runtime/vm/compiled_method.h"

namespace cilbridge::jit {

// Memory in the frame. The pointers in it are zeroed at entry and reported for as long as the frame lives.
struct Slot {
  uint32_t id = 0;
  uint32_t size = 0;
  std::span<const types::Scalar> pointers;
  bool isZeroed = false;
  bool isPinned = false;
  bool staysInMemory = false;
  std::optional<uint32_t> incomingOffset;  // set if it is a stack argument
};

struct Loop {
  Block* header = nullptr;
  Loop* parent = nullptr;
  uint32_t depth = 1;
};

struct Block {
  explicit Block(std::pmr::memory_resource* memory) : values(memory), predecessors(memory), successors(memory) {}

  uint32_t id = 0;
  int32_t clause = vm::kUnprotected;  // the first handler to consider for what it throws
  bool isCold = false;
  std::pmr::vector<Value*> values;  // phis or incomings first, a terminator last
  std::pmr::vector<Block*> predecessors;
  std::pmr::vector<Block*> successors;

  // Analyses: see control_flow.h.
  uint32_t order = 0;
  Block* dominator = nullptr;
  uint32_t dominatorNumber = 0;
  uint32_t dominatedCount = 0;
  Loop* loop = nullptr;

  Value& terminator() const { return *values.back(); }
  std::span<Value* const> phis() const;
  size_t indexOfPredecessor(const Block* predecessor) const;
  bool isLoopHeader() const { return loop != nullptr && loop->header == this; }
};

struct Handler {
  vm::HandlerClause::Kind kind;
  types::Type* catchType = nullptr;
  Block* landing = nullptr;  // null if no code that it protects is reachable
  Block* filter = nullptr;
  int32_t next = vm::kUnprotected;
};

// One method being compiled. Control starts at the roots: the entry, the landings and the filters. No value lives
// into a root, so whatever a handler needs from the code that it protects goes through a slot.
class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Block* entry = nullptr;
  std::vector<Block*> blocks;
  std::vector<Slot*> slots;
  std::vector<Handler> handlers;
  std::vector<vm::SourcePosition> positions;
  uint32_t incomingStackSize = 0;
  types::CpuFeatures features;

  std::vector<Block*> roots() const;
  uint32_t valueCount() const { return valueCount_; }
  uint32_t blockIdCount() const { return blockIdCount_; }
  bool mayHold(Kind kind) const { return (kindsMade_ & (1U << unsigned(kind))) != 0; }

  Block* newBlock(int32_t clause);
  Slot* newSlot(uint32_t size, std::span<const types::Scalar> pointers = {});
  Value* newValue(Op op, Kind kind, std::span<Value* const> operands = {});
  Value* newPhi(Block* block, Kind kind, size_t operandCount);  // with its operands still to be filled

  Value* constant(Kind kind, int64_t bits);
  Value* floatConstant(Kind kind, double number);
  Value* constantFrom(Kind kind, const void* bytes);  // as many as the kind has
  Value* symbol(Kind kind, Symbol symbol, const void* address);
  Value* slotAddress(Slot* slot, int64_t offset = 0, Kind kind = Kind::ByRef);

  static void addEdge(Block* from, Block* to);
  static void removePredecessor(Block* block, const Block* predecessor);  // and the phis' operands for it
  Block* splitEdge(Block* from, Block* to);                               // the new block belongs where `to` does
  static void keepOnlySuccessor(Block* block, size_t index);              // its terminator becomes a jump
  void applyReplacements();

  // These live as long as the graph and are never destroyed.
  template <class T>
  T* keep(const T& item) {
    return new (memory_.allocate(sizeof(T), alignof(T))) T(item);
  }
  template <class T>
  std::span<T> keepAll(std::span<const T> items) {
    T* copy = static_cast<T*>(memory_.allocate(std::max<size_t>(items.size_bytes(), 1), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, items.size()};
  }

 private:
  static constexpr size_t kFirstChunkSize = 32 << 10;

  std::pmr::monotonic_buffer_resource memory_{kFirstChunkSize};
  uint32_t valueCount_ = 0;
  uint32_t blockIdCount_ = 0;
  uint32_t kindsMade_ = 0;
  std::set<VectorBytes> vectors_;  // a vector constant is zero, or the address of one of these
};

}  // namespace cilbridge::jit
