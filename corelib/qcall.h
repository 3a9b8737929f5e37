#pragma once

// The structs in which CoreLib passes references to a QCall. Each points at a local or argument of a managed frame,
// which the collector keeps up to date: read it again after anything that may collect.

#include <cstdint>

#include "gc/object.h"
#include "runtime/types/module.h"

namespace cilbridge::corelib {

// Interop.BOOL, and a `bool` marshalled as one.
enum class Bool : int32_t { False, True };

constexpr Bool toBool(bool value) { return value ? Bool::True : Bool::False; }
constexpr bool isTrue(Bool value) { return value != Bool::False; }

struct ObjectHandleOnStack {
  gc::Object** slot;

  [[nodiscard]] gc::Object* get() const { return *slot; }
  void set(gc::Object* value) const { *slot = value; }
};

using StringHandleOnStack = ObjectHandleOnStack;

struct ByteRefOnStack {
  void** slot;

  [[nodiscard]] void* get() const { return *slot; }
  void set(void* value) const { *slot = value; }
};

// The address of a local in the frame whose caller is wanted.
struct StackCrawlMarkHandle {
  int32_t* mark;
};

struct QCallTypeHandle {
  gc::Object** slot;  // the RuntimeType
  uintptr_t handle;

  [[nodiscard]] bool isNull() const { return handle == 0; }
  [[nodiscard]] types::Type& type() const { return *types::Type::fromHandle(handle); }
};

struct QCallModule {
  gc::Object** slot;      // the RuntimeModule
  types::Module* module;  // its m_pData
};

struct QCallAssembly {
  gc::Object** slot;          // the RuntimeAssembly
  types::Assembly* assembly;  // its m_assembly
};

}  // namespace cilbridge::corelib
