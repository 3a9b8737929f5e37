// String's constructors need no entry points: the compiler turns newobj into a call of String.Ctor.

#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/objects.h"

namespace cilbridge::corelib {
namespace {

gc::Object* allocateZeroedString(vm::Thread& thread, int64_t length) { return vm::allocateString(thread, length); }

gc::Object* allocateStringOfType(vm::Thread& thread, const void* /*stringType*/, int64_t length) {
  return vm::allocateString(thread, length);
}

// CoreLib's own body first works out String's type handle, which we have no use for.
std::unique_ptr<vm::IlSource> buildAllocateString(vm::Thread& thread, types::Method& method) {
  vm::IlBuilder il(thread);
  const types::Signature& signature = method.signature();
  il.loadArgument(0).callRuntime(vm::guarded<&allocateZeroedString>(), *signature.returnType, signature.parameters);
  return il.emit(metadata::Opcode::Ret).finish();
}

void intern(vm::Thread& thread, StringHandleOnStack string) { string.set(vm::internString(thread, string.get())); }

void findInterned(vm::Thread& thread, StringHandleOnStack string) {
  const std::u16string text(vm::StringView(string.get()).text());
  string.set(vm::findInternedString(thread, text));
}

}  // namespace

void addStrings(EntryPoints& entries) {
  entries.fcall("System.String::FastAllocateString", vm::guarded<&allocateStringOfType>);
  entries.replace("System.String::FastAllocateString", buildAllocateString, "IntPtr");
  entries.qcall("String_Intern", vm::guarded<&intern>);
  entries.qcall("String_IsInterned", vm::guarded<&findInterned>);
}

}  // namespace cilbridge::corelib
