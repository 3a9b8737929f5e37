// A method's entry and code.

#include "metadata/error.h"
#include "runtime/vm/code_observers.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

const std::byte* entryStubOf(Thread& thread, types::Method& method) {
  std::atomic<const std::byte*>& entry = stateOf(thread, method).entry;
  if (const std::byte* known = entry.load(std::memory_order_acquire)) return known;
  const std::byte* made = thread.shared().code.makeEntry(method);
  addHolding(thread, method.loadContext(), [&](Holdings& holdings) { holdings.entries.push_back(made); });
  return publishOnce(entry, made);
}

}  // namespace

CompilerNotes* compilerNotesOf(Thread& thread, types::Method& method) { return stateOf(thread, method).notes.get(); }

CompilerNotes& attachCompilerNotes(Thread& thread, types::Method& method, std::unique_ptr<CompilerNotes> notes) {
  return stateOf(thread, method).notes.publish(std::move(notes));
}

CodeSpace allocateCode(Thread& thread, types::Method& method, size_t size) {
  const CodeSpace space = thread.shared().code.allocate(size);
  addHolding(thread, method.loadContext(),
             [&](Holdings& holdings) { holdings.code.emplace_back(space.executable, size); });
  return space;
}

const CompiledMethod& publishCode(Thread& thread, std::unique_ptr<CompiledMethod> code) {
  thread.runtime().extension<CodeObservers>().announce(thread, *code);
  ContextState& context = stateOf(thread, code->method->loadContext());
  const std::lock_guard lock(context.mutex);
  const CompiledMethod& kept = *context.code.emplace_back(std::move(code));
  thread.shared().code.publish(kept);
  return kept;
}

const void* entryOf(Thread& thread, types::Method& method) { return entryStubOf(thread, method); }

const void* boxedEntryOf(Thread& thread, types::Method& method) {
  const std::byte* entry = entryStubOf(thread, method);
  return !method.isStatic() && method.owner().isValueType() ? CodeHeap::unboxingEntry(entry) : entry;
}

void redirectEntry(Thread& thread, types::Method& method, const void* code) {
  thread.shared().code.redirect(entryStubOf(thread, method), code);
}

types::Method* methodOfEntry(Thread& thread, const void* entry) { return thread.shared().code.methodOfEntry(entry); }

void prepareMethod(Thread& thread, types::Method& method) {
  const std::byte* entry = entryStubOf(thread, method);
  if (CodeHeap::isRedirected(entry)) return;
  if (method.kind() == types::MethodKind::Defined) initializeModule(thread, *method.module());
  if (CodeHeap::isRedirected(entry)) return;  // the initializer called it
  thread.runtime().compiler().compile(thread, method);
  CILBRIDGE_CHECK(CodeHeap::isRedirected(entry), "the compiler did not redirect " + method.displayName());
}

}  // namespace cilbridge::vm
