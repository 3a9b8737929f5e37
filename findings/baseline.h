#pragma once

#include <set>
#include <string>

#include "findings/finding.h"

namespace cilbridge::findings {

// Findings that are known and accepted: an earlier report in JSON. One is recognised by its code, its subject and its
// file's name, so neither moving code nor moving the build folder makes it new.
class Baseline {
 public:
  // Throws Error if the file is unreadable or is no such report.
  explicit Baseline(const std::string& path);

  // Takes the known findings out, and notes how many there were and how many have gone.
  void apply(Report& report) const;

 private:
  std::string path_;
  std::set<std::string> known_;
};

}  // namespace cilbridge::findings
