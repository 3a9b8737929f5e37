#pragma once

namespace cilbridge::corelib {

class EntryPoints;

// Marshal and NativeLibrary.
void addInterop(EntryPoints& entryPoints);

}  // namespace cilbridge::corelib
