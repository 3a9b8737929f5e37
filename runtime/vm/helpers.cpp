// The C++ side of the trampolines that compiled code calls.

#include <cerrno>

#include "metadata/error.h"
#include "runtime/types/assignability.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exception_dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/invalid_cast.h"
#include "runtime/vm/lifetimes.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_call.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

class HelperOperands {
 public:
  explicit HelperOperands(const uintptr_t* registers)
      : first_(registers[size_t(Register::R10)]), second_(registers[size_t(Register::R11)]) {}

  template <class T>
  T first() const {
    return detail::fromWord<T>(first_);
  }
  template <class T>
  T second() const {
    return detail::fromWord<T>(second_);
  }
  gc::Object* object() const { return first<gc::Object*>(); }
  types::Type& type() const { return *first<types::Type*>(); }
  types::Method& method() const { return *first<types::Method*>(); }
  types::Field& field() const { return *first<types::Field*>(); }

 private:
  uintptr_t first_;
  uintptr_t second_;
};

// A vector's constructor takes a length for each level of nesting that it is to fill.
gc::Object* allocateNestedVectors(Thread& thread, types::Type& type, std::span<const int32_t> lengths) {
  const Root outer(thread, allocateVector(thread, type, lengths.front()));
  for (int32_t i = 0; lengths.size() > 1 && i < lengths.front(); ++i) {
    gc::Object* inner = allocateNestedVectors(thread, *type.element(), lengths.subspan(1));
    ArrayView(outer).set(thread, i, inner);
  }
  return outer;
}

// ECMA-335 II.14.2: a length for each dimension, or a lower bound and a length.
gc::Object* constructArray(Thread& thread, types::Method& constructor, const int32_t* first) {
  types::Type& type = constructor.owner();
  const std::span arguments(first, constructor.signature().parameters.size());
  if (type.kind() == types::TypeKind::Vector) return allocateNestedVectors(thread, type, arguments);
  if (arguments.size() == type.rank()) return allocateArray(thread, type, arguments);
  std::vector<int32_t> lowerBounds;
  std::vector<int32_t> lengths;
  for (size_t i = 0; i < arguments.size(); i += 2) {
    lowerBounds.push_back(arguments[i]);
    lengths.push_back(arguments[i + 1]);
  }
  return allocateArray(thread, type, lengths, lowerBounds);
}

// What a helper did. Returning the commonest exceptions, instead of throwing them, spares them a C++ unwind.
struct HelperOutcome {
  uintptr_t result = 0;
  gc::Object* exception = nullptr;
};

template <class T>
HelperOutcome returning(T value) {
  return {detail::toWord(value)};
}

HelperOutcome throwing(gc::Object* exception) { return {0, exception}; }

HelperOutcome checkUnbox(Thread& thread, gc::Object* object, types::Type& target) {
  if (object == nullptr) return throwing(makeFault(thread, Fault::NullReference));
  if (types::canUnboxAs(typeOf(object), target)) return {};
  return throwing(makeInvalidCast(thread, typeOf(object), target));
}

HelperOutcome serve(Thread& thread, Helper helper, const HelperOperands& operands) {
  switch (helper) {
    case Helper::Poll:
    case Helper::LeaveNative: thread.poll(); return {};
    case Helper::Allocate: return returning(allocateObject(thread, operands.type()));
    case Helper::AllocateVector: return returning(allocateVector(thread, operands.type(), operands.second<int64_t>()));
    case Helper::AllocateArray:
      return returning(constructArray(thread, operands.method(), operands.second<const int32_t*>()));
    case Helper::InitializeType: initializeType(thread, operands.type()); return returning(true);
    case Helper::ThreadStatic: return returning(threadStaticAddressOf(thread, operands.field()));
    case Helper::ResolveVirtual:
      return returning(resolveVirtualEntry(thread, operands.object(), *operands.second<types::Method*>()));
    case Helper::TestType: return returning(isInstanceOf(thread, operands.object(), *operands.second<types::Type*>()));
    case Helper::CheckUnbox: return checkUnbox(thread, operands.object(), *operands.second<types::Type*>());
    case Helper::MethodHandle: return returning(methodHandleObjectOf(thread, operands.method()));
    case Helper::FieldHandle: return returning(fieldHandleObjectOf(thread, operands.field()));
    case Helper::MethodIsHot: thread.shared().compiler->promote(thread, operands.method()); return {};
    case Helper::LoopIsHot:
      return returning(thread.shared().compiler->loopEntry(thread, operands.method(), operands.second<uint32_t>()));
    case Helper::ThrowFault: return throwing(makeFault(thread, operands.first<Fault>()));
    case Helper::ThrowInvalidCast:
      return throwing(makeCastFailure(thread, operands.object(), *operands.second<types::Type*>()));
    default: internalError("compiled code called an unknown helper");
  }
}

// The arguments of a call whose callee is being compiled. No frame reports them yet.
class PendingArguments final : ScopedRoots {
 public:
  PendingArguments(Thread& thread, const CallLayout& layout, uintptr_t* registers, std::byte* stack)
      : ScopedRoots(thread), layout_(layout), registers_(registers), stack_(stack) {}

 private:
  void report(gc::RootVisitor& visitor) override {
    for (const ArgumentPart& argument : layout_.parts) {
      switch (argument.part.storage) {
        case types::Storage::Reference: reportSlot(visitor, homeOf(argument), RootKind::Reference); break;
        case types::Storage::ByRef: reportSlot(visitor, homeOf(argument), RootKind::Interior); break;
        case types::Storage::Struct: reportValue(visitor, homeOf(argument), argument.type->pointerSlots()); break;
        default: break;
      }
    }
  }

  void* homeOf(const ArgumentPart& argument) const {
    if (argument.reg == Register::None) return stack_ + argument.stackOffset;
    return registers_ + size_t(argument.reg);
  }

  const CallLayout& layout_;
  uintptr_t* registers_;
  std::byte* stack_;
};

void compileCallee(Thread& thread, types::Method& method, uintptr_t* registers, std::byte* stackArguments) {
  const Root context(thread, anchorOf(method.loadContext()));  // the caller may have let go of its delegate
  const types::Signature& signature = method.signature();
  const CallLayout layout = layOutCall(signature.hasThis ? &method.thisType() : nullptr, signature.parameters);
  const PendingArguments arguments(thread, layout, registers, stackArguments);
  prepareMethod(thread, method);
  registers[size_t(Register::R11)] = uintptr_t(entryOf(thread, method));
}

}  // namespace

void cilbridgeOnHelper(uintptr_t* registers, Helper helper, const std::byte* returnAddress) {
  Thread& thread = *Thread::current();
  if (helper != Helper::LeaveNative) {
    ExitRecord{detail::fromWord<std::byte*>(registers[size_t(Register::Rbp)]), returnAddress, registers}.storeIn(
        thread.context());
  }
  const HelperOperands operands(registers);
  if (helper == Helper::Throw) raiseException(thread, operands.object(), RaiseKind::Throw);
  if (helper == Helper::Rethrow) raiseException(thread, operands.object(), RaiseKind::Rethrow);
  if (helper == Helper::ResumeUnwind) resumeUnwind(thread, operands.object(), operands.second<uintptr_t>());

  const int savedErrno = errno;
  try {
    const HelperOutcome outcome = serve(thread, helper, operands);
    if (outcome.exception == nullptr) {
      registers[size_t(Register::R11)] = outcome.result;
      errno = savedErrno;
      return;
    }
    thread.state().heldException = outcome.exception;
  } catch (const std::exception& exception) {
    detail::holdException(thread, exception);
  }
  detail::dispatchHeldException(thread);
}

void cilbridgeOnFirstCall(uintptr_t* registers, std::byte* frame) {
  Thread& thread = *Thread::current();
  const auto* link = reinterpret_cast<const FrameLink*>(frame);
  ExitRecord{link->callerFrame, link->returnAddress, nullptr}.storeIn(thread.context());
  const int savedErrno = errno;
  try {
    auto* method = detail::fromWord<types::Method*>(registers[size_t(Register::R11)]);
    compileCallee(thread, *method, registers, frame + sizeof(FrameLink));
    errno = savedErrno;
    return;
  } catch (const std::exception& exception) {
    detail::holdException(thread, exception);
  }
  detail::dispatchHeldException(thread);
}

void cilbridgeOnNullFault() { raiseException(*Thread::current(), nullptr, RaiseKind::Continue); }

}  // namespace cilbridge::vm
