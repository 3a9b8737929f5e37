#pragma once

#include <string>
#include <vector>

#include "runtime/vm/runtime.h"

namespace cilbridge::diagnostics {

// A file each.
void printStatisticsAtExit(vm::Runtime& runtime);
void trace(vm::Runtime& runtime, const std::vector<std::string>& topics);
void profile(vm::Runtime& runtime, const std::string& path);
void writePerfMap(vm::Runtime& runtime);
void informGdb(vm::Runtime& runtime);

}  // namespace cilbridge::diagnostics
