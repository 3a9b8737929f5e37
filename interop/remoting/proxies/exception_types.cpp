#include "interop/remoting/proxies/exception_types.h"

#include <algorithm>
#include <cctype>

#include "interop/remoting/proxies/contract.h"
#include "interop/remoting/proxies/type_names.h"
#include "metadata/text.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/types/assignability.h"

namespace cilbridge::remoting {
namespace {

types::Assembly* findContractAssembly(types::Type& contract, const std::string& name) {
  for (types::Type* interface : interfacesOf(contract)) {
    types::Module& module = *interface->module();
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

types::Type* findAllowedException(vm::Runtime& runtime, types::Type& contract, const std::string& assemblyName,
                                  std::string_view typeName) {
  // The server's own lost connection must not look like the caller's.
  if (assemblyName.empty() || equalsIgnoringCase(assemblyName, "Cilbridge")) return nullptr;
  try {
    types::Assembly* assembly = findContractAssembly(contract, assemblyName);
    if (assembly == nullptr) assembly = findFrameworkAssembly(runtime, assemblyName);
    types::Type* type = assembly != nullptr ? findTypeByName(*assembly, typeName) : nullptr;
    return type != nullptr && canRebuild(*type) ? &type->load() : nullptr;
  } catch (const Error&) {
    return nullptr;  // a type that does not load here is one that we do not have
  }
}

}  // namespace cilbridge::remoting
