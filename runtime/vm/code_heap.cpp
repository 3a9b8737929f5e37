#include "runtime/vm/code_heap.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>
#include <system_error>

#include "metadata/arena.h"
#include "metadata/error.h"

namespace cilbridge::vm {
namespace {

constexpr uint8_t kJumpOpcode = 0xE9;
constexpr uint8_t kTrapOpcode = 0xCC;

struct [[gnu::packed]] RelativeJump {
  uint8_t opcode = kJumpOpcode;
  int32_t displacement = 0;
};

struct [[gnu::packed]] AbsoluteJump {
  uint8_t jumpThroughNextWord[6] = {0xFF, 0x25, 0, 0, 0, 0};
  const void* target = nullptr;
};

// `entry` lies inside one aligned word, so a thread that runs it sees the old jump or the new one.
struct [[gnu::packed]] EntryStub {
  uint8_t leadingTraps[4] = {0xCC, 0xCC, 0xCC, 0xCC};
  uint8_t addEightToRdi[4] = {0x48, 0x83, 0xC7, 0x08};
  RelativeJump entry;  // at first, to the next instruction
  uint8_t moveToR11[2] = {0x49, 0xBB};
  types::Method* method = nullptr;
  RelativeJump toFirstCall;
  uint8_t trailingTraps[4] = {0xCC, 0xCC, 0xCC, 0xCC};
};
constexpr size_t kUnboxingOffset = offsetof(EntryStub, addEightToRdi);
constexpr size_t kEntryOffset = offsetof(EntryStub, entry);
static_assert(sizeof(EntryStub) == CodeHeap::kGranule && kEntryOffset % sizeof(uint64_t) == 0);

RelativeJump jumpBetween(size_t from, size_t to) {
  return {kJumpOpcode, static_cast<int32_t>(to - (from + sizeof(RelativeJump)))};
}

// Makes two ranges views of the same memory. It is anonymous, since perf reads a map of names only for such code.
bool shareMemory(const Mapping& writable, const Mapping& executable) {
  constexpr int kFlags = MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
  return mmap(executable.data(), executable.size(), PROT_READ | PROT_EXEC, kFlags, -1, 0) != MAP_FAILED &&
         mremap(executable.data(), 0, writable.size(), MREMAP_MAYMOVE | MREMAP_FIXED, writable.data()) != MAP_FAILED &&
         mprotect(writable.data(), writable.size(), PROT_READ | PROT_WRITE) == 0;
}

size_t wholeGranules(size_t size) { return alignUp(std::max<size_t>(size, 1), CodeHeap::kGranule); }

}  // namespace

CodeHeap::CodeHeap(const void* firstCallTarget)
    : writable_(kSize), executable_(kSize), owners_(kSize / kGranule * sizeof(void*)) {
  if (!shareMemory(writable_, executable_)) {
    throw std::system_error(errno, std::generic_category(), "cannot make memory for code");
  }
  new (writable_.data()) AbsoluteJump{.target = firstCallTarget};
}

size_t CodeHeap::claim(FreeRanges& ranges, size_t size) {
  const std::lock_guard lock(mutex_);
  const std::optional<size_t> offset = size <= kSize ? ranges.take(wholeGranules(size)) : std::nullopt;
  if (!offset) throw std::bad_alloc();
  if (&ranges == &freeStubs_) stubsEnd_ = std::max(stubsEnd_.load(), *offset + size);
  return *offset;
}

CodeSpace CodeHeap::allocate(size_t size) {
  const size_t offset = claim(freeCode_, size);
  return {writable_.data() + offset, executable_.data() + offset};
}

void CodeHeap::free(std::span<const std::byte> code) {
  const size_t start = offsetOf(code.data());
  const size_t size = wholeGranules(code.size());
  for (size_t offset = start; offset < start + size; offset += kGranule) ownerOf(offset).store(nullptr);
  std::memset(writable_.data() + start, kTrapOpcode, size);
  const std::lock_guard lock(mutex_);
  freeCode_.give(start, size);
}

void CodeHeap::publish(const CompiledMethod& code) {
  CILBRIDGE_CHECK(contains(code.code), "published code lies outside the code heap");
  const size_t start = offsetOf(code.code);
  for (size_t offset = start - start % kGranule; offset < start + code.size; offset += kGranule) {
    ownerOf(offset).store(&code, std::memory_order_release);
  }
}

const std::byte* CodeHeap::makeEntry(types::Method& method) {
  const size_t offset = claim(freeStubs_, sizeof(EntryStub));
  const RelativeJump toFirstCall = jumpBetween(offset + offsetof(EntryStub, toFirstCall), 0);
  new (writable_.data() + offset) EntryStub{.method = &method, .toFirstCall = toFirstCall};
  return executable_.data() + offset + kEntryOffset;
}

void CodeHeap::freeEntry(const std::byte* entry) {
  const size_t offset = offsetOf(entry) - kEntryOffset;
  new (writable_.data() + offset) EntryStub{.entry = {.opcode = kTrapOpcode}};
  const std::lock_guard lock(mutex_);
  freeStubs_.give(offset, sizeof(EntryStub));
}

const std::byte* CodeHeap::unboxingEntry(const std::byte* entry) { return entry - kEntryOffset + kUnboxingOffset; }

void CodeHeap::redirect(const std::byte* entry, const void* code) {
  CILBRIDGE_CHECK(contains(code), "an entry can jump only within the code heap");
  auto& word = *reinterpret_cast<std::atomic<uint64_t>*>(writable_.data() + offsetOf(entry));
  const RelativeJump jump = jumpBetween(offsetOf(entry), offsetOf(code));
  uint64_t bytes = word.load(std::memory_order_relaxed);
  std::memcpy(&bytes, &jump, sizeof jump);
  word.store(bytes, std::memory_order_release);
}

bool CodeHeap::isRedirected(const std::byte* entry) {
  const uint64_t bytes = reinterpret_cast<const std::atomic<uint64_t>*>(entry)->load(std::memory_order_acquire);
  const RelativeJump untouched;
  return std::memcmp(&bytes, &untouched, sizeof untouched) != 0;
}

types::Method* CodeHeap::methodOfEntry(const void* address) const {
  const size_t offset = offsetOf(address);
  const size_t within = offset % sizeof(EntryStub);
  if (offset < sizeof(EntryStub) || offset >= stubsEnd_.load(std::memory_order_acquire)) return nullptr;
  if (within != kEntryOffset && within != kUnboxingOffset) return nullptr;
  return reinterpret_cast<const EntryStub*>(executable_.data() + offset - within)->method;
}

}  // namespace cilbridge::vm
