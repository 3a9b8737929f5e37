#include "runtime/verifier/variables.h"

#include <algorithm>

namespace cilbridge::verifier {

bool joinContents(CellContents& into, const CellContents& arriving) {
  bool changed = false;
  for (size_t i = 0; i < into.size(); i++) changed |= into[i].join(arriving[i]);
  return changed;
}

Variables::Variables(const Contract& contract, types::TypeList locals, const metadata::IlScan& scan) {
  variables_.reserve(scan.variables.size());
  for (const Parameter& parameter : contract.parameters) addArgument(parameter, scan.variables[variables_.size()]);
  for (Type* type : locals) {
    Variable& variable = variables_.emplace_back(Variable{type});
    if (carriesAddress(*type)) variable.cell = addCell(*type, {});
  }
  everStored_ = atEntry_;
  storedInCleanup_.resize(cells_.size());
}

void Variables::addArgument(const Parameter& parameter, const metadata::VariableUse& use) {
  Type& type = *parameter.type;
  Variable& variable = variables_.emplace_back(Variable{&type});
  if (type.kind() != types::TypeKind::ByRef) {
    if (mayBeRefStruct(type)) variable.cell = addCell(type, {parameter.content});
    return;
  }
  variable.fixed = {parameter.address, parameter.access};
  if (mayBeRefStruct(*type.element())) {
    variable.fixed.targets.set(addCell(*type.element(), {parameter.content}, parameter.content));
  }
  if (use.storeCount != 0) variable.cell = addCell(type, variable.fixed);
}

size_t Variables::addCell(Type& type, const Provenance& atEntry, Lifetime limit) {
  if (cells_.size() < kCellCount) {
    cells_.push_back({&type, limit});
    atEntry_.push_back(atEntry);
  } else {
    cells_.back() = {nullptr, std::min(limit, cells_.back().limit)};
    atEntry_.back().join(atEntry);
  }
  return cells_.size() - 1;
}

Value Variables::load(size_t index, const CellContents& contents) const {
  const Variable& variable = variables_[index];
  return valueOf(*variable.type, variable.cell ? contents[*variable.cell] : variable.fixed);
}

Value Variables::addressOf(size_t index) const {
  const Variable& variable = variables_[index];
  Provenance provenance = {Lifetime::Local};
  if (variable.cell) provenance.targets.set(*variable.cell);
  return verifier::addressOf(*variable.type, provenance);
}

void Variables::store(size_t index, const Provenance& provenance, CellContents& contents) {
  const std::optional<size_t> cell = variables_[index].cell;
  if (cell) storeInCell(*cell, provenance, cells_[*cell].type != nullptr, contents);
}

Lifetime Variables::lifetimeAt(const Value& address, const CellContents& contents) {
  Lifetime lifetime = Lifetime::Lasting;
  for (size_t i = 0; i < contents.size(); i++) {
    if (address.provenance.targets[i]) lifetime = std::max(lifetime, contents[i].lifetime);
  }
  return lifetime;
}

Lifetime Variables::limitAt(const Value& address) const {
  Lifetime limit = Lifetime::Local;
  for (size_t i = 0; i < cells_.size(); i++) {
    if (address.provenance.targets[i]) limit = std::min(limit, cells_[i].limit);
  }
  return limit;
}

void Variables::storeAt(const Value& address, Lifetime lifetime, bool replacesAll, CellContents& contents) {
  const bool isCertain = replacesAll && address.provenance.targets.count() == 1;
  for (size_t i = 0; i < cells_.size(); i++) {
    if (!address.provenance.targets[i]) continue;
    // What is the caller's may have another name, so a store there proves nothing.
    const bool replaces = isCertain && cells_[i].type == address.type && cells_[i].limit == Lifetime::Local;
    storeInCell(i, {lifetime}, replaces, contents);
  }
}

void Variables::storeInCell(size_t cell, const Provenance& provenance, bool replaces, CellContents& contents) {
  if (replaces) contents[cell] = {};
  contents[cell].join(provenance);
  everStored_[cell].join(provenance);
  if (isInCleanup_) storedInCleanup_[cell].join(provenance);
}

}  // namespace cilbridge::verifier
