// Exception and StackTrace.

#include "runtime/vm/exceptions.h"

#include <span>

#include "corelib/loaded_symbols.h"
#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "metadata/image.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/lifetimes.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

// Fills in the parallel arrays of a StackFrameHelper.
class FrameArrays {
 public:
  FrameArrays(vm::Thread& thread, ObjectHandleOnStack helper, size_t count)
      : thread_(thread), helper_(helper), count_(count) {}

  void allocate(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      types::Field& field = vm::fieldNamed(vm::typeOf(helper_.get()), name);
      gc::Object* array = vm::allocateVector(thread_, field.type(), static_cast<int64_t>(count_));
      vm::setReference(thread_, helper_.get(), field, array);
    }
  }

  void allocateObjects(std::string_view name) const {
    types::Type& objects = thread_.types().core(types::CoreType::Object).vectorType();
    gc::Object* array = vm::allocateVector(thread_, objects, static_cast<int64_t>(count_));
    vm::setReference(thread_, helper_.get(), name, array);
  }

  template <class T>
  void setValue(std::string_view name, size_t index, T value) const {
    arrayNamed(name).elements<T>()[index] = value;
  }

  void setObject(std::string_view name, size_t index, gc::Object* value) const {
    arrayNamed(name).set(thread_, index, value);
  }

 private:
  vm::ArrayView arrayNamed(std::string_view name) const { return vm::ArrayView(vm::getReference(helper_.get(), name)); }

  vm::Thread& thread_;
  ObjectHandleOnStack helper_;
  size_t count_;
};

// What CoreLib needs to find the method in a PDB. It skips a frame whose token stays zero.
void describeSource(vm::Thread& thread, const FrameArrays& arrays, size_t index, types::Method& method) {
  if (method.kind() != types::MethodKind::Defined) return;
  types::Module& module = *method.module();
  if (module.assembly().isFramework()) return;  // it is installed without symbols

  const metadata::Image& image = module.image();
  arrays.setValue("rgiMethodToken", index, method.token());
  arrays.setValue("rgLoadedPeAddress", index, image.bytes().data());
  arrays.setValue("rgiLoadedPeSize", index, static_cast<int32_t>(image.bytes().size()));
  arrays.setValue("rgiIsFileLayout", index, true);
  if (const auto* symbols = vm::extensionsOf(thread, module.assembly()).find<LoadedSymbols>()) {
    arrays.setValue("rgInMemoryPdbAddress", index, symbols->bytes.data());
    arrays.setValue("rgiInMemoryPdbSize", index, static_cast<int32_t>(symbols->bytes.size()));
  }
  arrays.setObject("rgAssembly", index, vm::runtimeAssemblyOf(thread, module.assembly()));
  arrays.setObject("rgAssemblyPath", index, vm::makeString(thread, image.path()));
}

void fillStackFrames(vm::Thread& thread, ObjectHandleOnStack helper, Bool needsSource, ObjectHandleOnStack exception) {
  const std::vector<vm::StackFrame> frames =
      exception.get() != nullptr ? vm::recordedTraceOf(thread, exception.get()) : vm::captureStack(thread);
  const FrameArrays arrays(thread, helper, frames.size());
  arrays.allocate({"rgMethodHandle", "rgiOffset", "rgiILOffset", "rgiLastFrameFromForeignExceptionStackTrace"});
  arrays.allocateObjects("dynamicMethods");
  if (isTrue(needsSource)) {
    arrays.allocate({"rgiMethodToken", "rgAssembly", "rgAssemblyPath", "rgLoadedPeAddress", "rgiLoadedPeSize",
                     "rgiIsFileLayout", "rgInMemoryPdbAddress", "rgiInMemoryPdbSize", "rgFilename", "rgiLineNumber",
                     "rgiColumnNumber"});
  }
  for (size_t index = 0; index < frames.size(); ++index) {
    constexpr int32_t kUnknownOffset = -1;
    const vm::StackFrame& frame = frames[index];
    arrays.setValue("rgMethodHandle", index, frame.method);
    arrays.setObject("dynamicMethods", index, vm::anchorOf(frame.method->loadContext()));
    arrays.setValue("rgiOffset", index, kUnknownOffset);
    arrays.setValue("rgiILOffset", index, frame.ilOffset);
    arrays.setValue("rgiLastFrameFromForeignExceptionStackTrace", index, frame.endsForeignTrace);
    if (isTrue(needsSource)) describeSource(thread, arrays, index, *frame.method);
  }
  vm::fieldOf<int32_t>(helper.get(), "iFrameCount") = static_cast<int32_t>(frames.size());
}

void findTargetSite(vm::Thread& thread, ObjectHandleOnStack trace, ObjectHandleOnStack result) {
  // The VM reads a trace only through an exception.
  gc::Object* holder = vm::allocateObject(thread, thread.types().core(types::CoreType::Exception));
  vm::setReference(thread, holder, "_stackTrace", trace.get());
  const std::vector<vm::StackFrame> frames = vm::recordedTraceOf(thread, holder);
  if (!frames.empty()) result.set(vm::methodHandleObjectOf(thread, frames.front().method->definition()));
}

void frozenTraceOf(vm::Thread& thread, ObjectHandleOnStack exception, ObjectHandleOnStack result) {
  result.set(vm::freezeTrace(thread, exception.get()));
}

// CoreLib's name for the preallocated exceptions that CoreCLR's threads share.
bool isImmutableException(vm::Thread& /*thread*/, gc::Object* /*exception*/) { return false; }

}  // namespace

void addExceptions(EntryPoints& entries) {
  entries.fcall("System.Exception::IsImmutableAgileException", vm::guarded<&isImmutableException>);
  entries.fcall("System.Exception::PrepareForForeignExceptionRaise", vm::guarded<&vm::prepareForForeignRaise>);
  entries.fcall("System.Exception::GetExceptionCount", vm::guarded<&vm::thrownExceptionCount>);
  entries.qcall("ExceptionNative_GetFrozenStackTrace", vm::guarded<&frozenTraceOf>);
  entries.qcall("ExceptionNative_GetMethodFromStackTrace", vm::guarded<&findTargetSite>);
  entries.qcall("StackTrace_GetStackFramesInternal", vm::guarded<&fillStackFrames>);
}

}  // namespace cilbridge::corelib
