#pragma once

#include <fmt/core.h>

#include <optional>
#include <span>
#include <vector>

#include "metadata/il.h"
#include "runtime/verifier/assignment.h"
#include "runtime/verifier/counters.h"
#include "runtime/verifier/members.h"
#include "runtime/verifier/variables.h"
#include "runtime/verifier/verifier.h"

namespace cilbridge::verifier {

using metadata::Instruction;
using metadata::Opcode;

// All that varies from one point of a method to another.
struct State {
  std::vector<Value> stack;
  CellContents cells;
  Bounds bounds;
  bool isThisReady = true;  // false in a class's constructor until it has called another
};

struct Prefixes {
  Type* constrained = nullptr;
  bool isTail = false;
  bool isReadonly = false;
};

// The method that is being verified, as it stands at one instruction.
class Frame {
 public:
  Frame(Method& verified, Members& known);

  // Verification goes on after this, so that an invalid instruction further on is still found.
  template <class... Arguments>
  void unverifiable(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (!finding)
      finding = {Verdict::Unverifiable, instruction.offset, explain(format, fmt::make_format_args(arguments...))};
  }
  template <class... Arguments>
  [[noreturn]] void invalid(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    throwInvalid(explain(format, fmt::make_format_args(arguments...)));
  }
  void mismatch(Fit fit, std::string_view expected, const Value& found);
  // Invalid, unless the value is of a generic parameter, for which some instantiation may be right.
  void wrongKind(std::string_view expected, const Value& found);

  void push(const Value& value);
  const Value& peek(size_t depth = 0) const;
  Value pop();     // for any ordinary use
  Value popRaw();  // also a stack block, or `this` before it is ready
  void checkUsable(const Value& value);
  void popIndex();
  Value popObject();

  void expect(const Value& value, Type& type);  // checks its type alone
  void expectAccess(const Value& address, Access allowed);
  void expectLifetime(Lifetime lifetime, Lifetime limit, std::string_view destination);

  // Through the address of a ref struct; for any other they do nothing.
  Lifetime lifetimeAt(const Value& address) const { return Variables::lifetimeAt(address, state.cells); }
  void storeAt(const Value& address, Lifetime lifetime, bool replacesAll);

  // The instruction's operand, checked for access and constraints.
  Type& typeOperand();
  Method& methodOperand();
  Field& fieldOperand();
  void checkOperand(Type& type);
  void checkOperand(Method& target);
  void checkOperand(Field& field);
  void checkProtectedAccess(const Value& receiver, Type& owner, uint32_t attributes);

  types::Member resolve(metadata::Token token) const;
  Instruction instructionAt(uint32_t offset) const;  // canonical; a nop past the end
  Instruction before(size_t distance) const;         // in the same block; else a nop
  Type& core(CoreType type) const { return method.owner().system().core(type); }
  bool isUnreadyThis(const Value& value) const { return value.isThis && !state.isThisReady; }

  Method& method;
  Members& members;
  const Contract& contract;
  const metadata::MethodBody body;
  const std::vector<Type*> locals;
  const metadata::IlScan scan;
  Variables variables;
  Counters counters;
  bool followsCounters = false;  // few methods need it, so it is left to a second attempt
  bool needsCounters = false;

  State state;
  Instruction instruction;
  std::vector<uint32_t> trail;  // the offsets of those before it in its block, without their prefixes
  Prefixes prefixes;
  uint64_t epoch = 1;                // advances wherever a variable may have changed
  std::optional<size_t> copyOfThis;  // a local that holds `this` from the first block on
  std::optional<Finding> finding;

 private:
  std::string explain(fmt::string_view format, fmt::format_args arguments) const;
  [[noreturn]] void throwInvalid(const std::string& message) const;
};

}  // namespace cilbridge::verifier
