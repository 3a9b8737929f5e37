#include "runtime/verifier/counters.h"

#include <algorithm>

#include "runtime/verifier/frame.h"

namespace cilbridge::verifier {

namespace {

constexpr size_t kMaxCounters = 64;  // keeps the time linear
constexpr uint32_t kUnbounded = INT32_MAX;

bool mayBeCounter(const Frame& frame, const Instruction& load, const Instruction& next) {
  if (load.opcode != Opcode::Ldloc || next.opcode != Opcode::Call) return false;
  if (frame.scan.variables[frame.contract.parameters.size() + load.integer].isAddressTaken ||
      frame.locals[load.integer] != &frame.core(CoreType::Int32)) {
    return false;
  }
  const types::Member callee = frame.resolve(next.token);
  return std::holds_alternative<Method*>(callee) &&
         frame.members.contractOf(*std::get<Method*>(callee)).helper != nullptr;
}

}  // namespace

bool joinBounds(Bounds& into, const Bounds& arriving) {
  bool changed = false;
  for (size_t i = 0; i < into.size(); i++) {
    if (!into[i] || (arriving[i] && *arriving[i] <= *into[i])) continue;
    into[i] = arriving[i] ? std::optional(kUnbounded) : std::nullopt;
    changed = true;
  }
  return changed;
}

void Counters::find(const Frame& frame) {
  const size_t size = frame.body.code.size();
  for (Instruction at = frame.instructionAt(0); at.offset < size && count() < kMaxCounters;) {
    const Instruction next = frame.instructionAt(at.next);
    if (mayBeCounter(frame, at, next) && !indexOf(at.integer)) counters_.push_back({at.integer});
    at = next;
  }
  for (Instruction at = frame.instructionAt(0); at.offset < size; at = frame.instructionAt(at.next)) {
    const std::optional<size_t> index = at.opcode == Opcode::Stloc ? indexOf(at.integer) : std::nullopt;
    if (index) counters_[*index].stores.push_back(at.offset);
  }
  // A filter runs at no fixed point of the regions inside its try, so what it changes is not followed.
  for (const metadata::ExceptionClause& clause : frame.body.clauses) {
    if (clause.kind != metadata::ExceptionClause::Kind::Filter) continue;
    std::erase_if(counters_, [&](const Counter& counter) {
      return counter.isStoredIn(clause.filterOffset, clause.handlerOffset);
    });
  }
}

bool Counters::Counter::isStoredIn(uint32_t start, uint32_t end) const {
  const auto store = std::lower_bound(stores.begin(), stores.end(), start);
  return store != stores.end() && *store < end;
}

void Counters::noteStore(Frame& frame) const {
  const std::optional<size_t> index = indexOf(frame.instruction.integer);
  if (!index) return;
  std::optional<uint32_t>& bound = frame.state.bounds[*index];
  const Instruction addend = frame.before(2);
  const bool increments = loadedBefore(frame, 3) == index && addend.opcode == Opcode::LdcI4 && addend.integer == 1 &&
                          frame.before(1).opcode == Opcode::Add;
  bound = increments && bound && *bound < kUnbounded ? *bound + 1 : frame.peek().constant();
}

void Counters::noteBranchTaken(Frame& frame) const {
  if (counters_.empty() || frame.instruction.opcode != Opcode::Blt) return;
  const std::optional<size_t> index = loadedBefore(frame, 2);
  const Instruction limit = frame.before(1);
  if (index && frame.state.bounds[*index] && limit.opcode == Opcode::LdcI4 && limit.integer > 0) {
    frame.state.bounds[*index] = uint32_t(limit.integer - 1);
  }
}

std::optional<uint32_t> Counters::boundOfLastLoad(const Frame& frame) const {
  const std::optional<size_t> index = loadedBefore(frame, 1);
  return index ? frame.state.bounds[*index] : std::nullopt;
}

void Counters::forgetIfStoredIn(Bounds& bounds, uint32_t start, uint32_t length) const {
  for (size_t i = 0; i < count(); i++) {
    if (counters_[i].isStoredIn(start, start + length)) bounds[i].reset();
  }
}

std::optional<size_t> Counters::indexOf(int64_t local) const {
  for (size_t i = 0; i < count(); i++) {
    if (counters_[i].local == local) return i;
  }
  return std::nullopt;
}

std::optional<size_t> Counters::loadedBefore(const Frame& frame, size_t distance) const {
  const Instruction load = frame.before(distance);
  return load.opcode == Opcode::Ldloc ? indexOf(load.integer) : std::nullopt;
}

}  // namespace cilbridge::verifier
