#pragma once

// What the VM asks of a compiler, and what a compiler may ask of the VM. The thread is in managed mode throughout.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "runtime/types/field.h"
#include "runtime/types/method.h"
#include "runtime/vm/compiled_method.h"

namespace cilbridge::gc {
struct Object;
}

namespace cilbridge::vm {

class Thread;

// Two threads may be asked for the same code at once. Failures are Errors, which the caller sees as exceptions.
class Compiler {
 public:
  virtual ~Compiler() = default;

  virtual void compile(Thread& thread, types::Method& method) = 0;  // at its first call; ends with redirectEntry
  virtual void promote(Thread& thread, types::Method& method) = 0;
  virtual const void* loopEntry(Thread& thread, types::Method& method, uint32_t ilOffset) = 0;
};

// Makes native calls for code that is not worth a call sequence of its own.
class NativeCaller {
 public:
  // `arguments` holds 6 integer registers, 8 SSE ones, then the stack arguments, 8 bytes each, as layOutNativeCall
  // places them. `result` receives the result's eightbytes in order. It runs in native mode and keeps errno.
  using Invoke = void (*)(const void* plan, const void* target, uint64_t* arguments, uint64_t* result);
  struct Plan {
    Invoke invoke;
    const void* plan;
  };

  virtual ~NativeCaller() = default;
  virtual Plan planFor(const types::Signature& signature) = 0;

  // The address by which native code calls an [UnmanagedCallersOnly] method. Null for any other method.
  virtual const void* unmanagedEntryOf(Thread& thread, types::Method& method) = 0;

  // A static method to call in place of a variadic import. `site` lists the extra arguments too.
  virtual types::Method* variadicStubFor(Thread& /*thread*/, types::Method& /*caller*/, types::Method& /*import*/,
                                         const types::Signature& /*site*/) {
    return nullptr;
  }
  // A static method that takes a function pointer and the arguments of an unmanaged calli. Null if they need no
  // converting.
  virtual types::Method* indirectStubFor(Thread& /*thread*/, types::Method& /*caller*/,
                                         const types::Signature& /*site*/) {
    return nullptr;
  }
};

// The compiler's own notes on a method, which the VM keeps for as long as the method lives.
class CompilerNotes {
 public:
  virtual ~CompilerNotes() = default;
};
CompilerNotes* compilerNotesOf(Thread& thread, types::Method& method);
CompilerNotes& attachCompilerNotes(Thread& thread, types::Method& method,
                                   std::unique_ptr<CompilerNotes> notes);  // the first wins

// Code. All of a runtime's code and entries lie within the reach of a 32-bit displacement of each other.
struct CodeSpace {
  std::byte* writable;  // another mapping of the same memory
  const std::byte* executable;
};
CodeSpace allocateCode(Thread& thread, types::Method& method, size_t size);  // aligned to 32
const CompiledMethod& publishCode(Thread& thread, std::unique_ptr<CompiledMethod> code);

// A method's one lasting address: a stub that compiles it at first, and jumps to its current code after that.
const void* entryOf(Thread& thread, types::Method& method);
// The same for a call that passes a box as `this`: for a value type's instance method, it steps over the type pointer.
const void* boxedEntryOf(Thread& thread, types::Method& method);
void redirectEntry(Thread& thread, types::Method& method, const void* code);

// Hangs from MethodTable::dispatch, with the virtual slots straight after it: null until ResolveVirtual fills them.
// The buckets remember interface and generic virtual methods (key: the declared Method) and type tests (key: the Type).
struct DispatchTable {
  struct Entry {
    const void* key;
    uintptr_t value;
    const Entry* next;  // null at the end
  };
  static constexpr size_t kBucketCount = 32;
  static constexpr uint64_t kHashMultiplier = 0x9E3779B97F4A7C15;
  static constexpr unsigned kHashShift = 59;
  static size_t bucketOf(const void* key) { return (uintptr_t(key) * kHashMultiplier) >> kHashShift; }

  std::array<std::atomic<const Entry*>, kBucketCount> buckets;  // never null: an empty one holds an entry with no key
};
void prepareForInstances(Thread& thread, types::Type& type);  // loads the type and makes its DispatchTable

// Statics. None of these runs a type initializer.
const std::atomic<uintptr_t>& initializedFlagOf(Thread& thread, types::Type& type);  // nonzero once it has succeeded
void* staticAddressOf(Thread& thread, types::Field& field);                          // never moves; RVA fields too
uint32_t threadStaticIndex(Thread& thread, types::Field& field);
bool isModuleInitialized(Thread& thread, types::Module& module);

// The System.RuntimeType, which never moves. Loads the type.
gc::Object* runtimeTypeOf(Thread& thread, types::Type& type);

// For a delegate that calls `target` with no bound first argument: the code for its _methodPtr, which calls
// _methodPtrAux.
const void* openDelegateThunkOf(Thread& thread, types::Type& delegateType);

}  // namespace cilbridge::vm
