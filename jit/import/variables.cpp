#include "jit/import/variables.h"

#include "jit/import/values.h"

namespace cilbridge::jit {

namespace {

constexpr int64_t kAddressSize = sizeof(void*);

}  // namespace

void Variables::addArgument(types::Type& type, const VariableUse& use, const Operand& value, bool needsSlot) {
  Variable variable{&type, use};
  if (value.form != Operand::Form::Memory && !needsSlot && use.storeCount == 0 && !use.isAddressTaken) {
    variable.value = value;
  } else {
    variable.address = addressOfCopy(context_, type, value);
  }
  variable.use.storeCount++;
  variables_.push_back(variable);
}

void Variables::addLocal(types::Type& type, const VariableUse& use, bool isPinned, Zeroing zeroing) {
  if (type.storage() == Storage::Void) refuseIl("a local has the type void");
  Value* address = newTemporary(context_, type);
  address->slot->isPinned = isPinned;
  address->slot->isZeroed = zeroing == Zeroing::AtEntry;
  if (zeroing == Zeroing::Here) clearValue(context_, type, address);
  variables_.push_back({.type = &type, .use = use, .address = address, .isPinned = isPinned});
}

Value* Variables::makeAddressTable() {
  Graph& graph = context_.graph;
  Value* table = graph.slotAddress(graph.newSlot(count() * kAddressSize), 0, Kind::I64);
  for (size_t i = 0; i < count(); i++) {
    context_.builder.store(Storage::I8, table, int64_t(i) * kAddressSize, coerce(context_, address(i), Kind::I64));
  }
  return table;
}

void Variables::addFromAddressTable(Slot* table, types::Type& type, const VariableUse& use, bool isPinned) {
  variables_.push_back({.type = &type, .use = use, .addressTable = table});
  Variable& variable = variables_.back();
  variable.use.storeCount++;  // the quick code may have stored to it
  if (use.isAddressTaken || isPinned) return;
  variable.address = addressOfCopy(context_, type, load(count() - 1));
}

Value* Variables::address(size_t index) {
  const Variable& variable = variables_[index];
  if (variable.address != nullptr) return variable.address;
  Builder& builder = context_.builder;
  Value* table = builder.load(Storage::I8, context_.graph.slotAddress(variable.addressTable));
  const unsigned flags = Value::kInvariant | Value::kNonNull | Value::kCannotFault;
  return builder.load(Storage::ByRef, table, int64_t(index) * kAddressSize, flags);
}

Operand Variables::load(size_t index) {
  const Variable& variable = variables_[index];
  if (variable.value) return *variable.value;
  const Operand operand = loadValue(context_, *variable.type, address(index));
  return variable.exactType != nullptr ? Operand::reference(operand.value(), variable.exactType, true) : operand;
}

void Variables::store(size_t index, const Operand& operand) {
  Variable& variable = variables_[index];
  const Operand stored = coerce(context_, operand, *variable.type);
  storeValue(context_, *variable.type, address(index), 0, stored);
  if (stored.is(Kind::Ref) && stored.isExact && variable.use.storeCount == 1 && !variable.use.isAddressTaken) {
    variable.exactType = stored.type;
  }
}

void Variables::unpin() {
  for (const Variable& variable : variables_) {
    if (variable.isPinned) clearValue(context_, *variable.type, variable.address);
  }
}

}  // namespace cilbridge::jit
