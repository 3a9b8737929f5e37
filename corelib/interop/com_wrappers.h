#pragma once

namespace cilbridge::corelib {

class EntryPoints;

// The IUnknown of the wrappers that ComWrappers makes for managed objects.
void addComWrappers(EntryPoints& entryPoints);

}  // namespace cilbridge::corelib
