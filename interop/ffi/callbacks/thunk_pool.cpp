#include "interop/ffi/callbacks/thunk_pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "metadata/error.h"

namespace cilbridge::ffi {

struct ThunkPage {
  std::atomic<const void*> entry;  // first: a thunk jumps through the page's address
  Callback* callback;
  std::atomic<uint32_t> calls;
  uint32_t liveThunks;
};

// libffi's kind of closure that is called with its own address in r10, and so needs no code of its own.
struct ThunkSlot {
  ffi_go_closure closure;  // `tramp` is only for the caller to read, so we keep the ThunkPage there
  ThunkDatum datum;
};

extern "C" {
extern const std::byte cilbridgeThunkEntry[];
extern const std::byte cilbridgeIntegerThunkEntry[];  // for callbacks that take nothing in an SSE register

[[gnu::used]] void cilbridgeOnThunk(const ThunkPage* page, const ThunkSlot* slot, CallbackFrame* frame) {
  page->callback->run(slot->datum, *frame);
}
}

namespace {

// A chunk is this much code, as much again of slots, and then a ThunkPage for each page of code.
constexpr size_t kChunkCodeSize = size_t{1} << 20;
constexpr size_t kThunkPageSize = 4096;
constexpr size_t kPagesPerChunk = kChunkCodeSize / kThunkPageSize;
constexpr size_t kPageTableOffset = 2 * kChunkCodeSize;
constexpr size_t kThunksPerPage = kThunkPageSize / sizeof(ThunkSlot);

struct [[gnu::packed]] ThunkCode {
  uint8_t loadAddressToR10[3] = {0x4C, 0x8D, 0x15};
  int32_t toSlot = 0;
  uint8_t loadAddressToR11[3] = {0x4C, 0x8D, 0x1D};
  int32_t toPage = 0;
  uint8_t jumpThroughR11[3] = {0x41, 0xFF, 0x23};
  uint8_t padding[15] = {};
};
static_assert(sizeof(ThunkCode) == sizeof(ThunkSlot));

[[noreturn]] void failToMapThunks() {
  fail(ErrorKind::PlatformNotSupported, "cannot map pages for native callbacks: {}",
       std::generic_category().message(errno));
}

size_t pageRecordOffset(size_t codeOffset) {
  return kPageTableOffset + codeOffset / kThunkPageSize * sizeof(ThunkPage);
}

void writeCodePage(int file, size_t pageOffset) {
  std::array<ThunkCode, kThunksPerPage> page;
  size_t offset = pageOffset;
  for (ThunkCode& code : page) {
    code.toSlot = static_cast<int32_t>(kChunkCodeSize - offsetof(ThunkCode, loadAddressToR11));
    code.toPage = static_cast<int32_t>(pageRecordOffset(offset) - offset - offsetof(ThunkCode, jumpThroughR11));
    offset += sizeof code;
  }
  if (pwrite(file, page.data(), sizeof page, static_cast<off_t>(pageOffset)) != sizeof page) failToMapThunks();
}

ThunkSlot& slotOf(std::byte* chunk, const void* thunk) {
  return *reinterpret_cast<ThunkSlot*>(chunk + kChunkCodeSize + (static_cast<const std::byte*>(thunk) - chunk));
}

ThunkPage& pageOf(std::byte* chunk, const void* thunk) {
  return *reinterpret_cast<ThunkPage*>(chunk + pageRecordOffset(static_cast<const std::byte*>(thunk) - chunk));
}

}  // namespace

size_t CallbackFrame::registerOf(const types::NativeArgument& argument, size_t eightbyte) {
  const bool isSse = argument.registers.eightbytes[eightbyte] == types::EightbyteClass::Sse;
  return (isSse ? kIntegerRegisterCount : 0) + argument.registerIndex[eightbyte];
}

size_t CallbackFrame::resultOf(const types::Classification& result, size_t eightbyte) {
  const bool isSecondOfItsClass = eightbyte == 1 && result.eightbytes[0] == result.eightbytes[1];
  return (result.eightbytes[eightbyte] == types::EightbyteClass::Sse ? 2 : 0) + (isSecondOfItsClass ? 1 : 0);
}

ThunkPool::ThunkPool() : codeFile_(memfd_create("cilbridge-thunks", MFD_CLOEXEC)) {
  if (codeFile_ < 0) failToMapThunks();
}

ThunkPool::~ThunkPool() { close(codeFile_); }

std::byte* ThunkPool::addPage() {
  const size_t offset = pageCount_ % kPagesPerChunk * kThunkPageSize;
  if (pageCount_ < kPagesPerChunk) writeCodePage(codeFile_, offset);
  if (offset == 0) {
    vm::Mapping chunk(kPageTableOffset + kPagesPerChunk * sizeof(ThunkPage));
    if (mmap(chunk.data(), kChunkCodeSize, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, codeFile_, 0) == MAP_FAILED) {
      failToMapThunks();
    }
    newestChunk_ = chunk.data();
    chunks_.emplace(newestChunk_, std::move(chunk));
  }
  ++pageCount_;
  return newestChunk_ + offset;
}

std::byte* ThunkPool::chunkOf(const void* address) const {
  auto after = chunks_.upper_bound(static_cast<const std::byte*>(address));
  if (after == chunks_.begin()) return nullptr;
  std::byte* chunk = (--after)->second.data();
  return uintptr_t(address) - uintptr_t(chunk) < kChunkCodeSize ? chunk : nullptr;
}

const void* ThunkPool::make(const std::shared_ptr<Callback>& callback, void* datum) {
  const bool startsPage = callback->nextThunk_ == nullptr;
  std::byte* thunk = startsPage ? addPage() : callback->nextThunk_;
  std::byte* next = thunk + sizeof(ThunkCode);
  callback->nextThunk_ = uintptr_t(next) % kThunkPageSize != 0 ? next : nullptr;

  std::byte* chunk = chunkOf(thunk);
  ThunkSlot& slot = slotOf(chunk, thunk);
  ThunkPage& page = pageOf(chunk, thunk);
  const ffi_status status = ffi_prep_go_closure(&slot.closure, callback->plan_.interface(), &enterThroughLibffi);
  CILBRIDGE_CHECK(status == FFI_OK, "libffi refused a closure");
  if (startsPage) {
    callbacks_.push_back(callback);
    page.entry = slot.closure.tramp;
    page.callback = callback.get();
  }
  slot.closure.tramp = &page;
  slot.datum = datum;
  ++page.liveThunks;
  return thunk;
}

void* ThunkPool::datumOf(const void* function) const {
  std::byte* chunk = chunkOf(function);
  const bool isThunk = chunk != nullptr && uintptr_t(function) % sizeof(ThunkCode) == 0;
  return isThunk ? slotOf(chunk, function).datum.load() : nullptr;
}

void ThunkPool::retire(const void* thunk) {
  std::byte* chunk = chunkOf(thunk);
  slotOf(chunk, thunk).datum = nullptr;
  ThunkPage& page = pageOf(chunk, thunk);
  if (--page.liveThunks != 0) return;
  page.entry = cilbridgeThunkEntry;  // which needs no closure
  std::byte* code = chunk + (static_cast<const std::byte*>(thunk) - chunk) / kThunkPageSize * kThunkPageSize;
  madvise(code, kThunkPageSize, MADV_DONTNEED);
  madvise(code + kChunkCodeSize, kThunkPageSize, MADV_DONTNEED);
}

void ThunkPool::enterThroughLibffi(ffi_cif* /*interface*/, void* result, void** arguments, void* closure) {
  const auto& slot = *static_cast<const ThunkSlot*>(closure);
  auto& page = *static_cast<ThunkPage*>(slot.closure.tramp);
  Callback& callback = *page.callback;
  const CallPlan& plan = callback.plan_;
  if (++page.calls == kCallsThroughLibffi) {
    page.entry = plan.firstSse() == plan.firstStackWord() ? cilbridgeIntegerThunkEntry : cilbridgeThunkEntry;
  }

  CallbackFrame frame{};
  for (uint32_t index = 0; index < plan.firstStackWord(); ++index) {
    const size_t place = index < plan.firstSse() ? index : index - plan.firstSse() + kIntegerRegisterCount;
    std::memcpy(&frame.registers[place], arguments[index], kEightbyteSize);
  }
  // libffi points at the stack words where the caller left them.
  if (plan.firstStackWord() < plan.count()) {
    frame.stackArguments = static_cast<const std::byte*>(arguments[plan.firstStackWord()]);
  }
  callback.run(slot.datum, frame);

  auto* words = static_cast<uint64_t*>(result);
  if (callback.returnsInMemory_) words[0] = frame.results[0];
  for (size_t index = 0; index < callback.result_.count; ++index) {
    words[index] = frame.results[CallbackFrame::resultOf(callback.result_, index)];
  }
}

}  // namespace cilbridge::ffi
