#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/vm/il_builder.h"

namespace cilbridge::ffi {

using metadata::Opcode;
using types::CoreType;
using types::Type;
using Local = vm::IlBuilder::Local;

// A type of CoreLib.
struct CoreName {
  std::string_view nameSpace;
  std::string_view name;

  [[nodiscard]] Type& in(types::TypeSystem& system) const { return system.coreType(nameSpace, name); }
  [[nodiscard]] bool names(Type& type) const;
  // Throws MissingMethod if this version of CoreLib lacks it.
  [[nodiscard]] types::Method& method(types::TypeSystem& system, std::string_view methodName,
                                      size_t parameterCount) const;
};

constexpr std::string_view kInteropServices = "System.Runtime.InteropServices";
constexpr std::string_view kCompilerServices = "System.Runtime.CompilerServices";
constexpr CoreName kMarshal{kInteropServices, "Marshal"};
constexpr CoreName kStubHelpers{"System.StubHelpers", "StubHelpers"};
constexpr CoreName kCleanupListElement{"System.StubHelpers", "CleanupWorkListElement"};

constexpr uint32_t kEightbytesNeverInRegisters = 3;

// A value type of this many eightbytes, all of them integers.
Type& blockType(types::TypeSystem& system, uint32_t eightbytes);
// A struct of two fields, laid out as in C.
Type& pairType(Type& first, Type& second);

// Where a stub keeps a value: in one of its variables, inside one, or where one points.
struct Place {
  bool isArgument = false;
  bool isIndirect = false;
  uint16_t index = 0;
  std::optional<uint32_t> offset;

  static Place of(Local local) { return {false, false, static_cast<uint16_t>(local), {}}; }
  static Place argument(size_t index) { return {true, false, static_cast<uint16_t>(index), {}}; }

  // What a variable points to.
  [[nodiscard]] Place target() const { return {isArgument, true, index, {}}; }
  [[nodiscard]] Place at(uint32_t bytes) const { return {isArgument, isIndirect, index, offset.value_or(0) + bytes}; }
  [[nodiscard]] bool isVariable() const { return !isIndirect && !offset; }
};

// An IlBuilder with the phrases that marshallers share. Those that branch need nothing else on the stack.
class Stub : public vm::IlBuilder {
 public:
  using Block = std::function<void()>;

  explicit Stub(vm::Thread& thread) : IlBuilder(thread) {}

  [[nodiscard]] types::TypeSystem& system() const { return thread().types(); }
  Place addVariable(Type& type) { return Place::of(addLocal(type)); }

  Stub& loadAddress(const Place& place);
  Stub& load(const Place& place, Type& type);
  Stub& store(const Place& place, Type& type);
  Stub& loadPointerAt(const Place& place) { return load(place, core(CoreType::IntPtr)); }
  Stub& storePointerAt(const Place& place) { return store(place, core(CoreType::IntPtr)); }
  Stub& clearPointerAt(const Place& place);
  Stub& zero(const Place& place, uint32_t bytes);

  // These take a byref or a native pointer from the stack, and give the place that it points to.
  Place keepReference();
  Place keepPointer();

  Stub& call(const CoreName& type, std::string_view method, size_t parameterCount);
  Stub& callVirtual(const CoreName& type, std::string_view method, size_t parameterCount);
  Stub& accessField(Opcode opcode, const CoreName& type, std::string_view field);
  Stub& throwNew(const CoreName& exception, std::string_view message);
  Stub& keepAlive();       // object ->
  Stub& allocateNative();  // native size -> zeroed memory from malloc
  Stub& allocateObject(Type& type);

  // These take a condition from the stack.
  void ifTrue(const Block& then);
  void ifElse(const Block& then, const Block& otherwise);
  // `count` holds an int32, and so does the index.
  void repeat(Local count, const std::function<void(Local index)>& body);

  // byref -> native pointer, which is good until unpinAll.
  Stub& pin();
  void unpinAll();

  // The list of what to let go of after the call, for handles and delegates in fields. A stub has none until it is
  // given one, and then the byref that is loaded is null.
  void provideCleanupList(const Place& list) { cleanupList_ = list; }
  void ownCleanupList() { ownsCleanupList_ = true; }
  Stub& loadCleanupList();
  void destroyCleanupList();

 private:
  std::vector<Local> pins_;
  std::optional<Place> cleanupList_;
  bool ownsCleanupList_ = false;
};

}  // namespace cilbridge::ffi
