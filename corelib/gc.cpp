// GC and GCSettings.

#include <atomic>
#include <bit>
#include <chrono>

#include "corelib/members.h"
#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "runtime/vm/collection.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

using Ticks = std::chrono::duration<int64_t, std::ratio<1, 10'000'000>>;  // TimeSpan's

constexpr int32_t kCollectIfWorthwhile = 0x4;
constexpr int32_t kCollectAndCompact = 0x8;
constexpr int32_t kAllocatePinned = 0x40;
constexpr size_t kHighMemoryLoadPercent = 90;
constexpr size_t kPercent = 100;

// GCMemoryInfo lists two more spaces after the generations.
constexpr int32_t kLargeObjectSpace = gc::kMaxGeneration + 1;
constexpr int32_t kPinnedObjectSpace = gc::kMaxGeneration + 2;

enum class GcKind : int32_t { Any, Ephemeral, FullBlocking, Background };
enum class LargeObjectCompaction : int32_t { Default = 1, Once };
enum class GcSettingKind : int32_t { Int64, Utf8, Boolean };

// A request to compact holds for the next GC.Collect.
struct GcSettings {
  std::atomic<LargeObjectCompaction> compaction = LargeObjectCompaction::Default;
};

struct GenerationInfo {
  size_t sizeBefore;
  size_t fragmentationBefore;
  size_t sizeAfter;
  size_t fragmentationAfter;
};

GcSettings& gcSettingsOf(vm::Thread& thread) { return thread.runtime().extension<GcSettings>(); }
gc::Statistics gcStatisticsOf(vm::Thread& thread) { return thread.runtime().heap().statistics(); }

void collectGeneration(vm::Thread& thread, int32_t generation, int32_t mode, bool /*isMemoryLow*/) {
  if ((mode & kCollectIfWorthwhile) != 0) return;  // the heap already collects whenever that pays
  if (generation >= 0 && generation < gc::kMaxGeneration) {
    vm::collect(thread, gc::CollectionKind::Minor);
    return;
  }
  const bool wasAsked =
      gcSettingsOf(thread).compaction.exchange(LargeObjectCompaction::Default) == LargeObjectCompaction::Once;
  const bool compacts = wasAsked || (mode & kCollectAndCompact) != 0;
  vm::collect(thread, compacts ? gc::CollectionKind::Exhaustive : gc::CollectionKind::Full);
}

void allocateNewArray(vm::Thread& thread, uintptr_t type, int32_t length, int32_t flags, ObjectHandleOnStack result) {
  const gc::Placement placement = (flags & kAllocatePinned) != 0 ? gc::Placement::Pinned : gc::Placement::Movable;
  result.set(vm::allocateVector(thread, *types::Type::fromHandle(type), length, placement));
}

void addMemoryPressure(vm::Thread& thread, size_t bytes) {
  if (const auto request = thread.runtime().heap().addMemoryPressure(bytes)) vm::collect(thread, *request);
}

void removeMemoryPressure(vm::Thread& thread, size_t bytes) { thread.runtime().heap().removeMemoryPressure(bytes); }

void suppressFinalizer(vm::Thread& thread, gc::Object* object) { thread.runtime().heap().suppressFinalizer(object); }

void restoreFinalizer(vm::Thread& thread, ObjectHandleOnStack object) {
  vm::registerForFinalization(thread, object.get());
}

// The finalizer of WeakReference<T> is empty: CoreLib expects the runtime to free its handle.
void freeHandleIfWeakReference(vm::Thread& thread, gc::Object* object) {
  constexpr uintptr_t kTagBits = 3;
  constexpr uintptr_t kTracksResurrectionTag = 1;
  types::Type& definition = vm::typeOf(object).definition();
  if (definition.name() != "WeakReference`1" || &definition != &thread.types().coreType("System", "WeakReference`1"))
    return;
  auto& tagged = vm::fieldOf<uintptr_t>(object, "_taggedHandle");
  const auto handle = std::bit_cast<gc::Handle>(tagged & ~kTagBits);
  tagged &= kTracksResurrectionTag;
  if (handle != nullptr) thread.runtime().heap().handles().free(handle);
}

// Returns the code for the finalizer thread to call, or null if the queue is empty.
const void* takeFinalizable(vm::Thread& thread, ObjectHandleOnStack result) {
  result.set(thread.runtime().heap().takeFinalizable());
  if (result.get() == nullptr) return nullptr;
  freeHandleIfWeakReference(thread, result.get());
  types::Method& finalize = coreLibMethod(thread, "System", "Object", "Finalize", 0);
  return vm::resolveVirtualEntry(thread, result.get(), finalize);
}

int32_t maxGeneration(vm::Thread& /*thread*/) { return gc::kMaxGeneration; }
int32_t generationOf(vm::Thread& thread, gc::Object* object) { return thread.runtime().heap().generationOf(object); }

int32_t collectionCount(vm::Thread& thread, int32_t generation, int32_t onlyBackground) {
  if (generation > gc::kMaxGeneration || onlyBackground != 0) return 0;
  return static_cast<int32_t>(gcStatisticsOf(thread).collections.at(generation));
}

size_t liveBytes(vm::Thread& thread) { return gcStatisticsOf(thread).liveBytes; }
size_t heapLimit(vm::Thread& thread) { return gcStatisticsOf(thread).limitBytes; }
uint64_t totalAllocatedBytes(vm::Thread& thread) { return gcStatisticsOf(thread).allocatedBytes; }
uint64_t threadAllocatedBytes(vm::Thread& thread) { return thread.allocatedBytes(); }
size_t generationBudget(vm::Thread& thread, int32_t /*generation*/) { return gcStatisticsOf(thread).nurseryBytes; }

int64_t ticksOf(std::chrono::nanoseconds time) { return std::chrono::duration_cast<Ticks>(time).count(); }
int64_t totalPauseTicks(vm::Thread& thread) { return ticksOf(gcStatisticsOf(thread).totalPause); }

int32_t pauseShare(const gc::Statistics& statistics, size_t scale) {
  if (statistics.elapsed.count() == 0) return 0;
  const double share = std::chrono::duration<double>(statistics.totalPause) / statistics.elapsed;
  return static_cast<int32_t>(share * static_cast<double>(scale));
}

int32_t percentTimeInGc(vm::Thread& thread) { return pauseShare(gcStatisticsOf(thread), kPercent); }

size_t sizeOfSpace(const gc::SpaceSizes& sizes, int32_t space) {
  if (space == kLargeObjectSpace) return sizes.large;
  if (space == kPinnedObjectSpace) return sizes.pinned;
  return sizes.generations.at(space);
}

size_t generationSize(vm::Thread& thread, int32_t space) {
  return sizeOfSpace(gcStatisticsOf(thread).last.after, space);
}

gc::CollectionRecord lastCollection(const gc::Statistics& statistics, GcKind kind) {
  switch (kind) {
    case GcKind::Any: return statistics.last;
    case GcKind::Ephemeral: return statistics.lastMinor;
    case GcKind::FullBlocking: return statistics.lastFull;
    default: return {};
  }
}

void fillMemoryInfo(vm::Thread& thread, gc::Object* data, GcKind kind) {
  const gc::Statistics statistics = gcStatisticsOf(thread);
  const gc::CollectionRecord record = lastCollection(statistics, kind);
  const gc::SystemMemory system = gc::querySystemMemory();
  const auto set = [data](std::string_view field, auto value) { vm::fieldOf<decltype(value)>(data, field) = value; };

  set("_highMemoryLoadThresholdBytes", system.totalBytes / kPercent * kHighMemoryLoadPercent);
  set("_totalAvailableMemoryBytes", statistics.limitBytes);
  if (record.index == 0) return;
  set("_memoryLoadBytes", system.usedBytes);
  set("_heapSizeBytes", record.after.total() + record.fragmentedBytes);
  set("_fragmentedBytes", record.fragmentedBytes);
  set("_totalCommittedBytes", record.committedBytes);
  set("_promotedBytes", record.survivedBytes);
  set("_pinnedObjectsCount", record.pinnedObjects);
  set("_finalizationPendingCount", record.pendingFinalizers);
  set("_index", record.index);
  set("_generation", record.generation);
  set("_pauseTimePercentage", pauseShare(statistics, kPercent * kPercent));
  set("_compacted", true);
  set("_pauseDuration0", ticksOf(record.pause));
  for (int32_t space = 0; space <= kPinnedObjectSpace; ++space) {
    set("_generationInfo" + std::to_string(space),
        GenerationInfo{.sizeBefore = sizeOfSpace(record.before, space), .sizeAfter = sizeOfSpace(record.after, space)});
  }
}

using GcSettingCallback = void (*)(void* context, const char* name, const char* publicName, GcSettingKind, size_t);

void enumerateGcSettings(vm::Thread& thread, void* context, GcSettingCallback report) {
  const gc::Statistics statistics = gcStatisticsOf(thread);
  const vm::NativeScope native(thread);
  report(context, "ServerGC", "System.GC.Server", GcSettingKind::Boolean, 0);
  report(context, "ConcurrentGC", "System.GC.Concurrent", GcSettingKind::Boolean, 0);
  report(context, "GCHeapHardLimit", "System.GC.HeapHardLimit", GcSettingKind::Int64, statistics.limitBytes);
}

bool isServerGc(vm::Thread& /*thread*/) { return false; }
LargeObjectCompaction compactionMode(vm::Thread& thread) { return gcSettingsOf(thread).compaction; }
void setCompactionMode(vm::Thread& thread, LargeObjectCompaction mode) { gcSettingsOf(thread).compaction = mode; }

void addGcStatistics(EntryPoints& entries) {
  entries.fcall("System.GC::GetMaxGeneration", vm::guarded<&maxGeneration>);
  entries.fcall("System.GC::GetGenerationInternal", vm::guarded<&generationOf>);
  entries.fcall("System.GC::_CollectionCount", vm::guarded<&collectionCount>);
  entries.fcall("System.GC::GetSegmentSize", vm::guarded<&heapLimit>);
  entries.fcall("System.GC::GetGenerationSize", vm::guarded<&generationSize>);
  entries.fcall("System.GC::GetLastGCPercentTimeInGC", vm::guarded<&percentTimeInGc>);
  entries.fcall("System.GC::_GetTotalPauseDuration", vm::guarded<&totalPauseTicks>);
  entries.fcall("System.GC::GetMemoryInfo", vm::guarded<&fillMemoryInfo>);
  entries.fcall("System.GC::GetAllocatedBytesForCurrentThread", vm::guarded<&threadAllocatedBytes>);
  entries.fcall("System.GC::GetTotalAllocatedBytesApproximate", vm::guarded<&totalAllocatedBytes>);
  entries.qcall("GCInterface_GetTotalAllocatedBytesPrecise", vm::guarded<&totalAllocatedBytes>);
  entries.qcall("GCInterface_GetTotalMemory", vm::guarded<&liveBytes>);
  entries.qcall("GCInterface_GetGenerationBudget", vm::guarded<&generationBudget>);
}

}  // namespace

void addGc(EntryPoints& entries) {
  entries.qcall("GCInterface_Collect", vm::guarded<&collectGeneration>);
  entries.qcall("GCInterface_AllocateNewArray", vm::guarded<&allocateNewArray>);
  entries.qcall("GCInterface_AddMemoryPressure", vm::guarded<&addMemoryPressure>);
  entries.qcall("GCInterface_RemoveMemoryPressure", vm::guarded<&removeMemoryPressure>);
  entries.fcall("System.GC::SuppressFinalizeInternal", vm::guarded<&suppressFinalizer>);
  entries.qcall("GCInterface_ReRegisterForFinalize", vm::guarded<&restoreFinalizer>);
  entries.qcall("GCInterface_GetNextFinalizableObject", vm::guarded<&takeFinalizable>);
  entries.qcall("GCInterface_WaitForPendingFinalizers", vm::guarded<&vm::waitForPendingFinalizers>);

  entries.qcall("GCInterface_EnumerateConfigurationValues", vm::guarded<&enumerateGcSettings>);
  entries.fcall("System.Runtime.GCSettings::get_IsServerGC", vm::guarded<&isServerGc>);
  entries.fcall("System.Runtime.GCSettings::GetLOHCompactionMode", vm::guarded<&compactionMode>);
  entries.fcall("System.Runtime.GCSettings::SetLOHCompactionMode", vm::guarded<&setCompactionMode>);

  addGcStatistics(entries);
}

}  // namespace cilbridge::corelib
