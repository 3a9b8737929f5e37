#pragma once

#include <gmock/gmock.h>

#include "jit/ir/builder.h"
#include "jit/ir/checker.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/printer.h"

namespace cilbridge::jit {

// A method of an object and two integers, to be written by hand.
class GraphTest : public testing::Test {
 protected:
  GraphTest() {
    build.block = graph.entry = graph.newBlock(vm::kUnprotected);
    graph.positions.push_back({nullptr, 0, vm::SourcePosition::kNone});
    object = build.incoming(Kind::Ref, Register::Rdi);
    x = build.incoming(Kind::I32, Register::Rsi);
    y = build.incoming(Kind::I32, Register::Rdx);
  }

  Value* newVariable(uint32_t size = sizeof(int32_t)) { return graph.slotAddress(graph.newSlot(size)); }

  Value* returnValue(Value* result) {
    const Location location{Register::Rax};
    Value* instruction = build.make(Op::Return, Kind::Void, {result});
    instruction->plan = graph.keep(CallPlan{.locations = graph.keepAll<Location>({&location, 1})});
    return build.append(instruction);
  }

  // `for (i = first; i < limit; i += step) body(i)`, tested at its start.
  template <class Body>
  void countedLoop(Value* first, Value* limit, int32_t step, Body body) {
    Block* header = build.newBlock();
    Block* inside = build.newBlock();
    Block* after = build.newBlock();
    build.jump(header);
    build.block = header;
    Value* counter = graph.newPhi(header, Kind::I32, 2);
    build.branch({Condition::Lt, counter, limit}, inside, after);
    build.block = inside;
    body(counter);
    counter->operands[0] = first;
    counter->operands[1] = build.binaryWith(Op::Add, counter, step);
    build.jump(header);
    build.block = after;
  }

  void run(std::initializer_list<void (*)(Graph&)> passes) {
    orderBlocks(graph);
    for (const auto pass : passes) {
      pass(graph);
      ASSERT_EQ(findFlaw(graph), std::nullopt) << toText(graph);
    }
  }

  size_t count(Op op) const {
    size_t found = 0;
    for (const Block* block : graph.blocks) {
      for (const Value* value : block->values) found += value->op == op ? 1 : 0;
    }
    return found;
  }

  Graph graph;
  Builder build{graph};
  Value* object;
  Value* x;
  Value* y;
};

}  // namespace cilbridge::jit
