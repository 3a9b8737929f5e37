#include "interop/ffi/call_stub.h"

#include <algorithm>
#include <cerrno>

#include "interop/ffi/conversions.h"
#include "metadata/error.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::ffi {
namespace {

struct CallStubMark {};

int* clearErrno(vm::Thread& /*thread*/) { return &(errno = 0); }
void saveErrno(vm::Thread& thread, const int* error) { thread.setLastPInvokeError(*error); }

// Blittable values go straight from the arguments to the call, so a plain import is a load and a calli.
class CallWriter {
 public:
  CallWriter(Stub& stub, const NativeSignature& signature)
      : stub_(stub), signature_(signature), conversions_(stub, signature) {
    const size_t first = signature.method().isStatic() ? 0 : 1;
    for (size_t index = 0; index < signature.parameters().size(); ++index) {
      variables_.push_back(Place::argument(first + index));
    }
    // The result is converted first: it is the likeliest to be a handle that must not leak.
    result_ = conversions_.addResult();
    for (size_t index = 0; index < variables_.size(); ++index)
      addParameter(signature.parameters()[index], variables_[index]);
  }

  void write(const std::function<void(Stub&)>& loadTarget) {
    const Local target = stub_.addLocal(stub_.core(CoreType::IntPtr));
    loadTarget(stub_);
    stub_.storeLocal(target);

    const bool cleansUp = std::any_of(conversions_.all().begin(), conversions_.all().end(), &needsCleanUp);
    stub_.ownCleanupList();
    if (cleansUp) stub_.beginTry();
    forEachConversion(&Marshaller::beforeCall);
    writeCall(target);
    forEachConversion(&Marshaller::afterCall);
    stub_.unpinAll();
    if (cleansUp) writeCleanUp();

    if (signature_.result() != nullptr) stub_.load(result_.managed, signature_.result()->marshaller->managedType());
    stub_.emit(Opcode::Ret);
  }

 private:
  static bool needsCleanUp(const Conversion& conversion) {
    return conversion.marshaller().needsCleanUp(conversion.slot);
  }

  void addParameter(const NativeParameter& parameter, const Place& variable) {
    if (parameter.marshaller->isBlittable()) {
      natives_.push_back(variable);
      return;
    }
    natives_.push_back(stub_.addVariable(parameter.marshaller->nativeType()));
    conversions_.addParameter(parameter, parameter.isByRef ? variable.target() : variable, natives_.back(), variables_);
  }

  void forEachConversion(Conversions::Step step) {
    for (const Conversion& conversion : conversions_.all()) conversions_.write(conversion, step);
  }

  void loadNativeArgument(std::optional<size_t> index) {
    if (!index) {
      stub_.loadInt64(0);
    } else if (*index == natives_.size()) {
      stub_.loadAddress(result_.native).emit(Opcode::ConvU);
    } else if (const NativeParameter& parameter = signature_.parameters()[*index]; parameter.isByRef) {
      stub_.loadAddress(natives_[*index]).emit(Opcode::ConvU);
    } else {
      stub_.load(natives_[*index], parameter.marshaller->nativeType());
    }
  }

  void writeCall(Local target) {
    const CallOptions& options = signature_.options();
    const types::Signature native = signature_.native();
    const Local error = stub_.addLocal(stub_.core(CoreType::IntPtr));
    if (options.setsLastError) stub_.callRuntime<&clearErrno>().storeLocal(error);
    for (const std::optional<size_t> index : signature_.nativeOrder()) loadNativeArgument(index);
    stub_.loadLocal(target).emit(Opcode::Calli, native);

    const Place returned = options.preservesSignature ? result_.native : stub_.addVariable(*native.returnType);
    if (native.returnType->storage() != types::Storage::Void) stub_.store(returned, *native.returnType);
    if (options.setsLastError) stub_.loadLocal(error).callRuntime<&saveErrno>();
    if (!options.preservesSignature) stub_.load(returned, *native.returnType).call(kMarshal, "ThrowExceptionForHR", 1);
  }

  // As getcwd does, a function may return the buffer that it was given, which must be freed only once.
  void disownReturnedArgument() {
    const NativeParameter* result = signature_.result();
    if (result == nullptr || &result->marshaller->managedType() != &stub_.core(CoreType::String)) return;
    for (const Conversion& conversion : conversions_.all()) {
      const bool isBuffer = conversion.marshaller().managedType().isReferenceType();
      if (conversion.parameter == result || !isBuffer || !needsCleanUp(conversion)) continue;
      stub_.loadPointerAt(conversion.slot.native).loadPointerAt(result_.native).emit(Opcode::Ceq);
      stub_.ifTrue([&] { stub_.clearPointerAt(result_.native); });
    }
  }

  void writeCleanUp() {
    stub_.beginFinally();
    disownReturnedArgument();
    for (const Conversion& conversion : conversions_.all()) {
      if (needsCleanUp(conversion)) conversion.marshaller().cleanUp(stub_, conversion.slot);
    }
    stub_.destroyCleanupList();
    stub_.endTry();
  }

  Stub& stub_;
  const NativeSignature& signature_;
  std::vector<Place> variables_;
  std::vector<Place> natives_;
  Conversions conversions_;
  Slot result_;
};

}  // namespace

std::unique_ptr<vm::IlSource> makeCallStub(vm::Thread& thread, types::Method& declaration, const CallOptions& options,
                                           const std::function<void(Stub&)>& loadTarget) {
  try {
    const NativeSignature signature(thread, declaration, options);
    Stub stub(thread);
    CallWriter(stub, signature).write(loadTarget);
    return stub.finish();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::MarshalDirective) throw;
    return Stub(thread).throwNew({kInteropServices, "MarshalDirectiveException"}, error.what()).finish();
  }
}

void attachCallStub(vm::Thread& thread, types::Method& synthetic, std::unique_ptr<vm::IlSource> body,
                    types::Method* shownAs) {
  vm::extensionsOf(thread, synthetic).get<CallStubMark>();
  vm::attachBody(thread, synthetic, std::move(body), shownAs);
}

bool isCallStub(vm::Thread& thread, types::Method& method) {
  if (method.kind() == types::MethodKind::Defined) return !method.hasBody();
  return vm::extensionsOf(thread, method).find<CallStubMark>() != nullptr;
}

}  // namespace cilbridge::ffi
