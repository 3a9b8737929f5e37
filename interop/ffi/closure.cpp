#include "interop/ffi/closure.h"

#include <alloca.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "metadata/error.h"

namespace cilbridge::ffi {
namespace {

constexpr size_t kChunkSize = size_t{64} * 1024;
constexpr size_t kClosuresPerChunk = kChunkSize / sizeof(ffi_closure);

[[noreturn]] void failToMap(int error) {
  fail(ErrorKind::PlatformNotSupported, "cannot map pages for native callbacks: {}",
       std::generic_category().message(error));
}

}  // namespace

CallbackPlan::CallbackPlan(const types::NativeCallLayout& layout)
    : call_(layout), returnsInMemory_(layout.returnsInMemory) {
  for (uint32_t word = call_.firstStackWord(); word < call_.count(); ++word) sources_.push_back(word);
  for (const types::NativeArgument& argument : layout.arguments) {
    const types::Classification& registers = argument.registers;
    offsets_.push_back(registers.count == 0 ? argument.stackOffset : sources_.size() * kEightbyteSize);
    for (uint8_t part = 0; part < registers.count; ++part) {
      const bool isSse = registers.eightbytes[part] == types::EightbyteClass::Sse;
      sources_.push_back((isSse ? call_.firstSse() : 0) + argument.registerIndex[part]);
    }
  }
}

ClosurePool::~ClosurePool() {
  for (const Chunk& chunk : chunks_) {
    munmap(chunk.writable, kChunkSize);
    munmap(chunk.executable, kChunkSize);
  }
}

ClosurePool::Chunk ClosurePool::mapChunk() {
  const int file = memfd_create("cilbridge-callbacks", MFD_CLOEXEC);
  if (file < 0) failToMap(errno);
  void* writable = MAP_FAILED;
  void* executable = MAP_FAILED;
  if (ftruncate(file, kChunkSize) == 0) {
    writable = mmap(nullptr, kChunkSize, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  }
  if (writable != MAP_FAILED) executable = mmap(nullptr, kChunkSize, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
  const int error = errno;
  close(file);
  if (executable == MAP_FAILED) {
    if (writable != MAP_FAILED) munmap(writable, kChunkSize);
    failToMap(error);
  }
  return {static_cast<ffi_closure*>(writable), static_cast<ffi_closure*>(executable)};
}

const void* ClosurePool::make(Callback& callback) {
  const std::scoped_lock lock(mutex_);
  if (unused_ == 0) {
    chunks_.push_back(mapChunk());
    unused_ = kClosuresPerChunk;
  }
  const size_t index = kClosuresPerChunk - unused_--;
  ffi_closure* code = chunks_.back().executable + index;
  const ffi_status status = ffi_prep_closure_loc(chunks_.back().writable + index, callback.plan().call_.interface(),
                                                 &dispatch, &callback, code);
  CILBRIDGE_CHECK(status == FFI_OK, "libffi refused a closure");
  return code;
}

void ClosurePool::dispatch(ffi_cif* /*interface*/, void* result, void** arguments, void* callback) {
  auto& target = *static_cast<Callback*>(callback);
  const CallbackPlan& plan = target.plan();
  auto* block = static_cast<std::byte*>(alloca(plan.sources_.size() * kEightbyteSize));
  std::byte* next = block;
  for (const uint32_t source : plan.sources_) {
    std::memcpy(next, arguments[source], kEightbyteSize);
    next += kEightbyteSize;
  }
  if (plan.returnsInMemory_) {
    void* buffer = *static_cast<void**>(arguments[0]);
    target.run(block, buffer);
    *static_cast<void**>(result) = buffer;
  } else {
    target.run(block, result);
  }
}

}  // namespace cilbridge::ffi
