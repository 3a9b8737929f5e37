#pragma once

#include <string>

#include "findings/finding.h"

namespace cilbridge::findings {

// A line for each finding, in the form that MSBuild and editors recognise, then its fix; last, a count.
std::string toText(const Report& report);
// {"findings": [...], "notes": [...], "errors": [...]}
std::string toJson(const Report& report);
// SARIF 2.1.0. Files under `root`, an absolute folder, are named relative to it, as code scanning wants.
std::string toSarif(const Report& report, const std::string& version, const std::string& root);

}  // namespace cilbridge::findings
