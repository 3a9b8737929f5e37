#include "corelib/reflection/reflection.h"

#include "corelib/emit/emit.h"
#include "corelib/reflection/subjects.h"

namespace cilbridge::corelib {

void addReflection(EntryPoints& entryPoints) {
  addActivation(entryPoints);
  addAssemblies(entryPoints);
  addCustomAttributes(entryPoints);
  addDelegates(entryPoints);
  addDynamicMethods(entryPoints);
  addEmit(entryPoints);
  addEnums(entryPoints);
  addFieldHandles(entryPoints);
  addInvocation(entryPoints);
  addLoadContexts(entryPoints);
  addLoaderOptions(entryPoints);
  addMetadataImport(entryPoints);
  addMethodBodies(entryPoints);
  addMethodHandles(entryPoints);
  addModules(entryPoints);
  addResources(entryPoints);
  addSignatures(entryPoints);
  addTypeHandles(entryPoints);
  addTypeMembers(entryPoints);
}

}  // namespace cilbridge::corelib
