#pragma once

#include <mutex>
#include <string>

#include "findings/references.h"
#include "runtime/types/type_system.h"

namespace cilbridge::findings {

// Loads the assemblies of one folder into a type system, which runs no code. Each has a context of its own, so two
// of one name do not meet. The installed framework stands for every framework assembly that it is new enough for:
// there is then one System.Object, also for .NET Standard and .NET Framework libraries.
class Loader final : private types::BindingHooks {
 public:
  Loader(References& references, const Folder& home);

  types::Assembly& load(const std::string& fileName, const metadata::Image& image);

 private:
  types::Assembly* load(types::LoadContext& context, const metadata::AssemblyName& wanted) override;
  types::Assembly* resolveMissing(types::LoadContext& context, const metadata::AssemblyName& wanted,
                                  types::Assembly* requester) override;
  void assemblyLoaded(types::Assembly& /*assembly*/) override {}

  References& references_;
  const Folder& home_;
  std::mutex bindingMutex_;  // several threads may use the type system, but only one a package
  types::TypeSystem system_;
};

}  // namespace cilbridge::findings
