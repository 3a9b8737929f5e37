#pragma once

// What the entry points of this folder share. Mirrors never move, so they need no roots; but a question to the type
// system may bind an assembly, which runs managed code and moves every other object.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "corelib/qcall.h"
#include "metadata/error.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/core_members.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/lifetimes.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"
#include "runtime/vm/thread.h"

namespace cilbridge::corelib {

using vm::Thread;

// Throws a CoreLib exception, named with its namespace, whose message is one of CoreLib's own resource strings.
[[noreturn]] void throwFromResource(Thread& thread, std::string_view exception, std::string_view resource);

// An array of `count` elements of a reference type, each made by `makeElement(index)`, which may allocate.
template <class MakeElement>
gc::Object* makeReferenceArray(Thread& thread, types::Type& element, size_t count, MakeElement makeElement) {
  const vm::Root array(thread, vm::allocateVector(thread, element.vectorType(), static_cast<int64_t>(count)));
  for (size_t i = 0; i < count; ++i) {
    gc::Object* made = makeElement(i);
    vm::ArrayView(array).set(thread, i, made);
  }
  return array;
}

// The elements lie outside the heap.
gc::Object* makePrimitiveArray(Thread& thread, types::CoreType element, const void* elements, size_t count);

// An array that user code may receive must be a Type[], or storing another kind of Type in it would fail.
enum class TypeArray : uint8_t { OfType, OfRuntimeType };
gc::Object* makeTypeArray(Thread& thread, types::TypeList list, TypeArray kind);

// Type arguments as CoreLib takes them: null if there are none.
gc::Object* makeTypeArguments(Thread& thread, types::TypeList arguments, Bool asRuntimeTypes);

std::vector<types::Type*> typesOfHandles(const uintptr_t* handles, int32_t count);

// The method that a StackCrawlMark designates, leaving out reflection's own frames. Null if the stack ends before it.
types::Method* methodAtMark(Thread& thread, StackCrawlMarkHandle mark);

// Empty for a module that was loaded from memory.
std::string_view fileOf(const types::Module& module);

// Public, within public types alone, and with no type argument that is not.
bool isVisibleEverywhere(types::Type& type);

}  // namespace cilbridge::corelib
