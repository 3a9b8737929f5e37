#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "gc/heap.h"
#include "runtime/vm/code_heap.h"
#include "runtime/vm/core_members.h"
#include "runtime/vm/finalizer_thread.h"
#include "runtime/vm/gc_stress.h"
#include "runtime/vm/literals.h"
#include "runtime/vm/metadata_state.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/statics.h"
#include "runtime/vm/thread_registry.h"
#include "runtime/vm/unloader.h"
#include "runtime/vm/wake_list.h"
#include "runtime/vm/world.h"

namespace cilbridge::vm {

// The parts of a Runtime that only this folder sees. Each may use those above it, also while it is destroyed.
struct RuntimeState {
  RuntimeState(Runtime& runtime, std::unique_ptr<resolver::Resolver> files, const RuntimeOptions& chosen);
  ~RuntimeState();

  const RuntimeOptions options;
  const std::unique_ptr<resolver::Resolver> resolver;
  types::TypeSystem types;
  const CoreMembers core;
  gc::Heap heap;
  CodeHeap code;
  World world;
  const std::unique_ptr<GcStress> stress;  // null unless it is asked for
  FinalizerThread finalizer;

  std::mutex initializationMutex;
  WakeList initializationWaiters;

  std::mutex threadStaticsMutex;
  FreeRanges freeThreadStaticIndices{1, kMaxThreadStatics};

  InternTable internedStrings{heap.handles()};

  gc::Handle spareOutOfMemory = nullptr;  // for when there is no room to make one
  std::atomic<uint64_t> thrownExceptions = 0;
  std::atomic<uint32_t> hashSeeds = 0;

  std::unique_ptr<Compiler> compiler;
  std::unique_ptr<NativeCaller> nativeCaller;
  std::vector<std::unique_ptr<BodyProvider>> bodyProviders;

  std::mutex contextsMutex;
  std::vector<std::unique_ptr<ContextState>> contexts;  // the permanent ones
  Unloader unloader{*this};
  ThreadRegistry threads;
  Extensions extensions;
};

}  // namespace cilbridge::vm
