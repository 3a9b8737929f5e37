#pragma once

#include <fmt/core.h>

#include <map>
#include <set>

#include "cls-checker/catalog.h"
#include "cls-checker/model/spelling.h"
#include "findings/check.h"

namespace cilbridge::cls {

// The check of one assembly: what the rules read from, and where they report to.
class Context {
 public:
  explicit Context(findings::Subject& subject);

  Libraries& libraries() { return libraries_; }
  Library& library() { return libraries_.checked(); }
  const metadata::Image& image() const { return subject_.image(); }
  Types& types() { return types_; }
  const Members& membersOf(const Definition& type);

  // Of the checked assembly. An event's is its handler's type.
  const Type& typeOf(const Item& member);
  const Type& signatureOf(const Accessor& method);
  std::string describe(const Item& item) { return spell(types_, item); }

  // Whether the type was found. If not, that is reported: a rule that needs it must give no verdict.
  bool need(const Definition& type, const Item& user);
  // Nothing if a missing base class leaves it open.
  std::optional<bool> derivesFromSystem(const Type& type, std::string_view name, const Item& user);

  // `fault` is a clause about the item; the catalog adds what goes wrong, and the fix.
  void report(Rule rule, const Item& item, const std::string& fault) { reportInCode(rule, item, fault, item.token, 0); }
  void reportInCode(Rule rule, const Item& item, const std::string& fault, Token method, uint32_t offset);
  void note(const std::string& text) { subject_.note(text); }

 private:
  findings::Subject& subject_;
  Libraries libraries_;
  Types types_;
  std::unordered_map<const Definition*, Members> members_;
  std::set<std::string> reportedMissing_;
  std::set<std::pair<uint32_t, std::string>> reported_;
};

}  // namespace cilbridge::cls
