#include "interop/remoting/proxies/managed_side.h"

#include "interop/remoting/serialization/library.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

size_t wordsOf(types::Type* type) {
  return type != nullptr ? (type->size() + sizeof(uint64_t) - 1) / sizeof(uint64_t) : 0;
}

}  // namespace

Library::Library(vm::Runtime& /*runtime*/)
    : remoteObject(&libraryType(*vm::Thread::current(), "RemoteObject")),
      calls(&libraryType(*vm::Thread::current(), "Calls")),
      faults(&libraryType(*vm::Thread::current(), "Faults")),
      cursor(&libraryType(*vm::Thread::current(), "Cursor")),
      state(&vm::fieldNamed(*remoteObject, "state")),
      remover(&vm::fieldNamed(*remoteObject, "remover")),
      countProxy(&libraryMethod(*remoteObject, "CountProxy")),
      hasEnded(&libraryMethod(*calls, "HasEnded")),
      finishLater(&libraryMethod(*calls, "FinishLater")),
      newSource(&libraryMethod(*calls, "NewSource")),
      cancelSource(&libraryMethod(*calls, "Cancel")) {}

ObjectHandle::ObjectHandle(vm::Runtime& runtime, gc::Object* object, gc::HandleKind kind)
    : table_(runtime.heap().handles()), handle_(table_.allocate(kind, object)) {}

size_t Values::wordsFor(types::TypeList types) {
  size_t words = types.size();
  for (types::Type* type : types) {
    if (type != nullptr) type->pointerSlots();
    words += wordsOf(type);
  }
  return words;
}

Values::Values(vm::Thread& thread, types::TypeList types, size_t words)
    : ScopedRoots(thread), types_(types), words_(words) {
  uint64_t* next = words_.data() + types.size();
  for (size_t i = 0; i < types.size(); next += wordsOf(types[i++])) addresses()[i] = next;
}

void Values::report(gc::RootVisitor& visitor) {
  for (size_t i = 0; i < types_.size(); ++i) {
    if (types_[i] != nullptr) vm::reportValue(visitor, addresses()[i], types_[i]->pointerSlots());
  }
}

void runInRuntime(vm::Runtime& runtime, const std::function<void(vm::Thread&)>& work) {
  if (runtime.isShuttingDown()) return;
  try {
    const vm::RuntimeScope scope(runtime);
    try {
      work(scope.thread());
    } catch (const vm::ManagedException& exception) {
      vm::reportUnhandled(scope.thread(), exception.object());
    }
  } catch (const vm::ShutdownRequested&) {
    // Nobody is left to want the result.
  }
}

}  // namespace cilbridge::remoting
