#pragma once

namespace cilbridge::host {

// Start-up fills about 400 pages of malloc's heap, and faulting them in one by one is a tenth of a small program's
// time. This moves the heap's next allocations onto one huge page, where the system allows that.
void putHeapOnHugePage();

}  // namespace cilbridge::host
