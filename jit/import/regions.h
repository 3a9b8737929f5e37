#pragma once

#include <optional>
#include <span>
#include <vector>

#include "metadata/method_body.h"

namespace cilbridge::jit {

// Where a method's protected regions, handlers and filters lie, and how control may pass among them (ECMA-335
// I.12.4.2).
class Regions {
 public:
  explicit Regions(std::span<const metadata::ExceptionClause> clauses);  // refuses IL whose clauses do not nest

  int32_t clauseAt(uint32_t offset) const;                 // as Block::clause
  int32_t clauseAfter(size_t index) const;                 // as Handler::next
  std::optional<size_t> handlerAt(uint32_t offset) const;  // the innermost clause whose handler or filter holds it
  std::optional<size_t> catchAt(uint32_t offset) const;    // likewise, among catch handlers
  bool isInsideAny(uint32_t offset) const;

  // These refuse the IL if the transfer is not allowed.
  void checkBranch(uint32_t from, uint32_t to) const;
  void checkLeave(uint32_t from, uint32_t to) const;

  std::vector<size_t> finallysLeft(uint32_t from, uint32_t to) const;  // the innermost first

 private:
  std::span<const metadata::ExceptionClause> clauses_;
};

}  // namespace cilbridge::jit
