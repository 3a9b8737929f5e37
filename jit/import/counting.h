#pragma once

// What quick code does to find out that it is hot, and to move on.

#include <vector>

#include "jit/import/frame.h"

namespace cilbridge::jit {

// Each counts down, without synchronization; code asks the compiler for help when one falls below zero.
struct Counters {
  int32_t calls;
  int32_t iterations;
};

// Optimized code for a running loop takes the address table of Variables, and returns the method's result.
types::Signature loopEntrySignature(Context& context, types::Method& method);

class Counting {
 public:
  Counting(Frame& frame, Counters& counters) : frame_(frame), context_(frame.context), counters_(counters) {}

  void countCall();
  void countIteration(uint32_t ilOffset);
  void finish();

 private:
  Test countDown(int32_t& counter);

  Frame& frame_;
  Context& context_;
  Counters& counters_;
  Block* handOver_ = nullptr;
  std::vector<Value*> loopOffsets_;
};

}  // namespace cilbridge::jit
