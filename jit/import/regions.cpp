#include "jit/import/regions.h"

#include "jit/import/context.h"

namespace cilbridge::jit {

namespace {

using metadata::ExceptionClause;
using ClauseKind = ExceptionClause::Kind;

struct Range {
  uint32_t start;
  uint32_t end;

  bool holds(uint32_t offset) const { return offset >= start && offset < end; }
  bool holds(Range other) const { return other.start >= start && other.end <= end; }
  bool overlaps(Range other) const { return other.start < end && start < other.end; }
  bool crosses(Range other) const { return overlaps(other) && !holds(other) && !other.holds(*this); }
};

Range tryOf(const ExceptionClause& clause) { return {clause.tryOffset, clause.tryOffset + clause.tryLength}; }
Range handlerOf(const ExceptionClause& clause) {
  return {clause.handlerOffset, clause.handlerOffset + clause.handlerLength};
}

Range filterOf(const ExceptionClause& clause) {
  return {clause.kind == ClauseKind::Filter ? clause.filterOffset : clause.handlerOffset, clause.handlerOffset};
}

Range filterAndHandlerOf(const ExceptionClause& clause) { return {filterOf(clause).start, handlerOf(clause).end}; }

bool catches(const ExceptionClause& clause) {
  return clause.kind == ClauseKind::Catch || clause.kind == ClauseKind::Filter;
}
Range catchOf(const ExceptionClause& clause) { return catches(clause) ? handlerOf(clause) : Range{}; }

std::optional<size_t> innermostAt(std::span<const ExceptionClause> clauses, uint32_t offset,
                                  Range (*rangeOf)(const ExceptionClause&)) {
  std::optional<size_t> innermost;
  for (size_t i = 0; i < clauses.size(); i++) {
    const Range range = rangeOf(clauses[i]);
    if (range.holds(offset) && (!innermost || rangeOf(clauses[*innermost]).holds(range))) innermost = i;
  }
  return innermost;
}

void checkNesting(const ExceptionClause& earlier, const ExceptionClause& later) {
  for (const Range first : {tryOf(earlier), filterAndHandlerOf(earlier)}) {
    for (const Range second : {tryOf(later), filterAndHandlerOf(later)}) {
      if (first.crosses(second)) refuseIl("two exception clauses overlap");
    }
  }
  if (tryOf(earlier).holds(tryOf(later)) && !tryOf(later).holds(tryOf(earlier))) {
    refuseIl("an outer exception clause is listed before an inner one");
  }
  if (filterOf(earlier).overlaps(tryOf(later)) && filterOf(earlier).holds(tryOf(later)))
    refuseIl("a filter holds a try");
  if (filterOf(later).overlaps(tryOf(earlier)) && filterOf(later).holds(tryOf(earlier)))
    refuseIl("a filter holds a try");
}

}  // namespace

Regions::Regions(std::span<const ExceptionClause> clauses) : clauses_(clauses) {
  for (size_t i = 0; i < clauses.size(); i++) {
    const ExceptionClause& clause = clauses[i];
    const Range handling = filterAndHandlerOf(clause);
    const bool lacksFilter = clause.kind == ClauseKind::Filter && clause.filterOffset >= clause.handlerOffset;
    if (clause.tryLength == 0 || clause.handlerLength == 0 || lacksFilter || tryOf(clause).overlaps(handling) ||
        handling.start == 0) {
      refuseIl("an exception clause is malformed");
    }
    for (const ExceptionClause& later : clauses.subspan(i + 1)) checkNesting(clause, later);
  }
}

int32_t Regions::clauseAt(uint32_t offset) const {
  for (const ExceptionClause& clause : clauses_) {
    if (filterOf(clause).holds(offset)) return vm::kInFilter;
  }
  for (size_t i = 0; i < clauses_.size(); i++) {
    if (tryOf(clauses_[i]).holds(offset)) return int32_t(i);
  }
  return vm::kUnprotected;
}

int32_t Regions::clauseAfter(size_t index) const {
  for (size_t i = index + 1; i < clauses_.size(); i++) {
    if (tryOf(clauses_[i]).holds(tryOf(clauses_[index]))) return int32_t(i);
  }
  return vm::kUnprotected;
}

std::optional<size_t> Regions::handlerAt(uint32_t offset) const {
  return innermostAt(clauses_, offset, filterAndHandlerOf);
}
std::optional<size_t> Regions::catchAt(uint32_t offset) const { return innermostAt(clauses_, offset, catchOf); }

bool Regions::isInsideAny(uint32_t offset) const { return clauseAt(offset) != vm::kUnprotected || handlerAt(offset); }

void Regions::checkBranch(uint32_t from, uint32_t to) const {
  for (const ExceptionClause& clause : clauses_) {
    const auto isCrossed = [&](Range range) { return range.holds(from) != range.holds(to); };
    if ((isCrossed(tryOf(clause)) && to != clause.tryOffset) || isCrossed(handlerOf(clause)) ||
        isCrossed(filterOf(clause))) {
      refuseIl("a branch enters or leaves a protected region or a handler");
    }
  }
}

void Regions::checkLeave(uint32_t from, uint32_t to) const {
  for (const ExceptionClause& clause : clauses_) {
    const Range handler = handlerOf(clause);
    const bool entersHandler = handler.holds(to) && !handler.holds(from);
    const bool leavesCleanup = !catches(clause) && handler.holds(from) && !handler.holds(to);
    if (entersHandler || leavesCleanup || filterOf(clause).holds(from) != filterOf(clause).holds(to)) {
      refuseIl("leave enters a handler, or leaves a finally, a fault or a filter");
    }
    // A catch may go back into the middle of its own try, which its siblings share.
    if (tryOf(clause).holds(to) && !tryOf(clause).holds(from) && to != clause.tryOffset && !handlerAt(from)) {
      refuseIl("leave enters the middle of a protected region");
    }
  }
}

std::vector<size_t> Regions::finallysLeft(uint32_t from, uint32_t to) const {
  std::vector<size_t> left;
  for (size_t i = 0; i < clauses_.size(); i++) {
    const Range range = tryOf(clauses_[i]);
    if (clauses_[i].kind == ClauseKind::Finally && range.holds(from) && !range.holds(to)) left.push_back(i);
  }
  return left;
}

}  // namespace cilbridge::jit
