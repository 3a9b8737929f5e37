#include "jit/ir/printer.h"

#include <asmjit/core/inst.h>
#include <fmt/core.h>

#include <bit>

#include "jit/ir/encoding.h"
#include "runtime/types/field.h"

namespace cilbridge::jit {

namespace {

constexpr const char* kKindNames[] = {"void", "i32", "i64", "f32", "f64", "ref", "byref", "v128", "v256"};
constexpr const char* kStorageNames[] = {"",   "i1", "u1",  "i2",    "u2",   "i4",   "i8",
                                         "r4", "r8", "ref", "byref", "v128", "v256", "struct"};
constexpr const char* kConditionNames[] = {"eq", "ne", "lt", "le", "gt", "ge", "lt.un", "le.un", "gt.un", "ge.un"};
constexpr const char* kFlagNames[] = {"nonnull",  "nonnegative", "nofault",  "invariant",
                                      "volatile", "element",     "unsigned", "zeroed"};

std::string symbolText(const Symbol& symbol) {
  using Role = Symbol::Role;
  switch (symbol.role) {
    case Role::Type:
    case Role::AllocatedType: return fmt::format("type({})", symbol.as<types::Type>().displayName());
    case Role::TypeHandle: return fmt::format("handle({})", symbol.as<types::Type>().displayName());
    case Role::RuntimeType: return fmt::format("typeof({})", symbol.as<types::Type>().displayName());
    case Role::InitializedFlag: return fmt::format("initialized({})", symbol.as<types::Type>().displayName());
    case Role::OpenDelegateThunk: return fmt::format("thunk({})", symbol.as<types::Type>().displayName());
    case Role::Method: return fmt::format("method({})", symbol.as<types::Method>().displayName());
    case Role::Entry:
    case Role::BoxedEntry:
    case Role::UnmanagedEntry: return fmt::format("entry({})", symbol.as<types::Method>().displayName());
    case Role::Counter: return "counter";
    case Role::Field: return fmt::format("field({})", symbol.as<types::Field>().displayName());
    case Role::Static:
    case Role::ThreadStaticOffset: return fmt::format("static({})", symbol.as<types::Field>().displayName());
    case Role::String: return fmt::format("string({})", symbol.subject);
    case Role::NativeFunction: return fmt::format("native({})", symbol.subject);
    case Role::NativePlan: return "plan";
  }
  return {};
}

std::string vectorText(const Value& constant) {
  const VectorBytes bytes = bytesOf(constant);
  std::string text = "0x";
  for (size_t i = sizeOf(storageOf(constant.kind)); i-- > 0;) text += fmt::format("{:02x}", bytes[i]);
  return text;
}

std::string encodingText(const Encoding& encoding) {
  asmjit::String name;
  asmjit::InstAPI::instIdToString(asmjit::Arch::kX64, encoding.mnemonic, name);
  const bool hasImmediate = encoding.immediate != Encoding::kNoImmediate;
  return fmt::format(".{}{}", name.data(), hasImmediate ? fmt::format(".{}", encoding.immediate) : "");
}

std::string operandText(const Value& value) {
  if (value.op == Op::SlotAddress) return fmt::format("&s{}+{}", value.slot->id, value.constant);
  if (value.op != Op::Constant) return fmt::format("v{}", value.id);
  if (value.symbol != nullptr) return symbolText(*value.symbol);
  if (value.kind == Kind::F32) return fmt::format("{:#}f", std::bit_cast<float>(int32_t(value.constant)));
  if (value.kind == Kind::F64) return fmt::format("{:#}", std::bit_cast<double>(value.constant));
  return isVector(value.kind) && value.constant != 0 ? vectorText(value) : std::to_string(value.constant);
}

std::string addressText(const Value& value) {
  std::string text = operandText(*value.base());
  if (value.isIndexed()) text += fmt::format(" + {}*{}", operandText(*value.index()), 1 << value.shift);
  if (value.constant != 0) text += fmt::format(" + {}", value.constant);
  return fmt::format(" [{}]", text);
}

std::string detailText(const Value& value) {
  switch (value.op) {
    case Op::Compare:
    case Op::Select:
    case Op::Check:
    case Op::Branch: return fmt::format(".{}", kConditionNames[size_t(value.condition)]);
    case Op::Machine:
    case Op::MachineAccess: return encodingText(encodingOf(value));
    case Op::Incoming: return fmt::format(".r{}", unsigned(value.reg));
    case Op::LoadOrAsk:
    case Op::LookUp:
    case Op::Ask:
    case Op::Throw: return fmt::format(".helper{}", unsigned(value.helper));
    default: return value.storage == Storage::Void ? "" : fmt::format(".{}", kStorageNames[size_t(value.storage)]);
  }
}

std::string blockList(std::span<Block* const> blocks) {
  std::string text;
  for (const Block* block : blocks) text += fmt::format(" b{}", block->id);
  return text;
}

}  // namespace

std::string toText(const Value& value) {
  std::string text =
      value.kind == Kind::Void ? "" : fmt::format("v{}: {} = ", value.id, kKindNames[size_t(value.kind)]);
  text += fmt::format("{}{}", nameOf(value.op), detailText(value));
  if (value.hasAddress()) text += addressText(value);
  for (const Value* operand : value.operands.subspan(value.hasAddress() ? 2 : 0)) text += " " + operandText(*operand);
  const bool isEncoded = value.op == Op::Machine || value.op == Op::MachineAccess;
  if (!value.hasAddress() && !isEncoded && value.constant != 0) text += fmt::format(" #{}", value.constant);
  for (size_t bit = 0; bit < std::size(kFlagNames); bit++) {
    if (value.has(1U << bit)) text += fmt::format(" !{}", kFlagNames[bit]);
  }
  return text;
}

std::string toText(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks) {
    text += fmt::format("b{}:", block->id);
    if (!block->predecessors.empty()) text += " from" + blockList(block->predecessors);
    if (block->clause != vm::kUnprotected) text += fmt::format(" clause {}", block->clause);
    text += block->isCold ? " cold\n" : "\n";
    for (const Value* value : block->values) {
      const bool hasTargets = value->is(kTerminator) && !block->successors.empty();
      text += fmt::format("  {}{}\n", toText(*value), hasTargets ? " ->" + blockList(block->successors) : "");
    }
  }
  return text;
}

}  // namespace cilbridge::jit
