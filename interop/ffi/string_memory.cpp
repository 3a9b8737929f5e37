#include "interop/ffi/string_memory.h"

#include <emmintrin.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "gc/heap.h"
#include "metadata/text.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::ffi {
namespace {

constexpr size_t kLanes = sizeof(__m128i) / sizeof(char16_t);

__m128i unitsAt(std::u16string_view text, size_t index) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data() + index));
}

// Of text with at least kLanes units. Returns the bitwise or of them all. The last step overlaps the one before it.
[[gnu::always_inline]] inline __m128i narrowByVectors(std::u16string_view text, char* bytes) {
  const size_t lastIndex = text.size() - kLanes;
  const __m128i last = unitsAt(text, lastIndex);
  __m128i seen = last;
  for (size_t index = 0; index < lastIndex; index += 2 * kLanes) {
    const __m128i low = unitsAt(text, index);
    const bool hasHigh = index + kLanes <= lastIndex;
    const __m128i high = hasHigh ? unitsAt(text, index + kLanes) : low;
    auto* to = reinterpret_cast<__m128i*>(bytes + index);
    hasHigh ? _mm_storeu_si128(to, _mm_packus_epi16(low, high)) : _mm_storel_epi64(to, _mm_packus_epi16(low, low));
    seen = _mm_or_si128(seen, _mm_or_si128(low, high));
  }
  _mm_storel_epi64(reinterpret_cast<__m128i*>(bytes + lastIndex), _mm_packus_epi16(last, last));
  return seen;
}

// False, having written nonsense, unless the text is all ASCII.
[[gnu::always_inline]] inline bool narrowAscii(std::u16string_view text, char* bytes) {
  constexpr auto kBeyondAscii = static_cast<int16_t>(0xFF80);
  constexpr int kAllLanes = 0xFFFF;
  bytes[text.size()] = '\0';
  if (text.size() < kLanes) {
    std::copy(text.begin(), text.end(), bytes);
    return std::all_of(text.begin(), text.end(), [](char16_t unit) { return (unit & kBeyondAscii) == 0; });
  }
  const __m128i high = _mm_and_si128(narrowByVectors(text, bytes), _mm_set1_epi16(kBeyondAscii));
  return _mm_movemask_epi8(_mm_cmpeq_epi16(high, _mm_setzero_si128())) == kAllLanes;
}

char* roomForText(size_t length, char* buffer) {
  auto* bytes = length < kStringBufferSize ? buffer : static_cast<char*>(std::malloc(length + 1));
  if (bytes == nullptr) throw std::bad_alloc();
  return bytes;
}

// Out of line, so that short ASCII text needs no frame.
[[gnu::noinline]] char* encodeAnyText(std::u16string_view text, char* buffer) {
  if (text.size() >= kStringBufferSize) {
    char* ascii = roomForText(text.size(), buffer);
    if (narrowAscii(text, ascii)) return ascii;
    std::free(ascii);
  }
  const std::string encoded = toUtf8(text);
  return static_cast<char*>(std::memcpy(roomForText(encoded.size(), buffer), encoded.c_str(), encoded.size() + 1));
}

bool liesWithin(uintptr_t address, uintptr_t start, size_t size) { return address - start < size; }

// setenv keeps its strings in malloc's heap, and getenv points into them.
bool isInEnvironment(uintptr_t address) {
  const char* nearest = nullptr;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (uintptr_t(*entry) <= address && uintptr_t(*entry) > uintptr_t(nearest)) nearest = *entry;
  }
  return nearest != nullptr && liesWithin(address, uintptr_t(nearest), std::strlen(nearest) + 1);
}

// The first thread's stack also holds the program's arguments, under the path that the kernel put at its top.
struct FirstStack {
  static constexpr rlim_t kMaxSize = rlim_t{128} << 20;  // the kernel maps nothing else this near

  FirstStack() {
    rlimit limit{kMaxSize, kMaxSize};
    getrlimit(RLIMIT_STACK, &limit);
    size = std::min(limit.rlim_cur, kMaxSize);
  }
  [[nodiscard]] bool contains(uintptr_t address) const { return top - address < size; }

  uintptr_t top = getauxval(AT_EXECFN);
  size_t size;
};

bool isOnStack(vm::Thread& thread, uintptr_t address) {
  return liesWithin(address, uintptr_t(thread.stackLimit()), thread.stackBase() - thread.stackLimit()) ||
         thread.runtime().extension<FirstStack>().contains(address);
}

// Its segments, and the calling thread's copy of its thread-local variables.
int imageContains(dl_phdr_info* image, size_t /*size*/, void* pointer) {
  const auto contains = [&](const Elf64_Phdr& segment) {
    if (segment.p_type == PT_LOAD) {
      return liesWithin(uintptr_t(pointer), image->dlpi_addr + segment.p_vaddr, segment.p_memsz);
    }
    return segment.p_type == PT_TLS && liesWithin(uintptr_t(pointer), uintptr_t(image->dlpi_tls_data), segment.p_memsz);
  };
  return std::any_of(image->dlpi_phdr, image->dlpi_phdr + image->dlpi_phnum, contains) ? 1 : 0;
}

bool mayBeFromMalloc(vm::Thread& thread, void* text) {
  const auto address = uintptr_t(text);
  return address % sizeof(void*) == 0 && !isOnStack(thread, address) && !thread.runtime().heap().contains(text) &&
         !isInEnvironment(address) && dl_iterate_phdr(&imageContains, text) == 0;
}

}  // namespace

char* encodeUtf8Argument(vm::Thread& /*thread*/, gc::Object* string, char* buffer) {
  if (string == nullptr) return nullptr;
  const std::u16string_view text = vm::StringView(string).text();
  return text.size() < kStringBufferSize && narrowAscii(text, buffer) ? buffer : encodeAnyText(text, buffer);
}

void freeStringMemory(vm::Thread& thread, void* text) {
  if (text == nullptr) return;
  const vm::NativeScope native(thread);  // the loader's lock may be held
  if (mayBeFromMalloc(thread, text)) std::free(text);
}

}  // namespace cilbridge::ffi
