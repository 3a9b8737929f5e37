#pragma once

// Each is defined by the file of its name.

#include "corelib/entry_points.h"

namespace cilbridge::corelib {

void addActivation(EntryPoints& table);
void addAssemblies(EntryPoints& table);
void addCustomAttributes(EntryPoints& table);
void addDelegates(EntryPoints& table);
void addDynamicMethods(EntryPoints& table);
void addEnums(EntryPoints& table);
void addFieldHandles(EntryPoints& table);
void addInvocation(EntryPoints& table);
void addLoadContexts(EntryPoints& table);
void addLoaderOptions(EntryPoints& table);
void addMetadataImport(EntryPoints& table);
void addMethodBodies(EntryPoints& table);
void addMethodHandles(EntryPoints& table);
void addModules(EntryPoints& table);
void addResources(EntryPoints& table);
void addSignatures(EntryPoints& table);
void addTypeHandles(EntryPoints& table);
void addTypeMembers(EntryPoints& table);

}  // namespace cilbridge::corelib
