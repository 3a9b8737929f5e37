#pragma once

#include <optional>
#include <string>
#include <vector>

#include "interop/ffi/marshallers/marshaller.h"

namespace cilbridge::ffi {

// False under [DisableRuntimeMarshalling].
bool marshalsAtRunTime(types::Module& module);

// What a declaration says about a whole call.
struct CallOptions {
  bool marshals = true;  // false: only unmanaged types, passed as they are
  bool isUnicode = false;
  bool setsLastError = false;
  bool preservesSignature = true;
  bool suppressesTransition = false;
  const types::Signature* site = nullptr;  // of a variadic or indirect call, in place of the declaration's

  static CallOptions ofImport(types::Method& import);
  static CallOptions ofDelegate(Type& delegateType);
};

struct NativeParameter {
  std::string description;  // "parameter 'path'"
  MarshallerPtr marshaller;
  bool isByRef = false;  // and converted; a byref to a blittable value is itself passed by value
  bool isIn = false;
  bool isOut = false;
  std::optional<uint32_t> lengthIndex;  // SizeParamIndex
};

// A managed method's parameters, each with its marshaller. It serves to write one stub.
class NativeSignature {
 public:
  // Throws MarshalDirective, naming the parameter.
  NativeSignature(vm::Thread& thread, types::Method& method, const CallOptions& options);

  [[nodiscard]] types::Method& method() const { return method_; }
  [[nodiscard]] const CallOptions& options() const { return options_; }
  [[nodiscard]] const std::vector<NativeParameter>& parameters() const { return parameters_; }
  [[nodiscard]] const NativeParameter* result() const { return result_ ? &*result_ : nullptr; }  // null if void
  [[nodiscard]] types::Signature native() const;                                                 // points into this
  // For each parameter of native(), which of parameters() it is. One past those is the result's address, when the
  // signature is not preserved. Nothing is a word that only fills a register.
  [[nodiscard]] const std::vector<std::optional<size_t>>& nativeOrder() const { return nativeOrder_; }

  // `variables` hold the parameters, by value or by address as the method declares them.
  [[nodiscard]] std::optional<LengthSource> lengthOf(const NativeParameter& parameter,
                                                     const std::vector<Place>& variables) const;

  // Runs a step that concerns one parameter, and adds its name to a refusal.
  void concerning(const NativeParameter& parameter, const Stub::Block& step) const;

 private:
  NativeParameter describe(vm::Thread& thread, uint32_t sequence, metadata::Token row) const;
  void choose(vm::Thread& thread, NativeParameter& parameter, uint32_t sequence, metadata::Token row) const;

  void forceOntoStack(const std::vector<size_t>& packed);

  types::Method& method_;
  const types::Signature& managed_;
  CallOptions options_;
  std::vector<NativeParameter> parameters_;
  std::optional<NativeParameter> result_;
  std::vector<Type*> nativeTypes_;
  std::vector<std::optional<size_t>> nativeOrder_;
};

}  // namespace cilbridge::ffi
