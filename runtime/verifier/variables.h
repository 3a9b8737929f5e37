#pragma once

#include <optional>
#include <vector>

#include "metadata/il_scan.h"
#include "runtime/verifier/contract.h"

namespace cilbridge::verifier {

// What each cell holds at one point of a method. Compilers reuse variables, so it is followed along control flow.
using CellContents = std::vector<Provenance>;

bool joinContents(CellContents& into, const CellContents& arriving);  // true if it changes

// A method's arguments, then its locals, and the cells that say where the addresses in them came from.
class Variables {
 public:
  Variables(const Contract& contract, types::TypeList locals, const metadata::IlScan& scan);

  Type& typeOf(size_t index) const { return *variables_[index].type; }
  const CellContents& contentsAtEntry() const { return atEntry_; }

  Value load(size_t index, const CellContents& contents) const;
  Value addressOf(size_t index) const;
  void store(size_t index, const Provenance& provenance, CellContents& contents);

  // For the address of a ref struct.
  static Lifetime lifetimeAt(const Value& address, const CellContents& contents);
  Lifetime limitAt(const Value& address) const;  // the most confined that may be stored there
  void storeAt(const Value& address, Lifetime lifetime, bool replacesAll, CellContents& contents);

  // A handler can be entered after any store, and a finally's stores take effect at each leave that runs it.
  void setInCleanup(bool isInCleanup) { isInCleanup_ = isInCleanup; }
  const CellContents& everStored() const { return everStored_; }
  const CellContents& storedInCleanup() const { return storedInCleanup_; }

 private:
  struct Variable {
    Type* type;
    std::optional<size_t> cell;
    Provenance fixed;  // of one that has no cell
  };
  struct Cell {
    Type* type;  // null once it is shared
    Lifetime limit;
  };

  void addArgument(const Parameter& parameter, const metadata::VariableUse& use);
  size_t addCell(Type& type, const Provenance& atEntry, Lifetime limit = Lifetime::Local);
  void storeInCell(size_t cell, const Provenance& provenance, bool replaces, CellContents& contents);

  std::vector<Variable> variables_;
  std::vector<Cell> cells_;
  CellContents atEntry_;
  CellContents everStored_;
  CellContents storedInCleanup_;
  bool isInCleanup_ = false;
};

}  // namespace cilbridge::verifier
