#include "runtime/verifier/raw_memory.h"

namespace cilbridge::verifier {

namespace {

Extent sizeOf(Type& type) { return type.containsGenericParameters() ? Extent{1, &type} : Extent{type.size()}; }

std::optional<Extent> multiply(const std::optional<Extent>& left, const std::optional<Extent>& right) {
  if (!left || !right || (left->unit != nullptr && right->unit != nullptr) ||
      (left->symbol != 0 && right->symbol != 0)) {
    return std::nullopt;
  }
  const uint64_t factor = uint64_t{left->factor} * right->factor;
  if (factor > INT32_MAX) return std::nullopt;
  return Extent{uint32_t(factor), left->unit != nullptr ? left->unit : right->unit, left->symbol + right->symbol};
}

std::optional<Extent> numberIn(const Value& value) {
  return value.isIndex() && !value.isStackBlock ? value.extent : std::nullopt;
}

bool hasRoomFor(const Value& memory, const std::optional<Extent>& needed) {
  if (!memory.extent || !needed) return false;
  const Extent& room = *memory.extent;
  return needed->factor == 0 ||
         (room.unit == needed->unit && room.symbol == needed->symbol && room.factor >= needed->factor);
}

bool isConstantData(const Value& value) { return value.kind == Kind::Address && value.extent; }

bool isCoreSpan(Type& type, std::string_view name) {
  return type.name() == name && type.nameSpace() == "System" && &type.module()->assembly() == &type.system().coreLib();
}

Method* methodCalledBy(const Frame& frame, const Instruction& instruction) {
  return instruction.opcode == Opcode::Call ? std::get<Method*>(frame.resolve(instruction.token)) : nullptr;
}

// Constants wider than a byte are copied, in the machine's byte order, from where this sequence leads:
//   ldtoken data; call RuntimeHelpers.CreateSpan; stloc s; ldloca s; ldc.i4.0; call get_Item; ldc.i4 size; cpblk
std::optional<Extent> sizeOfDataInSpan(const Frame& frame) {
  enum Distance : size_t { Size = 1, GetItem, Index, Ldloca, Stloc, CreateSpan, Ldtoken };
  const auto is = [&](Distance distance, Opcode opcode) { return frame.before(distance).opcode == opcode; };
  if (!is(Ldtoken, Opcode::Ldtoken) || !is(Stloc, Opcode::Stloc) || !is(Ldloca, Opcode::Ldloca) ||
      !is(Index, Opcode::LdcI4) || !is(Size, Opcode::LdcI4) ||
      frame.before(Stloc).integer != frame.before(Ldloca).integer || frame.before(Index).integer != 0) {
    return std::nullopt;
  }
  const Method* create = methodCalledBy(frame, frame.before(CreateSpan));
  const Method* getItem = methodCalledBy(frame, frame.before(GetItem));
  Type& helpers = frame.method.owner().system().coreType("System.Runtime.CompilerServices", "RuntimeHelpers");
  const types::Member data = frame.resolve(frame.before(Ldtoken).token);
  if (create == nullptr || &create->owner() != &helpers || create->name() != "CreateSpan" || getItem == nullptr ||
      !isCoreSpan(getItem->owner(), "ReadOnlySpan`1") || getItem->name() != "get_Item" ||
      !std::holds_alternative<Field*>(data) || !std::get<Field*>(data)->hasInitialData()) {
    return std::nullopt;
  }
  return Extent{uint32_t(std::get<Field*>(data)->initialData().size())};
}

void expectPointer(Frame& frame, const Value& value) {
  if (!value.isIndex() && value.kind != Kind::Address) frame.wrongKind("an address", value);
}

}  // namespace

bool mayLieWithinStackAllocation(Opcode opcode) {
  using enum Opcode;
  return opcode == Ldloc || opcode == Ldarg || opcode == LdcI4 || opcode == ConvU || opcode == Sizeof ||
         opcode == MulOvfUn || opcode == Localloc || opcode == Dup || opcode == Nop;
}

Extent extentOfVariable(const Frame& frame, size_t index) {
  return {.factor = 1, .symbol = frame.epoch * frame.scan.variables.size() + index};
}

std::optional<Extent> productOf(const Value& left, const Value& right, Opcode multiplication) {
  const std::optional<Extent> product = multiply(numberIn(left), numberIn(right));
  if (!product || multiplication == Opcode::MulOvfUn) return product;
  // An unchecked product may wrap, but not a constant times a size in 64 bits.
  const bool isWide = left.kind == Kind::NativeInt || right.kind == Kind::NativeInt;
  return product->symbol == 0 && (product->unit == nullptr || isWide) ? product : std::nullopt;
}

void loadSize(Frame& frame) {
  Type& type = frame.typeOperand();
  frame.push({.kind = Kind::Int32, .extent = frame.scan.hasLocalloc ? std::optional(sizeOf(type)) : std::nullopt});
}

void allocateStackBlock(Frame& frame) {
  const std::optional<Extent> size = numberIn(frame.peek());
  frame.popIndex();
  if (!frame.state.stack.empty())
    frame.invalid("expected only the size on the stack, found {} too", describe(frame.peek()));
  frame.push({.kind = Kind::NativeInt, .isStackBlock = true, .extent = size});
}

void fillBlock(Frame& frame) {
  const std::optional<Extent> size = numberIn(frame.peek());
  frame.popIndex();
  Value source = frame.pop();
  const Value target = frame.popRaw();
  const bool copies = frame.instruction.opcode == Opcode::Cpblk;
  if (copies) {
    expectPointer(frame, source);
    if (!source.extent) source.extent = sizeOfDataInSpan(frame);
  } else if (!source.isIndex()) {
    frame.wrongKind("int32", source);
  }
  expectPointer(frame, target);
  if (!target.isStackBlock || !hasRoomFor(target, size) ||
      (copies && !(isConstantData(source) && hasRoomFor(source, size)))) {
    frame.unverifiable("it verifies only where it fills memory from localloc with constants, within bounds");
  }
}

bool tryAdvanceInStackBlock(Frame& frame) {
  const std::optional<Extent> offset = numberIn(frame.peek());
  if (!frame.peek(1).isStackBlock || !offset || offset->symbol != 0 || !hasRoomFor(frame.peek(1), offset)) return false;
  frame.popRaw();
  frame.state.stack.back().extent->factor -= offset->factor;
  return true;
}

bool tryStoreInStackBlock(Frame& frame, Type& type) {
  if (!frame.peek(1).isStackBlock) return false;
  frame.expect(frame.pop(), type);
  if (!hasRoomFor(frame.popRaw(), sizeOf(type)))
    frame.unverifiable("the store may lie outside the memory from localloc");
  return true;
}

// The constructor itself refuses a negative length, and elements that hold references.
bool tryWrapInSpan(Frame& frame, Method& constructor) {
  Type& span = constructor.owner();
  const types::TypeList parameters = constructor.signature().parameters;
  if (parameters.size() != 2 || parameters[0]->kind() != types::TypeKind::Pointer) return false;
  const Value memory = frame.peek(1);
  const bool isReadOnly = isCoreSpan(span, "ReadOnlySpan`1");
  if (memory.isStackBlock ? !isReadOnly && !isCoreSpan(span, "Span`1") : !isReadOnly || !isConstantData(memory))
    return false;

  const Value length = frame.pop();
  frame.popRaw();
  if (length.kind != Kind::Int32) frame.mismatch(length.isIndex() ? Fit::Unverifiable : Fit::Invalid, "int32", length);
  if (!hasRoomFor(memory, multiply(numberIn(length), sizeOf(*span.typeArguments().front())))) {
    frame.unverifiable("the span may be longer than its memory");
  }
  frame.push(valueOf(span, {memory.isStackBlock ? Lifetime::Local : Lifetime::Lasting}));
  return true;
}

}  // namespace cilbridge::verifier
