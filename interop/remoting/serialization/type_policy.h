#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/types/module.h"

namespace cilbridge::remoting {

// How many new array types and instantiations have been named by a connection or a stored graph. They stay loaded.
using ConstructionCount = std::atomic<size_t>;

// The types that input may name: those that the roots declare, through fields and through the members of what goes by
// reference; the others in the assemblies of those; registered ones; and the framework's plain ones. Thread-safe.
class TypePolicy {
 public:
  explicit TypePolicy(types::TypeList roots, types::TypeList registered = {});

  // By its name as Type.ToString() writes it. Throws DataError if it is not allowed. May run managed code.
  types::Type& resolve(std::string_view name, ConstructionCount& bySource);
  // Throws DataError if the type's name would be past the limits of `resolve`, in a process that has not met it before.
  static void checkName(types::Type& type, std::string_view name, ConstructionCount& bySource);

 private:
  class NameParser;

  void declare(types::Type& type, bool withAssembly);
  void declareMembersOf(types::Type& definition, bool withAssembly);
  types::Type* findDefinition(const std::string& name) const;
  types::Type* findPlainDefinition(const std::string& name) const;

  types::TypeSystem& system_;
  std::unordered_map<std::string, types::Type*> declared_;
  std::vector<types::Type*> unvisited_;
  std::vector<types::Assembly*> assemblies_;

  std::mutex mutex_;
  std::unordered_map<std::string, types::Type*> resolved_;
  ConstructionCount constructions_ = 0;
};

}  // namespace cilbridge::remoting
