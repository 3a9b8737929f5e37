#include "runtime/types/module_growth.h"

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/growing_tables.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/name_index.h"

namespace cilbridge::types {

using metadata::Table;
using metadata::Token;

bool Module::isFinished(Token typeDef) const {
  if (!isDynamic()) return true;
  const std::lock_guard lock(growth_->mutex);
  return growth_->finishedRows.contains(typeDef.row());
}

void Module::finish(Token typeDef) {
  loadContext().system().lock().run([&] {
    if (isFinished(typeDef)) return;
    names().addLater(typeDef);
    const std::lock_guard lock(growth_->mutex);
    growth_->finishedRows.insert(typeDef.row());
  });
}

void Module::setHook(UnfinishedTypeHook& hook) { growth_->hook = &hook; }

void Module::retryWhenFinished(Token typeDef) {
  if (BindingHooks* hooks = loadContext().hooks()) hooks->beforeBinding(false);  // the program can see this too
  LoaderLock::retryAfter([this, typeDef] {
    if (UnfinishedTypeHook* hook = growth_->hook.load()) hook->typeIsNeeded(*this, typeDef);
    if (isFinished(typeDef)) return;
    const metadata::TypeName name = image_->typeName(typeDef);
    failMissingType(assembly_, name.typeNamespace, name.name);
  });
}

Token Module::referTo(Assembly& assembly) {
  if (!loadContext().isCollectible() && assembly.loadContext().isCollectible()) {
    fail(ErrorKind::NotSupported, "A non-collectible assembly may not reference a collectible assembly.");
  }
  loadContext().dependOn(assembly.loadContext());
  Token token;
  loadContext().system().lock().run([&] {
    Token& known = growth_->references[&assembly];
    if (known.isNil()) {
      const metadata::AssemblyName& name = assembly.name();
      const metadata::Version version = name.version.value_or(metadata::Version{});
      const metadata::Blob keyToken = name.publicKeyToken ? metadata::Blob(*name.publicKeyToken) : metadata::Blob();
      known = image_->growth()->add(Table::AssemblyRef, {version.major, version.minor, version.build, version.revision,
                                                         0U, keyToken, name.name, name.culture, metadata::Blob()});
      entryFor(assemblyRefs_, known) = &assembly;
    }
    token = known;
  });
  return token;
}

}  // namespace cilbridge::types
