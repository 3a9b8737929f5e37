#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/types/method.h"

namespace cilbridge::vm {

enum class RootKind : uint8_t { Reference, Interior, PinnedReference, PinnedInterior };

struct FrameRoot {
  int32_t offset;  // from rbp
  RootKind kind;
};

// The references that are live across one call. A call that never returns, and a hardware fault, have none.
struct Safepoint {
  uint32_t returnOffset;
  uint16_t referenceRegisters;  // a bit for each Register, found through ThreadContext::exitRegisters
  uint16_t interiorRegisters;
  uint32_t firstRoot;  // in CompiledMethod::safepointRoots
  uint32_t rootCount;
};

// A place in IL. Inlined code has one for each frame that a stack trace shows.
struct SourcePosition {
  static constexpr uint32_t kNone = UINT32_MAX;

  types::Method* method;
  uint32_t ilOffset;
  uint32_t inlinedAt;  // index of the call's position, or kNone
};

// The second pass enters `landing` with rbp and r15 set, the exception in rax and, for a finally or fault, a word in
// rdx to hand back to ResumeUnwind. The landing restores rsp itself. `filter` is called on top of the stack with the
// frame's rbp and the exception in rax, and returns its verdict in eax.
struct HandlerClause {
  enum class Kind : uint8_t { Catch, Filter, Cleanup };

  Kind kind;
  types::Type* catchType;
  uint32_t landing;
  uint32_t filter;
  int32_t next;  // the clause to consider after this one, or kUnprotected
};

constexpr int32_t kUnprotected = -1;
constexpr int32_t kInFilter =
    -2;  // the frame is a filter's: its caller is the dispatcher, and frameRoots are not its own

// What holds from `start` to the next range. Look a return address up less one.
struct CodeRange {
  uint32_t start;
  int32_t clause;     // the first to consider, kUnprotected or kInFilter
  uint32_t position;  // in CompiledMethod::positions; kNone in a frame that has handed its loop to optimized code
};

// Machine code, and all that the runtime knows of its frames. Every frame starts `push rbp; mov rbp, rsp`.
struct CompiledMethod {
  types::Method* method = nullptr;
  const std::byte* code = nullptr;
  uint32_t size = 0;
  std::vector<FrameRoot> frameRoots;  // live at every safepoint and fault
  std::vector<Safepoint> safepoints;  // ascending
  std::vector<FrameRoot> safepointRoots;
  std::vector<CodeRange> ranges;  // ascending, from 0
  std::vector<SourcePosition> positions;
  std::vector<HandlerClause> clauses;
};

}  // namespace cilbridge::vm
