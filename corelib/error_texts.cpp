// The messages that CoreLib leaves to the runtime. Programs print them, so they read as they do under dotnet.

#include <algorithm>
#include <array>

#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "corelib/win32_error.h"
#include "metadata/error.h"
#include "metadata/text.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

constexpr uint32_t kFacilityMask = 0xFFFF0000;
constexpr uint32_t kWin32Facility = 0x80070000;

enum class NativeMessage : int32_t { ThreadAbort = 1, ThreadInterrupted, OutOfMemory };

std::string_view win32TextOf(uint32_t code) {
  if ((code & kFacilityMask) != 0 && (code & kFacilityMask) != kWin32Facility) return {};
  switch (static_cast<Win32Error>(code & ~kFacilityMask)) {
    case Win32Error::FileNotFound: return "The system cannot find the file specified.\n";
    case Win32Error::PathNotFound: return "The system cannot find the path specified.\n";
    case Win32Error::AccessDenied: return "Access is denied.\n";
    case Win32Error::InvalidHandle: return "The handle is invalid.\n";
    case Win32Error::NotEnoughMemory: return "Not enough storage is available to process this command.\n";
    case Win32Error::BadFormat: return "An attempt was made to load a program with an incorrect format.\n";
    case Win32Error::InvalidParameter: return "The parameter is incorrect.\n";
    case Win32Error::ModuleNotFound: return "The specified module or one of its dependencies could not be found.\n";
    case Win32Error::NotOwner: return "Attempt to release mutex not owned by caller.\n";
    case Win32Error::TooManyPosts: return "Too many posts were made to a semaphore.\n";
    default: return {};
  }
}

std::string hresultTextOf(uint32_t hresult) {
  constexpr std::array<std::pair<uint32_t, std::string_view>, 4> kLoaderTexts = {{
      {0x80131040, "The located assembly's manifest definition does not match the assembly reference."},
      {0x80131047, "The given assembly name was invalid."},
      {0x80131620, "Error during managed I/O."},
      {0x80131621, "Could not find or load a specific file."},
  }};
  if (const std::string_view text = win32TextOf(hresult); !text.empty()) return std::string(text);
  for (const auto& [code, text] : kLoaderTexts) {
    if (code == hresult) return fmt::format("{} (0x{:08X})", text, hresult);
  }
  return fmt::format("Error {0} (0x{0:08X})", hresult);
}

void messageForHresult(vm::Thread& thread, uint32_t hresult, StringHandleOnStack result) {
  result.set(vm::makeString(thread, hresultTextOf(hresult)));
}

void fileLoadFormat(vm::Thread& thread, uint32_t /*hresult*/, StringHandleOnStack result) {
  result.set(vm::makeString(thread, "Could not load file or assembly '{0}'. {1}"));
}

void typeLoadFormat(vm::Thread& thread, int32_t /*resourceId*/, StringHandleOnStack result) {
  result.set(vm::makeString(thread, "Could not load type '{0}' from assembly '{1}'."));
}

std::string_view nativeMessageText(NativeMessage kind) {
  switch (kind) {
    case NativeMessage::ThreadAbort: return "Thread was being aborted.";
    case NativeMessage::ThreadInterrupted: return "Thread was interrupted from a waiting state.";
    default: return "Insufficient memory to continue the execution of the program.";
  }
}

void nativeMessage(vm::Thread& thread, NativeMessage kind, StringHandleOnStack result) {
  result.set(vm::makeString(thread, nativeMessageText(kind)));
}

// CoreLib's first buffer holds any of our texts, so it never asks us to allocate one.
size_t formatWin32Message(vm::Thread& /*thread*/, int32_t /*flags*/, const void* /*source*/, uint32_t code,
                          int32_t /*language*/, char16_t* buffer, uint32_t capacity) {
  const std::u16string text = toUtf16(win32TextOf(code));
  if (text.empty() || text.size() >= capacity) {
    setWin32Error(text.empty() ? Win32Error::MessageNotFound : Win32Error::InsufficientBuffer);
    return 0;
  }
  std::copy_n(text.c_str(), text.size() + 1, buffer);
  return text.size();
}

}  // namespace

void addErrorTexts(EntryPoints& entries) {
  entries.qcall("FileLoadException_GetMessageForHR", vm::guarded<&messageForHresult>);
  entries.qcall("GetFileLoadExceptionMessage", vm::guarded<&fileLoadFormat>);
  entries.qcall("GetTypeLoadExceptionMessage", vm::guarded<&typeLoadFormat>);
  entries.qcall("ExceptionNative_GetMessageFromNativeResources", vm::guarded<&nativeMessage>);
  entries.qcall("FormatMessageW", vm::guarded<&formatWin32Message>);
}

}  // namespace cilbridge::corelib
