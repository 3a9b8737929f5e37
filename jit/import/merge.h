#pragma once

#include <vector>

#include "jit/import/context.h"
#include "jit/import/operand.h"

namespace cilbridge::jit {

// Joins the paths inside one IL instruction, or the returns of an inlined method. Their operands have one shape.
class Merge {
 public:
  explicit Merge(Context& context) : context_(context) {}

  void arrive(const Operand& operand = {});  // ends the current path
  // Splits off a path that arrives at once if the test holds, and goes on where it does not.
  void arriveIf(Test test, const Operand& operand = {});
  Operand join();  // if nothing arrived, gives no operand and goes on in a dead end

 private:
  struct Arrival {
    Block* block;
    Operand operand;
  };

  Context& context_;
  std::vector<Arrival> arrivals_;
};

// Goes on in a cold block if the test holds; returns the block that follows in both cases.
Block* beginRarePath(Builder& builder, Test test);
void endRarePath(Builder& builder, Block* next);

}  // namespace cilbridge::jit
