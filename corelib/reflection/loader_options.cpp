// Features of the loader that CoreLib asks about, and this runtime does without.

#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"

namespace cilbridge::corelib {
namespace {

// With this answer CoreLib never calls AssemblyNative_Trace*.
bool isTracingEnabled(Thread& /*thread*/) { return false; }

Bool isApplyUpdateSupported(Thread& /*thread*/) { return Bool::False; }
void applyUpdate(Thread& thread) {
  vm::throwManaged(thread, "System", "InvalidOperationException", "The assembly can not be edited or changed.");
}

// Start-up profiles are a hint, with no effect on what a program does.
void ignoreProfileRoot(Thread& /*thread*/, const char16_t* /*directory*/) {}
void ignoreProfile(Thread& /*thread*/, const char16_t* /*name*/, types::LoadContext* /*context*/) {}

}  // namespace

void addLoaderOptions(EntryPoints& table) {
  table.fcall("System.Runtime.Loader.AssemblyLoadContext::IsTracingEnabled", vm::guarded<&isTracingEnabled>);
  table.qcall("AssemblyNative_IsApplyUpdateSupported", vm::guarded<&isApplyUpdateSupported>);
  table.qcall("AssemblyNative_ApplyUpdate", vm::guarded<&applyUpdate>);
  table.qcall("MultiCoreJIT_InternalSetProfileRoot", vm::guarded<&ignoreProfileRoot>);
  table.qcall("MultiCoreJIT_InternalStartProfile", vm::guarded<&ignoreProfile>);
}

}  // namespace cilbridge::corelib
