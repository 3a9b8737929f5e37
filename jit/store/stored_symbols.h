#pragma once

// What the addresses in a method's code stand for, written down and found again.

#include "jit/import/importer.h"
#include "jit/store/own_image.h"
#include "jit/store/references.h"

namespace cilbridge::jit {

struct BoundSymbol {
  Symbol symbol;
  int64_t address;
};

// The request holds the counters and the profile that the code writes to.
void writeSymbol(ReferenceWriter& writer, const BoundSymbol& bound, const ImportRequest& request, const OwnImage& own);
BoundSymbol readSymbol(vm::Thread& thread, ReferenceReader& reader, const ImportRequest& request, const OwnImage& own);

}  // namespace cilbridge::jit
