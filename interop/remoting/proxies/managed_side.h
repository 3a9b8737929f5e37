#pragma once

#include <memory>

#include "gc/handles.h"
#include "runtime/types/field.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime.h"

// What the files of this folder need to deal with managed code.
namespace cilbridge::remoting {

// The members of Cilbridge.dll that are used on every call, found once.
struct Library {
  explicit Library(vm::Runtime& runtime);
  static const Library& of(vm::Thread& thread) { return thread.runtime().extension<Library>(); }

  types::Type* remoteObject;
  types::Type* calls;
  types::Type* faults;
  types::Type* cursor;
  types::Field* state;    // of a RemoteObject
  types::Field* remover;  // likewise
  types::Method* countProxy;
  types::Method* hasEnded;
  types::Method* finishLater;
  types::Method* newSource;
  types::Method* cancelSource;
};

// A GC handle that any thread may free, in any mode.
class ObjectHandle {
 public:
  ObjectHandle(vm::Runtime& runtime, gc::Object* object, gc::HandleKind kind = gc::HandleKind::Strong);
  ObjectHandle(const ObjectHandle&) = delete;
  ObjectHandle& operator=(const ObjectHandle&) = delete;
  ~ObjectHandle() { table_.free(handle_); }

  gc::Object* get() const { return gc::HandleTable::get(handle_); }  // in managed mode

 private:
  gc::HandleTable& table_;
  gc::Handle handle_;
};

// Rooted, zeroed room for one value of each type. A null type gets none.
class Values final : vm::ScopedRoots {
 public:
  Values(vm::Thread& thread, types::TypeList types) : Values(thread, types, wordsFor(types)) {}

  void** addresses() { return reinterpret_cast<void**>(words_.data()); }
  gc::Object*& referenceAt(size_t index) { return *static_cast<gc::Object**>(addresses()[index]); }

 private:
  // Laying a type out can collect, so that is done before the scope is linked.
  static size_t wordsFor(types::TypeList types);
  Values(vm::Thread& thread, types::TypeList types, size_t words);
  void report(gc::RootVisitor& visitor) override;

  types::TypeList types_;
  std::vector<uint64_t> words_;  // the addresses, then the values
};

// For a worker's task, which has nobody to throw to: a managed exception is unhandled.
void runInRuntime(vm::Runtime& runtime, const std::function<void(vm::Thread&)>& work);

}  // namespace cilbridge::remoting
