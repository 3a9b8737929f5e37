#include "jit/x64/emitter.h"

#include <utility>

namespace cilbridge::jit {

bool isImmediate(const Value* value) {
  return value->isNumber() && !livesInXmm(value->kind) && std::in_range<int32_t>(value->constant);
}

asmjit::Operand Emitter::useAny(const Value* operand) const {
  if (isImmediate(operand)) return asmjit::Imm(operand->constant);
  if (livesInXmm(operand->kind) && operand->isFloating()) return writer.literal(*operand);
  const Place place = registers.hold(operand);
  if (place.floating != nullptr) {
    writer.load(Register::R11, place);
    return x86::r11;
  }
  if (place.reg == Register::None) return x86::ptr(x86::rbp, place.frameOffset, sizeOf(storageOf(operand->kind)));
  return operandFor(place.reg, operand->kind);
}

}  // namespace cilbridge::jit
