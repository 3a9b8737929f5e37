#include "runtime/vm/native_exceptions.h"

#include <cxxabi.h>
#include <unwind.h>

#include <cstdio>

#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/frame_cursor.h"
#include "runtime/vm/native_frames.h"
#include "runtime/vm/runtime_call.h"
#include "runtime/vm/runtime_state.h"

// The unwinder's own, which no header declares.
extern "C" void __register_frame(void* table);    // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void __deregister_frame(void* table);  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace cilbridge::vm {

// native_throw.S, and what it calls.
extern "C" {
extern const std::byte cilbridgeNativeThrow[];
[[noreturn]] void cilbridgeOnNativeThrow(void* exception, std::byte* frame, const std::byte* returnAddress);
}

namespace {

// Every managed frame catches everything, but lets a thread's cancellation go by.
_Unwind_Reason_Code managedPersonality(int /*version*/, _Unwind_Action actions, _Unwind_Exception_Class /*language*/,
                                       _Unwind_Exception* exception, _Unwind_Context* context) {
  if ((actions & _UA_FORCE_UNWIND) != 0) return _URC_CONTINUE_UNWIND;
  if ((actions & _UA_SEARCH_PHASE) != 0) return _URC_HANDLER_FOUND;
  _Unwind_SetGR(context, __builtin_eh_return_data_regno(0), uintptr_t(exception));
  _Unwind_SetGR(context, __builtin_eh_return_data_regno(1), _Unwind_GetIP(context));
  _Unwind_SetIP(context, uintptr_t(cilbridgeNativeThrow));
  return _URC_INSTALL_CONTEXT;
}

// An .eh_frame section with one description for the whole code heap, so compiling a method adds nothing to it. It
// gives those frames a personality, and tells the platform's unwinder that the stack ends there.
struct [[gnu::packed, gnu::aligned(8)]] UnwindTable {
  static constexpr uint8_t kDefineCfa = 0x0C;
  static constexpr uint8_t kUndefined = 0x07;
  static constexpr uint8_t kRbp = 6;
  static constexpr uint8_t kReturnAddress = 16;
  static constexpr uint8_t kMinusEight = 0x78;

  struct [[gnu::packed]] Common {
    uint32_t length = sizeof(Common) - sizeof(uint32_t);
    uint32_t id = 0;
    uint8_t version = 1;
    char augmentation[3] = "zP";
    uint8_t codeAlignment = 1;
    uint8_t dataAlignment = kMinusEight;
    uint8_t returnAddressColumn = kReturnAddress;
    uint8_t augmentationSize = 1 + sizeof(void*);
    uint8_t personalityEncoding = 0;  // an absolute address
    _Unwind_Personality_Fn personality = &managedPersonality;
    uint8_t instructions[7] = {kDefineCfa, kRbp, sizeof(FrameLink), kUndefined, kReturnAddress};
  } common;

  struct [[gnu::packed]] Range {
    uint32_t length = sizeof(Range) - sizeof(uint32_t);
    uint32_t distanceToCommon = sizeof(Common) + sizeof(uint32_t);
    const void* start = nullptr;
    uint64_t size = CodeHeap::kSize;
    uint8_t augmentationSizeAndPadding[8] = {};
  } range;

  uint32_t terminator = 0;
};

class UnwindRegistration {
 public:
  explicit UnwindRegistration(Runtime& runtime) {
    table_.range.start = runtime.state().code.start();
    __register_frame(&table_);
  }
  ~UnwindRegistration() { __deregister_frame(&table_); }
  UnwindRegistration(const UnwindRegistration&) = delete;
  UnwindRegistration& operator=(const UnwindRegistration&) = delete;

 private:
  UnwindTable table_;
};

std::string describeCurrentException() {
  if (!std::current_exception()) return "Native code threw an exception of a language other than C++.";
  return fmt::format("Native code threw a C++ exception of type {}.",
                     demangled(abi::__cxa_current_exception_type()->name()));
}

// Throws the ManagedException that stands for it, or else ShutdownRequested.
[[noreturn]] void convertNativeException(Thread& thread, void* exception) {
  struct Catching {
    explicit Catching(void* caught) { abi::__cxa_begin_catch(caught); }
    ~Catching() { abi::__cxa_end_catch(); }
  };
  std::string message;
  try {
    const Catching catching(exception);
    message = describeCurrentException();
    if (const std::exception_ptr current = std::current_exception()) std::rethrow_exception(current);
  } catch (const ManagedException&) {
    throw;
  } catch (const ShutdownRequested&) {
    throw;
  } catch (const std::exception& thrown) {
    message = thrown.what();
  } catch (const char* thrown) {
    if (thrown != nullptr) message = thrown;
  } catch (...) {  // NOLINT(bugprone-empty-catch): the message names its type
  }
  throwManaged(thread, "System.Runtime.InteropServices", "ExternalException", message);
}

// The method that made the native call under which the innermost callback runs. Null on a thread of native code's own.
types::Method* importUnderCallback(Thread& thread) {
  const EntryFrame& entry = *thread.state().innermostEntry;
  if (entry.outer == nullptr) return nullptr;
  std::vector<StackFrame> frames;
  for (FrameCursor cursor(thread.shared().code, entry.outerExit); cursor.isValid() && frames.size() < 2;
       cursor.advance()) {
    appendSourceFrames(cursor.code(), cursor.returnAddress(), nullptr, frames);
  }
  if (frames.empty()) return nullptr;
  // [LibraryImport] puts the call in a local function of the method that carries the attributes.
  const bool isGenerated = frames.front().method->name().find(">g____PInvoke|") != std::string_view::npos;
  return frames[isGenerated && frames.size() > 1 ? 1 : 0].method;
}

std::string nameOfInnermostCallback(Thread& thread) {
  std::vector<StackFrame> frames;
  for (FrameCursor cursor(thread.shared().code, ExitRecord::of(thread.context())); cursor.isValid(); cursor.advance()) {
    appendSourceFrames(cursor.code(), cursor.returnAddress(), nullptr, frames);
  }
  return frames.empty() ? "a callback's marshalling" : "the callback " + frames.back().method->displayName();
}

}  // namespace

void catchNativeExceptions(Runtime& runtime) { runtime.extension<UnwindRegistration>(); }

void checkCallbackMayUnwind(Thread& thread, const Root& exception) {
  types::Method* import = importUnderCallback(thread);
  if (import != nullptr && import->kind() == types::MethodKind::Defined &&
      metadata::hasAttribute(import->module()->image(), import->token(), "Cilbridge", "MayUnwindAttribute")) {
    return;
  }
  const std::string caller =
      import == nullptr ? "on a thread of its own"
                        : fmt::format("under the import {}, which is not marked [MayUnwind]", import->displayName());
  fmt::print(stderr, "An exception left {}. Native code called it {}.\n", nameOfInnermostCallback(thread), caller);
  reportUnhandled(thread, exception);
}

void cilbridgeOnNativeThrow(void* exception, std::byte* frame, const std::byte* returnAddress) {
  Thread& thread = *Thread::current();
  // First, because a collector may be reading the exit record of a call that left managed mode.
  if (!thread.isInManagedMode()) thread.enterManagedMode();
  ExitRecord{frame, returnAddress, nullptr}.storeIn(thread.context());
  try {
    convertNativeException(thread, exception);
  } catch (const std::exception& converted) {
    detail::holdException(thread, converted);
  }
  detail::dispatchHeldException(thread);
}

}  // namespace cilbridge::vm
