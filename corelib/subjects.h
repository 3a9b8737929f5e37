#pragma once

// One function for each subject, in the file of that name.

#include "corelib/entry_points.h"

namespace cilbridge::corelib {

void addArrays(EntryPoints& entries);
void addCasts(EntryPoints& entries);
void addDiagnostics(EntryPoints& entries);
void addEnvironment(EntryPoints& entries);
void addErrorTexts(EntryPoints& entries);
void addEventSources(EntryPoints& entries);
void addExceptions(EntryPoints& entries);
void addGc(EntryPoints& entries);
void addGcControl(EntryPoints& entries);
void addGcHandles(EntryPoints& entries);
void addHeapLimit(EntryPoints& entries);
void addMath(EntryPoints& entries);
void addMemory(EntryPoints& entries);
void addMonitors(EntryPoints& entries);
void addObjects(EntryPoints& entries);
void addProcess(EntryPoints& entries);
void addStrings(EntryPoints& entries);
void addThreads(EntryPoints& entries);
void addTypeGuids(EntryPoints& entries);
void addTypeMaps(EntryPoints& entries);
void addValueTypes(EntryPoints& entries);
void addWaitHandles(EntryPoints& entries);

EntryPoints allEntryPoints();

}  // namespace cilbridge::corelib
