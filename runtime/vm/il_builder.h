#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "metadata/il.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/il_source.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::vm {

namespace detail {

// How IL sees a C++ parameter. Every pointer but an object reference is a native integer.
template <class T>
constexpr types::CoreType coreTypeOf() {
  using types::CoreType;
  if constexpr (std::is_void_v<T>) {
    return CoreType::Void;
  } else if constexpr (std::is_same_v<T, gc::Object*>) {
    return CoreType::Object;
  } else if constexpr (std::is_pointer_v<T>) {
    return CoreType::IntPtr;
  } else if constexpr (std::is_enum_v<T>) {
    return coreTypeOf<std::underlying_type_t<T>>();
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == sizeof(float) ? CoreType::Single : CoreType::Double;
  } else {
    static_assert(std::is_integral_v<T>, "give callRuntime the signature");
    switch (sizeof(T)) {
      case sizeof(int8_t): return std::is_signed_v<T> ? CoreType::SByte : CoreType::Byte;
      case sizeof(int16_t): return std::is_signed_v<T> ? CoreType::Int16 : CoreType::UInt16;
      case sizeof(int32_t): return CoreType::Int32;
      default: return CoreType::Int64;
    }
  }
}

}  // namespace detail

// Writes the IL of a stub. The result has no access checks, and its locals start zeroed. Calls chain.
class IlBuilder {
 public:
  using Opcode = metadata::Opcode;
  enum class Label : uint32_t {};
  enum class Local : uint16_t {};

  explicit IlBuilder(Thread& thread);
  ~IlBuilder();
  IlBuilder(const IlBuilder&) = delete;
  IlBuilder& operator=(const IlBuilder&) = delete;

  Thread& thread() const { return thread_; }
  types::Type& core(types::CoreType type) const;

  IlBuilder& emit(Opcode opcode);
  IlBuilder& emit(Opcode opcode, types::Type& type);
  IlBuilder& emit(Opcode opcode, types::Method& method);
  IlBuilder& emit(Opcode opcode, types::Field& field);
  IlBuilder& emit(Opcode opcode, const types::Signature& signature);  // copied
  IlBuilder& emit(Opcode opcode, Label target);                       // the long form of a branch, or leave
  IlBuilder& emitSwitch(std::span<const Label> targets);

  IlBuilder& loadInt32(int32_t value);
  IlBuilder& loadInt64(int64_t value);
  IlBuilder& loadPointer(const void* pointer);  // as a native integer
  IlBuilder& loadString(std::string_view utf8);
  IlBuilder& loadRuntimeType(types::Type& type);  // typeof

  // `this` is argument 0.
  IlBuilder& loadArgument(size_t index);
  IlBuilder& loadArguments(size_t first, size_t count);
  IlBuilder& loadArgumentAddress(size_t index);
  IlBuilder& storeArgument(size_t index);

  Local addLocal(types::Type& type, bool isPinned = false);
  IlBuilder& loadLocal(Local local);
  IlBuilder& loadLocalAddress(Local local);
  IlBuilder& storeLocal(Local local);

  Label makeLabel();
  IlBuilder& bind(Label label);

  // beginTry, one of the two handlers, endTry; nest them for more. Control that falls off the end of the block or of
  // its handler goes on after endTry: the leave and endfinally are written for you.
  IlBuilder& beginTry();
  IlBuilder& beginFinally();
  IlBuilder& beginFault();
  IlBuilder& endTry();

  // Calls `Result function(Thread&, Arguments...)`, guarded, with the arguments that are on the stack.
  template <auto function>
  IlBuilder& callRuntime() {
    return callRuntimeAs(guarded<function>(), function);
  }
  // The same for an address from guarded(), and IL types of your choosing.
  IlBuilder& callRuntime(const void* address, types::Type& returnType, types::TypeList parameters);

  // Either ends the builder's use. The method is a stub of `owner`, hidden from stack traces, which lives as long as
  // `context` does, by default the owner's.
  std::unique_ptr<IlSource> finish();
  types::Method& finishMethod(types::Type& owner, std::string_view name, const types::Signature& signature,
                              types::LoadContext* context = nullptr);

 private:
  class Source;
  struct OpenTry;
  struct Branch;

  template <class Result, class... Arguments>
  IlBuilder& callRuntimeAs(const void* address, Result (* /*shape*/)(Thread&, Arguments...)) {
    return callRuntimeWith(address, detail::coreTypeOf<Result>(), {detail::coreTypeOf<Arguments>()...});
  }
  IlBuilder& callRuntimeWith(const void* address, types::CoreType result,
                             std::initializer_list<types::CoreType> parameters);
  IlBuilder& beginHandler(metadata::ExceptionClause::Kind kind);
  IlBuilder& emitVariable(Opcode opcode, size_t index);
  template <class T>
  IlBuilder& emitWith(Opcode opcode, T operand);
  uint32_t offset() const;

  Thread& thread_;
  std::unique_ptr<Source> source_;
  std::vector<uint32_t> labels_;
  std::vector<Branch> branches_;
  std::vector<OpenTry> openTries_;
};

// Gives a synthetic method its body, once. Stack traces show its frames as `shownAs`, which may be the method itself,
// and leave them out if that is null.
void attachBody(Thread& thread, types::Method& synthetic, std::unique_ptr<IlSource> body,
                types::Method* shownAs = nullptr);

// The body that a method has in its image, whatever a provider puts in its place.
std::unique_ptr<IlSource> imageBodyOf(types::Method& method);

}  // namespace cilbridge::vm
