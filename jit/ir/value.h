#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/types/type.h"
#include "runtime/vm/calling_convention.h"
#include "runtime/vm/thread_context.h"

namespace cilbridge::jit {

using types::Storage;
using vm::Register;

struct Block;
struct Slot;

// An I32 always has zeros in the upper half of its register. The collector updates every Ref and ByRef.
enum class Kind : uint8_t { Void, I32, I64, F32, F64, Ref, ByRef, V128, V256 };

constexpr bool isFloat(Kind kind) { return kind == Kind::F32 || kind == Kind::F64; }
constexpr bool isVector(Kind kind) { return kind == Kind::V128 || kind == Kind::V256; }
constexpr bool livesInXmm(Kind kind) { return isFloat(kind) || isVector(kind); }
constexpr bool isInteger(Kind kind) { return kind == Kind::I32 || kind == Kind::I64; }
constexpr bool isTraced(Kind kind) { return kind == Kind::Ref || kind == Kind::ByRef; }
constexpr bool isWide(Kind kind) { return kind != Kind::I32 && kind != Kind::F32; }

Kind kindOf(Storage storage);
Storage storageOf(Kind kind);
uint32_t sizeOf(Storage storage);

// As in IL, "Un" means unsigned for integers and "or unordered" for floats. Ne holds for NaN and Eq does not.
enum class Condition : uint8_t { Eq, Ne, Lt, Le, Gt, Ge, LtUn, LeUn, GtUn, GeUn };

Condition negate(Condition condition, Kind operands);
Condition mirror(Condition condition);  // the same test with its operands exchanged

enum Trait : uint8_t {
  kPure = 0,
  kPlaced = 1,     // the result depends on where it stands, so equal ones are not merged
  kEffect = 2,     // stays even if unused
  kWrites = 4,     // may change any memory
  kSafepoint = 8,  // the collector may run
  kClobbers = 16,  // no register survives it
  kTerminator = 32,
};

enum class Op : uint8_t {
#define CILBRIDGE_OP(name, traits) name,
#include "jit/ir/ops.def"
#undef CILBRIDGE_OP
};

std::string_view nameOf(Op op);

constexpr bool hasTrait(Op op, unsigned trait) {
  constexpr uint8_t kTraits[] = {
#define CILBRIDGE_OP(name, traits) (traits),
#include "jit/ir/ops.def"
#undef CILBRIDGE_OP
  };
  return (kTraits[size_t(op)] & trait) != 0;
}

// What an address in compiled code stands for, so that the code can be bound again in another process.
struct Symbol {
  enum class Role : uint8_t {
    Type,
    AllocatedType,  // one that has been prepared for instances
    TypeHandle,
    RuntimeType,
    InitializedFlag,
    Method,
    Entry,
    BoxedEntry,
    UnmanagedEntry,
    OpenDelegateThunk,
    Counter,
    Field,
    Static,
    ThreadStaticOffset,  // into ThreadContext::threadStatics
    String,
    NativeFunction,
    NativePlan,
  };

  Role role;
  const void* subject;  // the Type, Method, Field or Signature; for a string or a native function, its address

  template <class T>
  T& as() const {
    return *static_cast<T*>(const_cast<void*>(subject));
  }
};

// Where a call wants one operand. With a block size, the operand is the address of bytes to copy onto the stack.
struct Location {
  Register reg = Register::None;
  uint32_t stackOffset = 0;
  uint32_t blockSize = 0;
};

struct CallPlan {
  types::Convention convention = types::Convention::Managed;
  std::span<const Location> locations;  // of the operands after the target; of all of a Return's
  uint32_t stackSize = 0;
  uint8_t sseRegisters = 0;
};

// An instruction and its result, in SSA form. Constants and slot addresses belong to no block.
struct Value {
  enum Flag : uint8_t {
    kNonNull = 1,
    kNonNegative = 2,
    kCannotFault = 4,
    kInvariant = 8,  // a load that gives the same result wherever it is repeated
    kVolatile = 16,
    kElement = 32,  // an address inside an array's elements
    kUnsigned = 64,
    kZeroed = 128,
  };

  Op op = Op::Constant;
  Kind kind = Kind::Void;
  Condition condition = Condition::Eq;
  Storage storage = Storage::Void;
  uint8_t flags = 0;
  uint8_t shift = 0;  // of an address's index
  Register reg = Register::None;
  vm::Helper helper = vm::Helper::Poll;
  uint32_t id = 0;
  uint32_t position = 0;
  int64_t constant = 0;  // a constant's bits, an offset, a size or a vm::Fault
  std::span<Value*> operands;
  Block* block = nullptr;
  Slot* slot = nullptr;
  const Symbol* symbol = nullptr;
  const CallPlan* plan = nullptr;
  Value* replacement = nullptr;  // takes over all uses; see Graph::applyReplacements

  Value* operand(size_t index) const { return operands[index]; }
  bool has(unsigned flag) const { return (flags & flag) != 0; }
  bool is(unsigned trait) const { return hasTrait(op, trait); }
  bool isFloating() const { return op == Op::Constant || op == Op::SlotAddress; }
  bool isNumber() const { return op == Op::Constant && symbol == nullptr; }
  bool isNumber(int64_t number) const { return isNumber() && constant == number; }
  bool names(Symbol::Role role) const { return symbol != nullptr && symbol->role == role; }

  // Address, Load, Store and MarkCard mean base + (index << shift) + constant. An I32 index is unsigned.
  bool hasAddress() const { return op == Op::Address || op == Op::Load || op == Op::Store || op == Op::MarkCard; }
  Value* base() const { return operands[0]; }
  Value* index() const { return operands[1]; }
  bool isIndexed() const { return !index()->isNumber(0); }
  Value* stored() const { return operands[2]; }
};

// Those of a V128 or a float are padded with zeros.
using VectorBytes = std::array<uint8_t, 32>;
VectorBytes bytesOf(const Value& number);

// An access this close to a null base is sure to fault.
constexpr int64_t kNullPageSize = 4096;

inline Value* resolve(Value* value) {
  while (value->replacement != nullptr) value = value->replacement;
  return value;
}

// Identity, except that equal constants and slot addresses are the same.
bool isSame(const Value* a, const Value* b);
bool isNonNull(const Value* value);
bool hasEffect(const Value& value);
bool writesMemory(const Value& value);
bool checksForNull(const Value& value);  // faults if its first operand is null

}  // namespace cilbridge::jit
