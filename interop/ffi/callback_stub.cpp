#include "interop/ffi/callback_stub.h"

#include "runtime/vm/calls.h"
#include "runtime/vm/compiler_interface.h"

namespace cilbridge::ffi {
namespace {

// Writes `static void (nint arguments, nint result, TDelegate delegate)`.
class CallbackWriter {
 public:
  CallbackWriter(vm::Thread& thread, const NativeSignature& signature, const CallbackPlan& plan)
      : stub_(thread), signature_(signature), plan_(plan) {}

  types::Method& write() {
    readArguments();
    for (size_t index = 0; index < variables_.size(); ++index) addParameter(index);
    if (signature_.result() != nullptr) addResult(*signature_.result());
    forEachConversion(&Marshaller::beforeCallback);
    writeCall();
    forEachConversion(&Marshaller::afterCallback);
    if (signature_.result() != nullptr) writeResult(*signature_.result()->marshaller);
    stub_.emit(Opcode::Ret);

    types::Method& callee = signature_.method();
    Type& pointer = stub_.core(CoreType::IntPtr);
    const std::array parameters{&pointer, &pointer,
                                callee.isStatic() ? &stub_.core(CoreType::Object) : &callee.owner()};
    return stub_.finishMethod(callee.owner(), "NativeCallback",
                              {.returnType = &stub_.core(CoreType::Void), .parameters = parameters});
  }

 private:
  static constexpr size_t kArguments = 0;
  static constexpr size_t kResult = 1;
  static constexpr size_t kDelegate = 2;

  struct Conversion {
    const NativeParameter* parameter;
    Slot slot;
  };

  void readArguments() {
    for (Type* type : signature_.native().parameters) {
      const Place source = Place::argument(kArguments).target().at(plan_.offsetOf(variables_.size()));
      variables_.push_back(stub_.addVariable(*type));
      stub_.load(source, *type).store(variables_.back(), *type);
    }
  }

  void addParameter(size_t index) {
    const NativeParameter& parameter = signature_.parameters()[index];
    const Place& variable = variables_[index];
    if (parameter.marshaller->isBlittable()) {
      managed_.push_back(variable);
      return;
    }
    managed_.push_back(stub_.addVariable(parameter.marshaller->managedType()));
    conversions_.push_back({&parameter,
                            {managed_.back(), parameter.isByRef ? variable.target() : variable, parameter.isByRef,
                             parameter.isIn, parameter.isOut, signature_.lengthOf(parameter, variables_)}});
  }

  void addResult(const NativeParameter& result) {
    const Marshaller& marshaller = *result.marshaller;
    const Place managed = stub_.addVariable(marshaller.managedType());
    const Place native = marshaller.isBlittable() ? managed : stub_.addVariable(marshaller.nativeType());
    result_ = {.managed = managed, .native = native, .isByRef = true, .isOut = true};
    if (!marshaller.isBlittable()) conversions_.push_back({&result, result_});
  }

  // Native code may pass a null pointer for a byref that it has no use for.
  void forEachConversion(void (Marshaller::*step)(Stub&, const Slot&)) {
    for (const Conversion& conversion : conversions_) {
      Marshaller& marshaller = *conversion.parameter->marshaller;
      const Stub::Block convert = [&] {
        signature_.concerning(*conversion.parameter, [&] { (marshaller.*step)(stub_, conversion.slot); });
      };
      conversion.parameter->isByRef ? stub_.loadAddress(conversion.slot.native).ifTrue(convert) : convert();
    }
  }

  void writeCall() {
    types::Method& callee = signature_.method();
    if (!callee.isStatic()) stub_.loadArgument(kDelegate);
    for (size_t index = 0; index < managed_.size(); ++index) {
      const NativeParameter& parameter = signature_.parameters()[index];
      parameter.isByRef ? stub_.loadAddress(managed_[index])
                        : stub_.load(managed_[index], parameter.marshaller->managedType());
    }
    stub_.emit(callee.isStatic() ? Opcode::Call : Opcode::Callvirt, callee);
    if (signature_.result() != nullptr) stub_.store(result_.managed, *callee.signature().returnType);
  }

  void writeResult(const Marshaller& marshaller) {
    Type& type = marshaller.nativeType();
    stub_.loadArgument(kResult);
    if (type.storage() == types::Storage::Struct) {
      // A stand-in type is rounded up to whole eightbytes, and the caller's buffer is not.
      const uint32_t size = marshaller.isBlittable() ? type.size() : marshaller.layout().size;
      stub_.loadAddress(result_.native).loadInt32(static_cast<int32_t>(size)).emit(Opcode::Cpblk);
    } else {
      // C compilers count on a narrow integer being extended.
      stub_.load(result_.native, type)
          .emit(Opcode::Stobj, type.size() < sizeof(int32_t) ? stub_.core(CoreType::Int32) : type);
    }
  }

  Stub stub_;
  const NativeSignature& signature_;
  const CallbackPlan& plan_;
  std::vector<Place> variables_;  // the native arguments
  std::vector<Place> managed_;
  std::vector<Conversion> conversions_;
  Slot result_;
};

}  // namespace

CallbackStub::CallbackStub(vm::Thread& thread, types::Method& callee, const CallOptions& options)
    : CallbackStub(thread, NativeSignature(thread, callee, options)) {}

CallbackStub::CallbackStub(vm::Thread& thread, const NativeSignature& signature)
    : plan_(types::layOutNativeCall(signature.native())),
      entry_(vm::entryOf(thread, CallbackWriter(thread, signature, plan_).write())) {}

void CallbackStub::run(vm::Thread& thread, const std::byte* arguments, void* result, gc::Object* delegate) const {
  const vm::CallArguments words{reinterpret_cast<uintptr_t>(arguments), reinterpret_cast<uintptr_t>(result),
                                reinterpret_cast<uintptr_t>(delegate)};
  vm::callEntry(thread, entry_, words, vm::OnException::Abort);
}

}  // namespace cilbridge::ffi
