#pragma once

#include <memory>
#include <string>

#include "runtime/vm/compiler_interface.h"

namespace cilbridge::vm {
class Runtime;
}

namespace cilbridge::jit {

struct Options {
  enum class Setting { Tiered, Quick, Optimized };

  Setting setting = Setting::Tiered;
  bool checkIr = false;  // after the importer and after every pass
  std::string dumpIr;    // these name a method, as Name or Ns.Type::Name, and print to stderr
  std::string dumpAsm;
};

std::unique_ptr<vm::Compiler> makeCompiler(vm::Runtime& runtime, Options options);

}  // namespace cilbridge::jit
