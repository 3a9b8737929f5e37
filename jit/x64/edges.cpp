#include "jit/x64/edges.h"

#include <bit>

#include "jit/ir/control_flow.h"

namespace cilbridge::jit {

namespace {

constexpr int kRegistersForTemporaries = 3;
constexpr int kRoomForConstants = 1;
constexpr size_t kMostValuesSteered = 32;

RegisterSet registersOf(std::span<const Residence> residences) {
  RegisterSet taken = 0;
  for (const Residence& residence : residences) taken |= setOf(residence.reg);
  return taken;
}

// The highest, which instructions and calls are least likely to want.
Register anyFree(Kind kind, RegisterSet taken) {
  const RegisterSet free = registersFor(kind) & ~taken;
  return free != 0 ? Register(std::bit_width(free) - 1) : Register::None;
}

}  // namespace

// Gives the registers to what the loop uses most. What it may have to evict is stored now, and not on every iteration.
void Edges::fitToLoop(const Block& header, std::vector<Residence>& residences) const {
  const Liveness::LoopSpan& loop = liveness_.spanOf(header.loop);
  const auto usesInLoop = [&](const Residence& residence) {
    const std::span<const uint32_t> uses = liveness_.usesOf(*residence.value);
    return std::upper_bound(uses.begin(), uses.end(), loop.end) -
           std::lower_bound(uses.begin(), uses.end(), loop.start);
  };
  std::stable_sort(residences.begin(), residences.end(),
                   [&](const Residence& a, const Residence& b) { return usesInLoop(a) < usesInLoop(b); });

  // `room` is what the loop leaves free at its fullest, and `spare` what is free between its iterations.
  Liveness::Pressure spare = {std::popcount(kIntegerRegisters), std::popcount(kFloatRegisters)};
  Liveness::Pressure room = {spare[0] - loop.pressure[0], spare[1] - loop.pressure[1]};
  for (const Value* phi : header.phis()) spare[Liveness::registerClassOf(phi)]--;
  for (const Residence& residence : residences) {
    const size_t registers = Liveness::registerClassOf(residence.value);
    const bool isOutOfTheWay = residence.reg == Register::None && usesInLoop(residence) == 0;
    isOutOfTheWay ? room[registers]++ : spare[registers]--;
  }

  std::vector<Residence*> toLoad;
  for (Residence& residence : residences) {
    const size_t registers = Liveness::registerClassOf(residence.value);
    const bool isUsed = usesInLoop(residence) != 0;
    if (residence.reg == Register::None && !isUsed) continue;
    if (loop.hasHotCall ||
        (room[registers] < kRoomForConstants && (!isUsed || spare[registers] < kRegistersForTemporaries))) {
      residence = {residence.value, Register::None, true};
      room[registers]++;
      spare[registers]++;
    } else if (residence.reg == Register::None) {
      toLoad.push_back(&residence);
    }
  }
  for (Residence* residence : toLoad) residence->reg = anyFree(residence->value->kind, registersOf(residences));
  for (Residence& residence : residences) {
    residence.isSpilled |= room[Liveness::registerClassOf(residence.value)] < kRoomForConstants;
  }
}

// What goes round a loop should come back in the register that it left in, whatever else wants it elsewhere.
void Edges::steerTowards(const Value& phi, Register reg) {
  const Block& header = *phi.block;
  std::vector<const Value*> pending(phi.operands.begin(), phi.operands.end());
  for (size_t i = 0; i < std::min(pending.size(), kMostValuesSteered); i++) {
    const Value* value = pending[i];
    if (value->isFloating() || value == &phi || !contains(header.loop, value->block)) continue;
    allocator_.insistOn(value, reg);
    if (value->op == Op::Phi && value->block != &header) {
      pending.insert(pending.end(), value->operands.begin(), value->operands.end());
    }
  }
}

std::vector<Residence> Edges::decideEntry(const Block& block, size_t edge) {
  std::vector<Residence> residences;
  residences.reserve(liveness_.liveInto(block).size() + block.phis().size());
  for (const Value* value : liveness_.liveInto(block)) residences.push_back(allocator_.residenceOf(value));
  if (block.isLoopHeader()) fitToLoop(block, residences);

  RegisterSet taken = registersOf(residences);
  const size_t firstPhi = residences.size();
  for (const Value* phi : block.phis()) {
    const auto ifFree = [&](Register reg) { return (taken & setOf(reg)) == 0 ? reg : Register::None; };
    Register reg = block.loop != nullptr ? ifFree(allocator_.hintFor(phi)) : Register::None;
    if (reg == Register::None) reg = ifFree(allocator_.placeOf(phi->operand(edge)).reg);
    residences.push_back({phi, reg, false});
    taken |= setOf(reg);
  }
  for (Residence& residence : std::span(residences).subspan(firstPhi)) {
    if (residence.reg == Register::None) residence.reg = anyFree(residence.value->kind, taken);
    residence.isSpilled = residence.reg == Register::None;
    taken |= setOf(residence.reg);
    for (const Value* operand : residence.value->operands) allocator_.suggest(operand, residence.reg);
    if (block.isLoopHeader()) steerTowards(*residence.value, residence.reg);
  }
  return residences;
}

std::vector<Move> Edges::movesFor(const Block& from, const Block& to) {
  const size_t edge = to.phis().empty() ? 0 : to.indexOfPredecessor(&from);
  std::optional<std::vector<Residence>>& entry = entries_[to.order];
  if (!entry) entry = decideEntry(to, edge);

  std::vector<Move> moves;
  for (const Residence& wanted : *entry) {
    const bool isOwnPhi = wanted.value->op == Op::Phi && wanted.value->block == &to;
    const Value* source = isOwnPhi ? wanted.value->operand(edge) : wanted.value;
    const Place place = allocator_.placeOf(source);
    if (wanted.reg != Register::None && wanted.reg != place.reg) moves.push_back({{wanted.reg}, place});
    if (wanted.isSpilled && !(source == wanted.value && allocator_.residenceOf(source).isSpilled)) {
      moves.push_back({{.frameOffset = allocator_.spillOffsetOf(wanted.value)}, place});
    }
  }
  return moves;
}

std::span<const Residence> Edges::entryOf(const Block& block) const {
  const std::optional<std::vector<Residence>>& entry = entries_[block.order];
  return entry ? std::span<const Residence>(*entry) : std::span<const Residence>();
}

}  // namespace cilbridge::jit
