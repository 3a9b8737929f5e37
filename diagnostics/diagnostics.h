#pragma once

#include <string>
#include <vector>

namespace cilbridge::vm {
class Runtime;
}

namespace cilbridge::diagnostics {

// See docs/diagnosis.md.
struct Options {
  bool printsStatistics = false;
  std::vector<std::string> traceTopics;
  std::string profilePath;  // empty: no profile
  bool writesPerfMap = false;
  bool informsGdb = false;
};

// Call it once the runtime has its parts, and before any code runs. Throws Error for an unknown topic, or a file that
// cannot be written.
void install(vm::Runtime& runtime, const Options& options);

}  // namespace cilbridge::diagnostics
