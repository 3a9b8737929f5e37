#include "metadata/regions.h"

#include <algorithm>
#include <tuple>

#include "metadata/invalid_il.h"

namespace cilbridge::metadata {

namespace {

using Region = Regions::Region;

bool sortsBefore(const Region& first, const Region& second) {
  // Of two with one range, a handler holds a try, and a later clause's try holds an earlier one's.
  return std::tie(first.start, second.end, second.kind, second.clause) <
         std::tie(second.start, first.end, first.kind, first.clause);
}

void checkPlaceInParent(const Region& region) {
  const Region& parent = *region.parent;
  if (region.end > parent.end) throw InvalidIl(region.start, "two exception clauses overlap");
  if (parent.kind == Regions::Kind::Filter) throw InvalidIl(region.start, "a filter holds a try");
  if (region.kind != Regions::Kind::Try) return;
  const Region* outer = &parent;
  while (outer != nullptr && outer->kind != Regions::Kind::Try) outer = outer->parent;
  if (outer != nullptr && outer->clause < region.clause) {
    throw InvalidIl(region.start, "an outer exception clause is listed before an inner one");
  }
}

}  // namespace

Regions::Regions(std::span<const ExceptionClause> clauses) : clauses_(clauses), tries_(clauses.size()) {
  for (size_t i = 0; i < clauses.size(); i++) addClause(i);
  nest();
}

void Regions::addClause(size_t index) {
  const ExceptionClause& clause = clauses_[index];
  const bool hasFilter = clause.kind == ExceptionClause::Kind::Filter;
  const uint32_t tryEnd = clause.tryOffset + clause.tryLength;
  const uint32_t start = hasFilter ? clause.filterOffset : clause.handlerOffset;
  const uint32_t end = clause.handlerOffset + clause.handlerLength;
  if (clause.tryLength == 0 || clause.handlerLength == 0 || (hasFilter && start >= clause.handlerOffset) ||
      (start < tryEnd && clause.tryOffset < end) || start == 0) {
    throw InvalidIl(clause.tryOffset, "an exception clause is malformed");
  }
  const bool catches = hasFilter || clause.kind == ExceptionClause::Kind::Catch;
  regions_.push_back({clause.tryOffset, tryEnd, Kind::Try, index});
  regions_.push_back({clause.handlerOffset, end, catches ? Kind::Catch : Kind::Cleanup, index});
  if (hasFilter) regions_.push_back({start, clause.handlerOffset, Kind::Filter, index});
}

void Regions::nest() {
  std::sort(regions_.begin(), regions_.end(), sortsBefore);
  const Region* open = nullptr;
  for (Region& region : regions_) {
    region.parent = closeUpTo(open, region.start);
    if (region.parent != nullptr) checkPlaceInParent(region);
    if (region.kind == Kind::Try) tries_[region.clause] = &region;
    stretches_.push_back({region.start, &region});
    open = &region;
  }
  closeUpTo(open, UINT32_MAX);

  // A handler lies in all that holds its try, or could be run from outside a region that it is in.
  for (const Region& region : regions_) {
    if (region.parent != nullptr && !region.parent->holds(tryOf(region.clause).start)) {
      throw InvalidIl(region.start, "a handler lies in a region that its try is outside of");
    }
  }
}

const Regions::Region* Regions::closeUpTo(const Region* open, uint32_t offset) {
  for (; open != nullptr && open->end <= offset; open = open->parent) stretches_.push_back({open->end, open->parent});
  return open;
}

const Regions::Region* Regions::innermostAt(uint32_t offset) const {
  const auto startsAfter = [](uint32_t wanted, const Stretch& stretch) { return wanted < stretch.start; };
  const auto next = std::upper_bound(stretches_.begin(), stretches_.end(), offset, startsAfter);
  return next == stretches_.begin() ? nullptr : std::prev(next)->innermost;
}

std::optional<size_t> Regions::handlerAt(uint32_t offset) const {
  for (const Region* region = innermostAt(offset); region != nullptr; region = region->parent) {
    if (region->kind != Kind::Try) return region->clause;
  }
  return std::nullopt;
}

std::optional<size_t> Regions::catchAt(uint32_t offset) const {
  for (const Region* region = innermostAt(offset); region != nullptr; region = region->parent) {
    if (region->kind == Kind::Catch) return region->clause;
  }
  return std::nullopt;
}

void Regions::checkBranch(uint32_t from, uint32_t to) const {
  const Region* entered = innermostAt(to);
  while (entered != nullptr && !entered->holds(from) && entered->kind == Kind::Try && entered->start == to) {
    entered = entered->parent;
  }
  if (entered != innermostAt(from)) throw InvalidIl(from, "a branch enters or leaves a protected region or a handler");
}

void Regions::checkLeave(uint32_t from, uint32_t to) const {
  const Region* ownTry = nullptr;  // of the outermost catch that is left: control may go back into its middle
  for (const Region* left = innermostAt(from); left != nullptr && !left->holds(to); left = left->parent) {
    if (left->kind == Kind::Filter || left->kind == Kind::Cleanup) {
      throw InvalidIl(from, "leave exits a finally, a fault or a filter");
    }
    if (left->kind == Kind::Catch) ownTry = &tryOf(left->clause);
  }
  for (const Region* entered = innermostAt(to); entered != nullptr && !entered->holds(from);
       entered = entered->parent) {
    if (entered->kind != Kind::Try) throw InvalidIl(from, "leave enters a handler or a filter");
    const bool isOwnTry = ownTry != nullptr && ownTry->start == entered->start && ownTry->end == entered->end;
    if (to != entered->start && !isOwnTry) throw InvalidIl(from, "leave enters the middle of a protected region");
  }
}

std::vector<size_t> Regions::finallysLeft(uint32_t from, uint32_t to) const {
  std::vector<size_t> finallys;
  for (const Region* left = innermostAt(from); left != nullptr && !left->holds(to); left = left->parent) {
    const bool hasFinally = clauses_[left->clause].kind == ExceptionClause::Kind::Finally;
    if (left->kind == Kind::Try && hasFinally) finallys.push_back(left->clause);
  }
  return finallys;
}

}  // namespace cilbridge::metadata
