#include "jit/x64/register_allocator.h"

#include <bit>

#include "metadata/error.h"

namespace cilbridge::jit {

namespace {

constexpr uint32_t kNever = UINT32_MAX;
constexpr uint64_t kBeyondLoop = uint64_t{1} << 32;

Register lowestOf(RegisterSet set) { return Register(std::countr_zero(set)); }

}  // namespace

RegisterAllocator::RegisterAllocator(const Graph& graph, const Liveness& liveness, FrameLayout& frame,
                                     CodeWriter& writer)
    : liveness_(liveness),
      frame_(frame),
      writer_(writer),
      // A filter runs while the spills of the call that threw are still reported.
      reusesSpillSlots_(std::all_of(graph.handlers.begin(), graph.handlers.end(),
                                    [](const Handler& handler) { return handler.filter == nullptr; })),
      states_(graph.valueCount()) {}

void RegisterAllocator::enterBlock(const Block& block, std::span<const Residence> residences) {
  forgetRegisters();
  for (const Value* value : live_) states_[value->id].isLive = false;
  live_.clear();
  block_ = &block;
  for (const Residence& residence : residences) {
    State& state = states_[residence.value->id];
    state.isLive = true;
    state.isSpilled = residence.isSpilled;
    if (residence.reg != Register::None) assign(residence.value, residence.reg);
    live_.push_back(residence.value);
  }
  for (const Block* successor : block.successors) {
    for (const Value* value : liveness_.liveInto(*successor)) states_[value->id].liveOutOf = &block;
  }
  for (const Value* value : block.values) {
    if (value->plan == nullptr) continue;
    const auto operands = value->operands.last(value->plan->locations.size());
    for (size_t i = operands.size(); i-- > 0;) suggest(operands[i], value->plan->locations[i].reg);
  }
}

void RegisterAllocator::begin(const Value& instruction, uint32_t time) {
  instruction_ = &instruction;
  time_ = time;
}

void RegisterAllocator::finish() {
  locked_ = 0;
  for (const Value* operand : instruction_->operands) {
    if (diesHere(operand)) release(operand);
  }
  if (instruction_->kind == Kind::Void) return;
  State& state = states_[instruction_->id];
  CILBRIDGE_CHECK(state.reg != Register::None, "an instruction left its result nowhere");
  state.isLive = true;
  live_.push_back(instruction_);
  if (diesHere(instruction_)) release(instruction_);
}

uint32_t RegisterAllocator::nextUseFrom(const Value& value, uint32_t time) const {
  const std::span<const uint32_t> uses = liveness_.usesOf(value);
  const auto next = std::lower_bound(uses.begin(), uses.end(), time);
  return next != uses.end() ? *next : kNever;
}

bool RegisterAllocator::diesHere(const Value* operand) const {
  return !operand->isFloating() && states_[operand->id].liveOutOf != block_ &&
         nextUseFrom(*operand, time_ + 1) > liveness_.endOf(*block_);
}

uint64_t RegisterAllocator::distanceToNextUse(const Value& value) const {
  const uint32_t next = nextUseFrom(value, time_);
  if (block_->loop == nullptr) return next - time_;
  const Liveness::LoopSpan& loop = liveness_.spanOf(block_->loop);
  if (next <= loop.end || time_ > loop.end) return next - time_;
  const uint32_t nextIteration = nextUseFrom(value, loop.start);
  return nextIteration < time_ ? (loop.end - time_) + (nextIteration - loop.start) : kBeyondLoop + next;
}

Register RegisterAllocator::take(Kind kind, Register wanted) {
  Register chosen = Register::None;
  if (const RegisterSet free = freeRegisters(kind); free != 0) {
    chosen = (free & setOf(wanted)) != 0 ? wanted : lowestOf(free);
  } else {
    uint64_t best = 0;
    for (RegisterSet rest = registersFor(kind) & ~locked_; rest != 0; rest &= rest - 1) {
      const Value* holder = holders_[size_t(lowestOf(rest))];
      const uint64_t score = (distanceToNextUse(*holder) + 1) * (states_[holder->id].isSpilled ? 2 : 1);
      if (score <= best) continue;
      best = score;
      chosen = lowestOf(rest);
    }
    spill(holders_[size_t(chosen)]);
    vacate(chosen);
  }
  locked_ |= setOf(chosen);
  return chosen;
}

void RegisterAllocator::assign(const Value* value, Register reg) {
  holders_[size_t(reg)] = value;
  states_[value->id].reg = reg;
  occupied_ |= setOf(reg);
}

void RegisterAllocator::vacate(Register reg) {
  states_[holders_[size_t(reg)]->id].reg = Register::None;
  occupied_ &= ~setOf(reg);
}

int32_t RegisterAllocator::spillOffsetOf(const Value* value) {
  int32_t& offset = states_[value->id].spillOffset;
  if (offset != 0) return offset;
  std::vector<int32_t>& free = freeSpillOffsetsFor(value->kind);
  if (free.empty() || value->op == Op::Phi) return offset = frame_.newSpill(value->kind);
  offset = free.back();
  free.pop_back();
  return offset;
}

void RegisterAllocator::spill(const Value* value) {
  State& state = states_[value->id];
  if (state.isSpilled) return;
  writer_.store(x86::ptr(x86::rbp, spillOffsetOf(value)), {.reg = state.reg, .kind = value->kind});
  state.isSpilled = true;
}

void RegisterAllocator::release(const Value* value) {
  State& state = states_[value->id];
  if (state.reg != Register::None) vacate(state.reg);
  const bool isLocal = value->op != Op::Phi && !liveness_.crossesBlocks(*value);
  if (state.isLive && state.isSpilled && isLocal && reusesSpillSlots_) {
    freeSpillOffsetsFor(value->kind).push_back(state.spillOffset);
  }
  state.isLive = false;
}

Place RegisterAllocator::placeOf(const Value* operand) const {
  if (operand->isFloating()) return {.floating = operand, .kind = operand->kind};
  const State& state = states_[operand->id];
  CILBRIDGE_CHECK(state.isLive && (state.reg != Register::None || state.isSpilled),
                  "a value is used where it is not live");
  return {.reg = state.reg, .frameOffset = state.reg == Register::None ? state.spillOffset : 0, .kind = operand->kind};
}

Place RegisterAllocator::hold(const Value* operand) {
  const Place place = placeOf(operand);
  locked_ |= setOf(place.reg);
  return place;
}

Register RegisterAllocator::use(const Value* operand) {
  const Place place = hold(operand);
  if (place.reg != Register::None) return place.reg;
  const Register reg = take(operand->kind, states_[operand->id].hint);
  writer_.load(reg, place);
  if (!operand->isFloating()) assign(operand, reg);
  return reg;
}

void RegisterAllocator::reserve(Register reg) {
  locked_ |= setOf(reg);
  if ((occupied_ & setOf(reg)) == 0) return;
  const Value* holder = holders_[size_t(reg)];
  const RegisterSet free = freeRegisters(holder->kind);
  if (free == 0) spill(holder);
  vacate(reg);
  if (free == 0) return;
  // The highest, since the registers that instructions insist on are the lowest.
  const auto refuge = Register(std::bit_width(free) - 1);
  writer_.load(refuge, {reg});
  assign(holder, refuge);
}

Register RegisterAllocator::define() {
  for (const Value* operand : instruction_->operands) {
    const Register reg = states_[operand->id].reg;
    if (reg == Register::None || !diesHere(operand)) continue;
    vacate(reg);
    locked_ &= ~setOf(reg);
  }
  return defineApart();
}

Register RegisterAllocator::defineApart() {
  const Register reg = take(instruction_->kind, states_[instruction_->id].hint);
  defineIn(reg);
  return reg;
}

Register RegisterAllocator::defineAsCopyOf(const Value* operand) {
  const Place source = hold(operand);
  if (source.reg != Register::None && diesHere(operand) &&
      livesInXmm(operand->kind) == livesInXmm(instruction_->kind)) {
    vacate(source.reg);
    defineIn(source.reg);
    return source.reg;
  }
  const Register reg = defineApart();
  writer_.load(reg, source);
  return reg;
}

void RegisterAllocator::defineIn(Register reg) {
  CILBRIDGE_CHECK((occupied_ & setOf(reg)) == 0, "a result overwrites a live value");
  assign(instruction_, reg);
  locked_ |= setOf(reg);
}

void RegisterAllocator::spillAcrossCall() {
  for (RegisterSet rest = occupied_; rest != 0; rest &= rest - 1) {
    const Value* holder = holders_[size_t(lowestOf(rest))];
    if (!diesHere(holder)) spill(holder);
  }
}

void RegisterAllocator::forgetRegisters() {
  while (occupied_ != 0) vacate(lowestOf(occupied_));
  locked_ = 0;
}

LiveRoots RegisterAllocator::liveRoots() {
  std::erase_if(live_, [&](const Value* value) { return !states_[value->id].isLive; });
  LiveRoots roots;
  for (const Value* value : live_) {
    if (!isTraced(value->kind) || diesHere(value)) continue;
    const State& state = states_[value->id];
    const bool isReference = value->kind == Kind::Ref;
    (isReference ? roots.referenceRegisters : roots.interiorRegisters) |= setOf(state.reg);
    if (state.isSpilled)
      roots.inFrame.push_back({state.spillOffset, isReference ? vm::RootKind::Reference : vm::RootKind::Interior});
  }
  return roots;
}

Residence RegisterAllocator::residenceOf(const Value* value) const {
  return {value, states_[value->id].reg, states_[value->id].isSpilled};
}

void RegisterAllocator::suggest(const Value* value, Register reg) {
  if (states_[value->id].hint == Register::None) states_[value->id].hint = reg;
}

}  // namespace cilbridge::jit
