#pragma once

#include <optional>
#include <vector>

#include "jit/import/context.h"
#include "jit/import/operand.h"
#include "metadata/il_scan.h"

namespace cilbridge::jit {

using metadata::VariableUse;

// A method's arguments and locals, numbered in that order.
class Variables {
 public:
  explicit Variables(Context& context) : context_(context) {}

  size_t count() const { return variables_.size(); }

  // An argument that never changes needs no slot, unless a handler or a running loop's optimized code is to see it.
  void addArgument(types::Type& type, const VariableUse& use, const Operand& value, bool needsSlot);
  enum class Zeroing : uint8_t { None, AtEntry, Here };
  void addLocal(types::Type& type, const VariableUse& use, bool isPinned, Zeroing zeroing);

  // Quick code hands a running loop to optimized code with a table of its variables' addresses. Those that something
  // may point to stay where they are, and the rest are copied.
  Value* makeAddressTable();
  void addFromAddressTable(Slot* table, types::Type& type, const VariableUse& use, bool isPinned);

  Operand load(size_t index);
  void store(size_t index, const Operand& operand);
  Value* address(size_t index);
  void unpin();

 private:
  struct Variable {
    types::Type* type;
    VariableUse use;
    std::optional<Operand> value;  // if it has no address
    Value* address = nullptr;
    Slot* addressTable = nullptr;
    types::Type* exactType = nullptr;  // of the reference that its one store put there
    bool isPinned = false;
  };

  Context& context_;
  std::vector<Variable> variables_;
};

}  // namespace cilbridge::jit
