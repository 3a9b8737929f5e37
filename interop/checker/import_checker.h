#pragma once

#include <vector>

#include "findings/check.h"
#include "interop/checker/libraries.h"

namespace cilbridge::checker {

// Checks P/Invoke declarations against the libraries that they would bind to, running neither.
class ImportChecker {
 public:
  static std::vector<findings::RuleSummary> rules();

  void check(findings::Subject& subject);

 private:
  Libraries libraries_;
};

}  // namespace cilbridge::checker
