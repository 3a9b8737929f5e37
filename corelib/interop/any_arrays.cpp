#include "corelib/interop/any_arrays.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "corelib/entry_points.h"
#include "corelib/qcall.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

// MngdNativeArrayMarshaler.MarshalerState.
struct AnyArrayState {
  enum class Form : int16_t { AnsiChar = 253, WideBool = 254 };  // any other is copied as it is

  std::array<void*, 3> unusedPointers;
  std::array<int32_t, 3> unusedFlags;
  Form form;
};

constexpr char16_t kLastAscii = 0x7F;
constexpr char16_t kReplacementCharacter = 0xFFFD;

void allocateAnyArray(vm::Thread& /*thread*/, AnyArrayState* state, ObjectHandleOnStack array, void** native) {
  const vm::ArrayView view(array.get());
  const size_t elementSize = state->form == AnyArrayState::Form::WideBool ? sizeof(int32_t) : view.elementSize();
  *native = std::calloc(size_t{view.length()} + 1, elementSize);
  if (*native == nullptr) throw std::bad_alloc();
}

void copyAnyArrayOut(vm::Thread& /*thread*/, AnyArrayState* state, ObjectHandleOnStack array, void** native) {
  const vm::ArrayView view(array.get());
  if (state->form == AnyArrayState::Form::WideBool) {
    std::transform(view.elements<uint8_t>().begin(), view.elements<uint8_t>().end(), static_cast<int32_t*>(*native),
                   [](uint8_t value) { return value != 0; });
  } else if (state->form == AnyArrayState::Form::AnsiChar) {
    std::transform(view.elements<char16_t>().begin(), view.elements<char16_t>().end(), static_cast<char*>(*native),
                   [](char16_t value) { return value <= kLastAscii ? static_cast<char>(value) : '?'; });
  } else {
    std::memcpy(*native, view.data(), size_t{view.length()} * view.elementSize());
  }
}

void copyAnyArrayBack(vm::Thread& /*thread*/, AnyArrayState* state, ObjectHandleOnStack array, void** native) {
  const vm::ArrayView view(array.get());
  if (state->form == AnyArrayState::Form::WideBool) {
    const std::span from(static_cast<const int32_t*>(*native), view.length());
    std::transform(from.begin(), from.end(), view.elements<uint8_t>().begin(),
                   [](int32_t value) { return value != 0; });
  } else if (state->form == AnyArrayState::Form::AnsiChar) {
    const std::span from(static_cast<const uint8_t*>(*native), view.length());
    std::transform(from.begin(), from.end(), view.elements<char16_t>().begin(),
                   [](char16_t value) { return value <= kLastAscii ? value : kReplacementCharacter; });
  } else {
    std::memcpy(view.data(), *native, size_t{view.length()} * view.elementSize());
  }
}

}  // namespace

void addAnyArrays(EntryPoints& entryPoints) {
  entryPoints.qcall("MngdNativeArrayMarshaler_ConvertSpaceToNative", vm::guarded<&allocateAnyArray>());
  entryPoints.qcall("MngdNativeArrayMarshaler_ConvertContentsToNative", vm::guarded<&copyAnyArrayOut>());
  entryPoints.qcall("MngdNativeArrayMarshaler_ConvertContentsToManaged", vm::guarded<&copyAnyArrayBack>());
}

}  // namespace cilbridge::corelib
