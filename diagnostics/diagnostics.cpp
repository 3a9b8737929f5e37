#include "diagnostics/diagnostics.h"

#include "diagnostics/parts.h"

namespace cilbridge::diagnostics {

void install(vm::Runtime& runtime, const Options& options) {
  if (!options.traceTopics.empty()) trace(runtime, options.traceTopics);
  if (options.writesPerfMap) writePerfMap(runtime);
  if (options.informsGdb) informGdb(runtime);
  if (options.printsStatistics) printStatisticsAtExit(runtime);
  if (!options.profilePath.empty()) profile(runtime, options.profilePath);
}

}  // namespace cilbridge::diagnostics
