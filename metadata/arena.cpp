#include "metadata/arena.h"

#include <algorithm>
#include <cstdlib>

namespace cilbridge {
namespace {

// Chunks double, so that the many small arenas stay small and a large one calls malloc seldom.
constexpr size_t kMinChunkSize = size_t{4} * 1024;
constexpr size_t kMaxChunkSize = size_t{1024} * 1024;
// A request above this share of a chunk gets a chunk to itself, which bounds the waste at a chunk's end.
constexpr size_t kLargeShare = 4;

}  // namespace

struct Arena::Chunk {
  Chunk* older;
};

struct Arena::Cleanup {
  Cleanup* older;
  void* items;
  size_t count;
  Destroy destroy;
};

Arena::~Arena() {
  for (const Cleanup* cleanup = cleanups_; cleanup != nullptr; cleanup = cleanup->older) {
    cleanup->destroy(cleanup->items, cleanup->count);
  }
  while (chunks_ != nullptr) std::free(std::exchange(chunks_, chunks_->older));
}

std::string_view Arena::copy(std::string_view text) {
  auto* characters = static_cast<char*>(allocate(text.size() + 1, 1));
  std::copy(text.begin(), text.end(), characters);
  return {characters, text.size()};
}

void* Arena::allocateInNewChunk(size_t size, size_t alignment) {
  size_t needed = 0;
  if (__builtin_add_overflow(size, sizeof(Chunk) + alignment, &needed)) throw std::bad_alloc();
  const size_t usualSize = std::clamp(reservedBytes_, kMinChunkSize, kMaxChunkSize);
  const bool isLarge = needed > usualSize / kLargeShare;
  const size_t chunkSize = isLarge ? needed : usualSize;

  auto* memory = static_cast<std::byte*>(std::calloc(1, chunkSize));
  if (memory == nullptr) throw std::bad_alloc();
  chunks_ = new (memory) Chunk{chunks_};
  reservedBytes_ += chunkSize;

  std::byte* result = memory + sizeof(Chunk);
  result += -reinterpret_cast<uintptr_t>(result) & (alignment - 1);
  if (!isLarge) {
    next_ = result + size;
    end_ = memory + chunkSize;
  }
  return result;
}

void Arena::addCleanup(void* items, size_t count, Destroy destroy) {
  cleanups_ = new (allocate(sizeof(Cleanup), alignof(Cleanup))) Cleanup{cleanups_, items, count, destroy};
}

}  // namespace cilbridge
