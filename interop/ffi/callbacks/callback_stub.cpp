#include "interop/ffi/callbacks/callback_stub.h"

#include "interop/ffi/callbacks/thunk_pool.h"
#include "interop/ffi/conversions.h"
#include "runtime/vm/compiler_interface.h"

namespace cilbridge::ffi {
namespace {

class CallbackWriter {
 public:
  CallbackWriter(vm::Thread& thread, const NativeSignature& signature, const types::NativeCallLayout& layout)
      : stub_(thread), signature_(signature), layout_(layout), conversions_(stub_, signature) {}

  types::Method& write() {
    readArguments();
    for (size_t index = 0; index < variables_.size(); ++index) addParameter(index);
    result_ = conversions_.addResult();
    forEachConversion(&Marshaller::beforeCallback);
    writeCall();
    forEachConversion(&Marshaller::afterCallback);
    if (signature_.result() != nullptr) writeResult(*signature_.result()->marshaller);
    stub_.emit(Opcode::Ret);

    types::Method& callee = signature_.method();
    Type& pointer = stub_.core(CoreType::IntPtr);
    const std::array parameters{&pointer, callee.isStatic() ? &stub_.core(CoreType::Object) : &callee.owner()};
    return stub_.finishMethod(callee.owner(), "NativeCallback",
                              {.returnType = &stub_.core(CoreType::Void), .parameters = parameters});
  }

 private:
  static constexpr size_t kFrame = 0;
  static constexpr size_t kDelegate = 1;

  static Place inFrame(size_t offset, size_t word = 0) {
    return Place::argument(kFrame).target().at(offset + word * kEightbyteSize);
  }

  Place homeOf(const types::NativeArgument& argument) {
    const auto eightbyte = [&](size_t index) {
      return inFrame(offsetof(CallbackFrame, registers), CallbackFrame::registerOf(argument, index));
    };
    if (argument.registers.count == 1) return eightbyte(0);
    if (argument.registers.count == 0) {
      return stub_.loadPointerAt(inFrame(offsetof(CallbackFrame, stackArguments)))
          .keepPointer()
          .at(argument.stackOffset);
    }
    const Place pair = stub_.addVariable(blockType(stub_.system(), 2));
    for (const uint32_t index : {0, 1})
      stub_.loadPointerAt(eightbyte(index)).storePointerAt(pair.at(index * kEightbyteSize));
    return pair.at(0);
  }

  void readArguments() {
    variables_.resize(signature_.parameters().size());
    for (size_t position = 0; position < layout_.arguments.size(); ++position) {
      const std::optional<size_t> index = signature_.nativeOrder()[position];
      if (!index) continue;
      Type& type = *signature_.native().parameters[position];
      variables_[*index] = stub_.addVariable(type);
      stub_.load(homeOf(layout_.arguments[position]), type).store(variables_[*index], type);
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
    conversions_.addParameter(parameter, managed_.back(), parameter.isByRef ? variable.target() : variable, variables_);
  }

  // Native code may pass a null pointer for a byref that it has no use for.
  void forEachConversion(Conversions::Step step) {
    for (const Conversion& conversion : conversions_.all()) {
      const Stub::Block convert = [&] { conversions_.write(conversion, step); };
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
    const auto eightbyte = [&](size_t index) {
      return inFrame(offsetof(CallbackFrame, results), CallbackFrame::resultOf(layout_.result, index));
    };
    if (layout_.returnsInMemory) {
      // A stand-in type is rounded up to whole eightbytes, and the caller's buffer is not.
      const uint32_t size = marshaller.isBlittable() ? type.size() : marshaller.layout().size;
      const Place buffer = inFrame(offsetof(CallbackFrame, registers));
      stub_.loadPointerAt(buffer).loadAddress(result_.native).loadInt32(static_cast<int32_t>(size)).emit(Opcode::Cpblk);
      stub_.loadPointerAt(buffer).storePointerAt(inFrame(offsetof(CallbackFrame, results)));
    } else if (layout_.result.count == 2) {
      const Place pair = stub_.addVariable(blockType(stub_.system(), 2));
      stub_.load(result_.native, type).store(pair.at(0), type);
      for (const uint32_t index : {0, 1})
        stub_.loadPointerAt(pair.at(index * kEightbyteSize)).storePointerAt(eightbyte(index));
    } else if (type.storage() == types::Storage::Struct || type.size() == kEightbyteSize ||
               type.storage() == types::Storage::R4) {
      stub_.load(result_.native, type).store(eightbyte(0), type);
    } else {
      // C compilers count on a narrow integer being extended.
      stub_.load(result_.native, type).emit(Opcode::ConvI);
      stub_.storePointerAt(eightbyte(0));
    }
  }

  Stub stub_;
  const NativeSignature& signature_;
  const types::NativeCallLayout& layout_;
  std::vector<Place> variables_;  // the native arguments
  std::vector<Place> managed_;
  Conversions conversions_;
  Slot result_;
};

}  // namespace

CallbackStub::CallbackStub(vm::Thread& thread, types::Method& callee, const CallOptions& options) {
  const NativeSignature signature(thread, callee, options);
  layout = types::layOutNativeCall(signature.native());
  entry = vm::entryOf(thread, CallbackWriter(thread, signature, layout).write());
}

}  // namespace cilbridge::ffi
