#include "interop/remoting/proxies/exception_types.h"

#include <algorithm>
#include <cctype>

#include "interop/remoting/serialization/library.h"
#include "metadata/text.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/types/assignability.h"

namespace cilbridge::remoting {
namespace {

types::Assembly* findContractAssembly(types::TypeList contracts, const std::string& name) {
  std::vector<types::Type*> parts(contracts.begin(), contracts.end());
  for (types::Type* contract : contracts)
    parts.insert(parts.end(), contract->interfaces().begin(), contract->interfaces().end());
  for (types::Type* part : parts) {
    types::Module& module = *part->module();
    if (equalsIgnoringCase(module.assembly().name().name, name)) return &module.assembly();
    for (const metadata::Token reference : module.image().rows(metadata::Table::AssemblyRef)) {
      if (equalsIgnoringCase(module.image().assemblyRef(reference).name, name))
        return &module.resolveAssembly(reference);
    }
  }
  return nullptr;
}

types::Assembly* findFrameworkAssembly(vm::Runtime& runtime, const std::string& name) {
  if (name == resolver::kCoreLibName) return &runtime.types().coreLib();
  const auto isPlain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '.'; };
  if (!std::all_of(name.begin(), name.end(), isPlain)) return nullptr;
  const metadata::AssemblyName wanted{.name = name};
  const resolver::Resolution resolution = runtime.resolver().resolve(wanted);
  return resolution.found() && resolution.isFramework ? &runtime.types().defaultContext().bind(wanted) : nullptr;
}

// A finalizer would run on an object whose constructor never did.
bool canRebuild(types::Type& type) {
  return types::derivesFrom(type, type.system().core(types::CoreType::Exception)) && !type.isAbstract() &&
         !type.containsGenericParameters() && !type.hasFinalizer();
}

}  // namespace

types::Type* findAllowedException(vm::Runtime& runtime, types::TypeList contracts, const std::string& assemblyName,
                                  std::string_view typeName) {
  // The server's own lost connection must not look like the caller's.
  if (assemblyName.empty() || equalsIgnoringCase(assemblyName, kLibraryName)) return nullptr;
  try {
    types::Assembly* assembly = findContractAssembly(contracts, assemblyName);
    if (assembly == nullptr) assembly = findFrameworkAssembly(runtime, assemblyName);
    types::Type* type = assembly != nullptr ? findTypeByName(*assembly, typeName) : nullptr;
    return type != nullptr && canRebuild(*type) ? &type->load() : nullptr;
  } catch (const Error&) {
    return nullptr;  // a type that does not load here is one that we do not have
  }
}

}  // namespace cilbridge::remoting
