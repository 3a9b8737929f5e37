#pragma once

#include <elfutils/libdwfl.h>

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "interop/checker/shape.h"

namespace cilbridge::checker {

// The functions that a library's DWARF describes, in the file itself or in a separate one on this machine.
class DebugInfo {
 public:
  explicit DebugInfo(const std::string& path);

  [[nodiscard]] bool isEmpty() const { return byName_.empty() && byAddress_.empty(); }
  // The address serves for a symbol that is another function's alias.
  [[nodiscard]] std::optional<Prototype> prototypeOf(const std::string& symbol, uint64_t address) const;

 private:
  static int addFunction(Dwarf_Die* function, void* self);

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  std::unordered_map<std::string, Dwarf_Die> byName_;
  std::unordered_map<uint64_t, Dwarf_Die> byAddress_;
};

}  // namespace cilbridge::checker
