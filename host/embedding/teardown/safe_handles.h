#pragma once

namespace cilbridge::vm {
class Runtime;
class Thread;
}  // namespace cilbridge::vm

namespace cilbridge::embedding {

// Makes the runtime remember each SafeHandle that it constructs.
void trackSafeHandles(vm::Runtime& runtime);

// Wakes the threads that are blocked on the sockets that the runtime owns.
void shutDownSockets(vm::Thread& thread);

// Releases those that are open, newest first, whoever was using them. No other thread runs any more.
void releaseSafeHandles(vm::Thread& thread);

}  // namespace cilbridge::embedding
