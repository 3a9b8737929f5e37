#include "jit/import/handlers.h"

#include <utility>

#include "jit/import/values.h"

namespace cilbridge::jit {

namespace {

using SourceKind = metadata::ExceptionClause::Kind;
using HandlerKind = vm::HandlerClause::Kind;

HandlerKind handlerKindOf(SourceKind kind) {
  if (kind == SourceKind::Catch) return HandlerKind::Catch;
  return kind == SourceKind::Filter ? HandlerKind::Filter : HandlerKind::Cleanup;
}

}  // namespace

Handlers::Handlers(Frame& frame, const Regions& regions, IlBlocks& blocks)
    : frame_(frame),
      context_(frame.context),
      regions_(regions),
      blocks_(blocks),
      clauses_(frame.source.body().clauses),
      states_(clauses_.size()) {
  for (size_t i = 0; i < clauses_.size(); i++) {
    Handler handler{.kind = handlerKindOf(clauses_[i].kind), .next = regions.clauseAfter(i)};
    if (handler.kind == HandlerKind::Catch) handler.catchType = &frame.source.resolveType(clauses_[i].catchType).load();
    context_.graph.handlers.push_back(handler);
    states_[i].exception = newTemporary(context_, context_.core(types::CoreType::Object));
  }
}

void Handlers::openAround(const Block& block) {
  if (clauses_.empty()) return;
  std::vector<Handler>& handlers = context_.graph.handlers;
  Block* const resume = context_.builder.block;
  const EvaluationStack stack = std::exchange(frame_.stack, {});
  for (int32_t i = block.clause; i >= 0 && handlers[i].landing == nullptr; i = handlers[i].next) {
    if (handlers[i].kind == HandlerKind::Cleanup) {
      openCleanup(i);
      continue;
    }
    openCatch(i, handlers[i].landing, clauses_[i].handlerOffset);
    if (handlers[i].kind == HandlerKind::Filter) openCatch(i, handlers[i].filter, clauses_[i].filterOffset);
  }
  frame_.stack = stack;
  context_.builder.block = resume;
}

Block* Handlers::beginLanding(uint32_t offset) {
  return context_.builder.block = context_.graph.newBlock(regions_.clauseAt(offset));
}

void Handlers::openCatch(size_t index, Block*& root, uint32_t offset) {
  Builder& builder = context_.builder;
  root = beginLanding(offset);
  Value* exception = builder.incoming(Kind::Ref, Register::Rax);
  if (frame_.scan.hasRethrow) builder.store(Storage::Reference, states_[index].exception, 0, exception);
  frame_.stack = {Operand::reference(exception, context_.graph.handlers[index].catchType)};
  builder.jump(blocks_.reach(offset));
  frame_.stack.clear();
}

void Handlers::openCleanup(size_t index) {
  Builder& builder = context_.builder;
  State& state = states_[index];
  state.unwindState = newTemporary(context_, context_.core(types::CoreType::IntPtr));
  state.continuation = newTemporary(context_, context_.core(types::CoreType::Int32));
  context_.graph.handlers[index].landing = beginLanding(clauses_[index].handlerOffset);
  state.exit = builder.newBlock();

  Value* exception = builder.incoming(Kind::Ref, Register::Rax);
  Value* unwindState = builder.incoming(Kind::I64, Register::Rdx);
  builder.store(Storage::Reference, state.exception, 0, exception);
  builder.store(Storage::I8, state.unwindState, 0, unwindState);
  builder.block = enterCleanup(index);
  builder.raise(vm::Helper::ResumeUnwind, builder.load(Storage::Reference, state.exception),
                builder.load(Storage::I8, state.unwindState));
}

// Returns the block in which control goes on after the handler.
Block* Handlers::enterCleanup(size_t index) {
  Builder& builder = context_.builder;
  State& state = states_[index];
  builder.store(Storage::I4, state.continuation, 0, builder.int32(int32_t(state.continuations.size())));
  builder.jump(blocks_.reach(clauses_[index].handlerOffset));
  return state.continuations.emplace_back(context_.graph.newBlock(state.exit->clause));
}

void Handlers::leave(uint32_t from, uint32_t to) {
  regions_.checkLeave(from, to);
  frame_.stack.clear();
  for (const size_t index : regions_.finallysLeft(from, to)) context_.builder.block = enterCleanup(index);
  context_.builder.jump(blocks_.reach(to));
}

void Handlers::endFinally(uint32_t offset) {
  const std::optional<size_t> index = regions_.handlerAt(offset);
  if (!index || handlerKindOf(clauses_[*index].kind) != HandlerKind::Cleanup)
    refuseIl("endfinally is outside a finally or fault");
  context_.builder.jump(states_[*index].exit);
}

void Handlers::rethrow(uint32_t offset) {
  const std::optional<size_t> index = regions_.catchAt(offset);
  if (!index) refuseIl("rethrow is outside a catch");
  context_.builder.raise(vm::Helper::Rethrow, context_.builder.load(Storage::Reference, states_[*index].exception));
}

void Handlers::finish() {
  Builder& builder = context_.builder;
  for (const State& state : states_) {
    if (state.exit == nullptr) continue;
    builder.block = state.exit;
    builder.switchOn(builder.load(Storage::I4, state.continuation), state.continuations);
  }
}

}  // namespace cilbridge::jit
