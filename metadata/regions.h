#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "metadata/method_body.h"

namespace cilbridge::metadata {

// Where a method's protected regions, handlers and filters lie, and how control may pass among them (ECMA-335
// I.12.4.2).
class Regions {
 public:
  enum class Kind : uint8_t { Try, Filter, Catch, Cleanup };  // a Catch may have a filter; Cleanup is finally or fault

  struct Region {
    uint32_t start;
    uint32_t end;
    Kind kind;
    size_t clause;
    const Region* parent = nullptr;  // among clauses that protect the same range, the next one's

    bool holds(uint32_t offset) const { return offset >= start && offset < end; }
  };

  explicit Regions(std::span<const ExceptionClause> clauses);  // throws InvalidIl if the clauses do not nest
  Regions(const Regions&) = delete;
  Regions& operator=(const Regions&) = delete;

  const Region* innermostAt(uint32_t offset) const;
  const Region& tryOf(size_t clause) const { return *tries_[clause]; }
  std::optional<size_t> handlerAt(uint32_t offset) const;  // the innermost clause whose handler or filter holds it
  std::optional<size_t> catchAt(uint32_t offset) const;    // likewise, among catch handlers
  bool isInsideAny(uint32_t offset) const { return innermostAt(offset) != nullptr; }

  // These throw InvalidIl if the transfer is not allowed.
  void checkBranch(uint32_t from, uint32_t to) const;
  void checkLeave(uint32_t from, uint32_t to) const;

  std::vector<size_t> finallysLeft(uint32_t from, uint32_t to) const;  // the innermost first

 private:
  struct Stretch {
    uint32_t start;
    const Region* innermost;
  };

  void addClause(size_t index);
  void nest();
  const Region* closeUpTo(const Region* open, uint32_t offset);

  std::span<const ExceptionClause> clauses_;
  std::vector<Region> regions_;  // by start, the outer first
  std::vector<const Region*> tries_;
  std::vector<Stretch> stretches_;  // each lasts until the next starts
};

}  // namespace cilbridge::metadata
