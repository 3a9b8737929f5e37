#pragma once

// Page faults in malloc's heap are a large part of a short run. There are two remedies, because glibc grows its heaps
// in huge pages only if the environment says so when a program starts. The tools are started by exec anyway. For `run`
// that would cost a second start, raise every program's memory, and pass to the program's children.

namespace cilbridge::host {

// Start-up fills about 400 pages of malloc's heap, and faulting them in one by one is a tenth of a small program's
// time. This moves the heap's next allocations onto one huge page, where the system allows that.
void putHeapOnHugePage();

// The tools fill far more than one huge page, on several threads, and then exit.
void growHeapsOfNextProgramInHugePages();

}  // namespace cilbridge::host
