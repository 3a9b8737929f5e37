// EventSource within the process: listeners hear all that managed code writes. No trace session ever starts.

#include <array>
#include <atomic>
#include <random>
#include <utility>

#include "corelib/members.h"
#include "corelib/subjects.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::corelib {
namespace {

enum class ActivityControl : uint32_t { Get = 1, Set, Create, GetAndSet, CreateAndSet };

struct ActivityId {
  std::array<uint32_t, 4> words{};
};

struct DefaultEventSources {
  std::atomic<bool> areStarted = false;
};

ActivityId newActivityId() {
  std::random_device source;
  return {{source(), source(), source(), source()}};
}

// Nonzero for an unknown operation.
int32_t controlActivityId(vm::Thread& thread, ActivityControl operation, ActivityId* id) {
  auto& current = thread.extension<ActivityId>();
  switch (operation) {
    case ActivityControl::Get: *id = current; return 0;
    case ActivityControl::Set: current = *id; return 0;
    case ActivityControl::Create: *id = newActivityId(); return 0;
    case ActivityControl::GetAndSet: std::swap(current, *id); return 0;
    case ActivityControl::CreateAndSet: *id = std::exchange(current, newActivityId()); return 0;
  }
  return 1;
}

void startDefaultEventSources(vm::Thread& thread) {
  if (thread.runtime().extension<DefaultEventSources>().areStarted.exchange(true)) return;
  vm::call(thread,
           coreLibMethod(thread, "System.Diagnostics.Tracing", "EventSource", "InitializeDefaultEventSources", 0));
}

// dotnet makes the runtime's own sources at start-up. Here they wait for the first code that could see them.
std::unique_ptr<vm::IlSource> afterDefaultEventSources(vm::Thread& thread, types::Method& method) {
  types::Method& original = method.loadContext().makeSyntheticMethod(method.owner(), method.name(), method.signature());
  vm::attachBody(thread, original, vm::imageBodyOf(method));
  vm::IlBuilder il(thread);
  il.callRuntime<&startDefaultEventSources>().emit(metadata::Opcode::Call, original);
  return il.emit(metadata::Opcode::Ret).finish();
}

}  // namespace

void addEventSources(EntryPoints& entries) {
  entries.qcall("EventPipeInternal_EventActivityIdControl", vm::guarded<&controlActivityId>);
  entries.replace("System.Diagnostics.Tracing.EventSource::GetSources", afterDefaultEventSources);
  entries.replace("System.Diagnostics.Tracing.EventSourceInitHelper::EnsurePreregisteredEventSourcesExist",
                  afterDefaultEventSources);
}

}  // namespace cilbridge::corelib
