#pragma once

namespace cilbridge::corelib {

class EntryPoints;

// What CoreLib's AsAnyMarshaler needs for arrays of primitives.
void addAnyArrays(EntryPoints& entryPoints);

}  // namespace cilbridge::corelib
