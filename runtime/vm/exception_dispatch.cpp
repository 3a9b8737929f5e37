#include "runtime/vm/exception_dispatch.h"

#include <cstdlib>

#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "runtime/types/assignability.h"
#include "runtime/vm/delegates.h"
#include "runtime/vm/exception_trace.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/frame_cursor.h"
#include "runtime/vm/native_exceptions.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_call.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/unhandled.h"

namespace cilbridge::vm {
namespace {

// The handler that the first pass chose, as the word that cleanups carry: its frame and its clause.
constexpr uintptr_t kNoHandler = 0;
constexpr unsigned kClauseBits = 20;

uintptr_t handlerWord(const FrameCursor& cursor, int32_t clause) {
  return uintptr_t(cursor.frame()) / sizeof(void*) << kClauseBits | static_cast<uintptr_t>(clause);
}

bool isKindOf(const types::Type& type, const types::Type& ancestor) {
  const types::Type* step = &type;
  while (step != nullptr && step != &ancestor) step = step->parent;
  return step != nullptr;
}

bool declaresWrapping(const metadata::Image& image) {
  const metadata::Token attribute =
      metadata::findAttribute(image, metadata::Token(metadata::Table::Assembly, 1), "System.Runtime.CompilerServices",
                              "RuntimeCompatibilityAttribute");
  if (attribute.isNil()) return false;
  try {
    const metadata::AttributeArguments arguments = metadata::readAttributeArguments(image, attribute);
    const metadata::AttributeValue* wraps = arguments.find("WrapNonExceptionThrows");
    return wraps != nullptr && wraps->integer != 0;
  } catch (const Error&) {
    return false;  // a malformed attribute declares nothing
  }
}

bool seesWrappers(Thread& thread, types::Method& method) {
  using Wrapping = AssemblyState::Wrapping;
  if (method.module() == nullptr) return true;
  types::Assembly& assembly = method.module()->assembly();
  std::atomic<Wrapping>& known = stateOf(thread, assembly).nonExceptionThrows;
  if (known == Wrapping::Unknown) {
    known = declaresWrapping(assembly.manifestModule().image()) ? Wrapping::Wraps : Wrapping::Unwraps;
  }
  return known == Wrapping::Wraps;
}

// The exception as a frame's catch handlers and filters see it.
gc::Object* formSeenBy(Thread& thread, const FrameCursor& cursor, gc::Object* exception) {
  const bool isWrapper = &typeOf(exception) == &thread.shared().core.wrappedException;
  if (!isWrapper || seesWrappers(thread, *cursor.code().method)) return exception;
  gc::Object* wrapped = getReference(exception, "_wrappedException");
  return wrapped != nullptr ? wrapped : exception;
}

gc::Object* asException(Thread& thread, gc::Object* thrown) {
  const CoreMembers& core = thread.shared().core;
  if (thrown != nullptr && isKindOf(typeOf(thrown), core.exception)) return thrown;
  try {
    if (thrown == nullptr) return makeException(thread, "System", "NullReferenceException");
    const Root wrapped(thread, thrown);
    const Root wrapper(thread, allocateObject(thread, core.wrappedException));
    call(thread, methodNamed(core.wrappedException, ".ctor", 1), wrapper, wrapped);
    return wrapper;
  } catch (const std::exception& failure) {
    return toManagedException(thread, failure);
  }
}

gc::Object* firstChanceHandlers(Thread& thread) {
  const void* state = thread.shared().core.firstChanceHandlers.vmState.load(std::memory_order_acquire);
  void* address = state != nullptr ? static_cast<const FieldState*>(state)->address.load() : nullptr;
  return address != nullptr ? gc::Slot::at(address).load() : nullptr;
}

void notifyFirstChance(Thread& thread, const Root& exception) {
  const Root handlers(thread, firstChanceHandlers(thread));
  if (handlers == nullptr) return;
  types::Type& argumentsType =
      thread.types().coreType("System.Runtime.ExceptionServices", "FirstChanceExceptionEventArgs");
  try {
    const Root arguments(thread, allocateObject(thread, argumentsType));
    call(thread, methodNamed(argumentsType, ".ctor", 1), arguments, exception);
    call(thread, invokeMethodOf(typeOf(handlers)), handlers, nullptr, arguments);  // dotnet names no sender
  } catch (const ManagedException&) {
    return;  // an observer does not change what is being thrown
  } catch (const std::bad_alloc&) {
    return;
  }
}

class FirstPass {
 public:
  FirstPass(Thread& thread, const Root& exception)
      : thread_(thread), exception_(exception), trace_(thread, exception) {}

  uintptr_t findHandler(RaiseKind kind) {
    startTrace(kind);
    uintptr_t handler = kNoHandler;
    bool isFirst = true;
    FrameCursor cursor(thread_.shared().code, ExitRecord::of(thread_.context()));
    for (; cursor.isValid(); cursor.advance()) {
      if (!isFirst || kind != RaiseKind::Rethrow) trace_.add(cursor.returnAddress());
      if (std::exchange(isFirst, false) && firstChanceHandlers(thread_) != nullptr) {
        trace_.flush();
        notifyFirstChance(thread_, exception_);
      }
      handler = findHandlerIn(cursor);
      if (handler != kNoHandler) break;
    }
    trace_.flush();
    return handler;
  }

 private:
  void startTrace(RaiseKind kind) {
    if (kind != RaiseKind::Throw) return;
    if (std::exchange(thread_.state().isForeignRaise, false)) {
      trace_.addForeignBoundary();
    } else {
      clearTrace(thread_, exception_);
    }
  }

  uintptr_t findHandlerIn(const FrameCursor& cursor) {
    for (int32_t index = cursor.firstClause(); index >= 0;) {
      const HandlerClause& clause = cursor.code().clauses[index];
      if (clause.kind == HandlerClause::Kind::Catch && catches(cursor, *clause.catchType))
        return handlerWord(cursor, index);
      if (clause.kind == HandlerClause::Kind::Filter && passesFilter(cursor, clause)) return handlerWord(cursor, index);
      index = clause.next;
    }
    return kNoHandler;
  }

  bool catches(const FrameCursor& cursor, types::Type& catchType) {
    gc::Object* seen = formSeenBy(thread_, cursor, exception_);
    if (isKindOf(typeOf(seen), catchType)) return true;
    const bool mayBeVariant = catchType.isInterface() || seen != exception_;
    return mayBeVariant && types::isCompatibleWith(typeOf(seen), catchType);
  }

  // An exception that escapes a filter ends at its entry frame, and counts as a refusal.
  bool passesFilter(const FrameCursor& cursor, const HandlerClause& clause) {
    trace_.flush();
    EntryFrame entry{OnException::Propagate};
    const EntryRegisters registers{{}, uintptr_t(formSeenBy(thread_, cursor, exception_)), cursor.frame()};
    const uintptr_t verdict = enterManagedCode(thread_, entry, cursor.code().code + clause.filter, registers);
    return entry.outcome == EntryFrame::Outcome::Returned && static_cast<int32_t>(verdict) != 0;
  }

  Thread& thread_;
  const Root& exception_;
  TraceRecorder trace_;
};

Landing landingAtEntry(Thread& thread, EntryFrame::Outcome outcome, gc::Object* exception) {
  EntryFrame& entry = *thread.state().innermostEntry;
  entry.outcome = outcome;
  return {cilbridgeEnterReturn, nullptr, entry.stackPointer, uintptr_t(exception), 0};
}

// One step of the second pass: the next cleanup, or else the handler. It does not collect.
Landing nextLanding(Thread& thread, gc::Object* exception, uintptr_t handler) {
  FrameCursor cursor(thread.shared().code, ExitRecord::of(thread.context()));
  for (; cursor.isValid(); cursor.advance()) {
    for (int32_t index = cursor.firstClause(); index >= 0;) {
      const HandlerClause& clause = cursor.code().clauses[index];
      const bool isCleanup = clause.kind == HandlerClause::Kind::Cleanup;
      if (isCleanup || handlerWord(cursor, index) == handler) {
        gc::Object* passed = isCleanup ? exception : formSeenBy(thread, cursor, exception);
        return {cursor.code().code + clause.landing, cursor.frame(), nullptr, uintptr_t(passed), handler};
      }
      index = clause.next;
    }
  }
  CILBRIDGE_CHECK(handler == kNoHandler, "the second pass missed the handler that the first one chose");
  // As under dotnet, an unhandled exception has been announced, and has then run its cleanups.
  if (thread.state().innermostEntry->onException == OnException::Abort) std::abort();
  return landingAtEntry(thread, EntryFrame::Outcome::Threw, exception);
}

Landing firstLanding(Thread& thread, gc::Object* thrown, RaiseKind kind) {
  try {
    const Root exception(thread, asException(thread, thrown));
    thread.shared().thrownExceptions.fetch_add(1, std::memory_order_relaxed);
    const uintptr_t handler = FirstPass(thread, exception).findHandler(kind);
    if (handler == kNoHandler) {
      const OnException onException = thread.state().innermostEntry->onException;
      if (onException == OnException::Abort) announceUnhandled(thread, exception);
      if (onException == OnException::AskImport) checkCallbackMayUnwind(thread, exception);
    }
    return nextLanding(thread, exception, handler);
  } catch (const ShutdownRequested&) {
    return landingAtEntry(thread, EntryFrame::Outcome::Abandoned, nullptr);
  }
}

[[noreturn]] void landAt(Thread& thread, const Landing& landing) { cilbridgeLand(&thread.context(), &landing); }

}  // namespace

void raiseException(Thread& thread, gc::Object* thrown, RaiseKind kind) {
  landAt(thread, firstLanding(thread, thrown, kind));
}

void resumeUnwind(Thread& thread, gc::Object* exception, uintptr_t handler) {
  landAt(thread, nextLanding(thread, exception, handler));
}

void detail::holdException(Thread& thread, const std::exception& exception) noexcept {
  try {
    thread.state().heldException = toManagedException(thread, exception);
  } catch (const ShutdownRequested&) {
    thread.state().heldException = nullptr;
  }
}

void detail::dispatchHeldException(Thread& thread) {
  gc::Object* held = std::exchange(thread.state().heldException, nullptr);
  if (held == nullptr) landAt(thread, landingAtEntry(thread, EntryFrame::Outcome::Abandoned, nullptr));
  raiseException(thread, held, RaiseKind::Continue);
}

uint64_t thrownExceptionCount(Thread& thread) { return thread.shared().thrownExceptions.load(); }

}  // namespace cilbridge::vm
