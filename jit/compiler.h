#pragma once

#include <memory>
#include <string>

#include "runtime/vm/compiler_interface.h"

namespace cilbridge::vm {
class Runtime;
}

namespace cilbridge::jit {

// $XDG_CACHE_HOME/cilbridge or ~/.cache/cilbridge; empty if there is neither.
std::string defaultStoreFolder();

struct Options {
  enum class Setting { Tiered, Quick, Optimized };

  Setting setting = Setting::Tiered;
  bool checkIr = false;  // after the importer and after every pass
  std::string dumpIr;    // these name a method, as Name or Ns.Type::Name, and print to stderr
  std::string dumpAsm;
  std::string storeFolder = defaultStoreFolder();  // empty: no code is read from disk or written to it
  bool storesApplication = false;                  // starts the application's file in it afresh
};

std::unique_ptr<vm::Compiler> makeCompiler(vm::Runtime& runtime, Options options);

}  // namespace cilbridge::jit
