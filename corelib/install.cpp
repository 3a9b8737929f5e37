#include <vector>

#include "corelib/corelib.h"
#include "corelib/interop/interop.h"
#include "corelib/reflection/reflection.h"
#include "corelib/subjects.h"
#include "metadata/error.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::corelib {
namespace {

void throwUnbound(vm::Thread& /*thread*/, types::Method* method) {
  if (const std::string_view name = qcallNameOf(*method); !name.empty()) {
    fail(ErrorKind::EntryPointNotFound, "cilbridge does not implement CoreLib's QCall {}", name);
  }
  fail(ErrorKind::EntryPointNotFound, "cilbridge does not implement CoreLib's FCall {}", entryNameOf(*method));
}

std::unique_ptr<vm::IlSource> unboundBody(vm::Thread& thread, types::Method& method) {
  vm::IlBuilder il(thread);
  il.loadPointer(&method).callRuntime<&throwUnbound>();
  return il.emit(metadata::Opcode::Ldnull).emit(metadata::Opcode::Throw).finish();
}

std::unique_ptr<vm::IlSource> forwardingBody(vm::Thread& thread, types::Method& method, const void* address) {
  const types::Signature& signature = method.signature();
  std::vector<types::Type*> parameters;
  if (signature.hasThis) parameters.push_back(&method.thisType());
  parameters.insert(parameters.end(), signature.parameters.begin(), signature.parameters.end());

  vm::IlBuilder il(thread);
  il.loadArguments(0, parameters.size()).callRuntime(address, *signature.returnType, parameters);
  return il.emit(metadata::Opcode::Ret).finish();
}

class EntryPointProvider final : public vm::BodyProvider {
 public:
  std::unique_ptr<vm::IlSource> bodyFor(vm::Thread& thread, types::Method& method) override {
    if (method.kind() != types::MethodKind::Defined) return nullptr;
    if (&method.module()->assembly() != &thread.types().coreLib()) return nullptr;

    const EntryPoints::Entry* entry = entries_.findMethod(method);
    if (entry != nullptr && entry->kind == EntryPoints::Kind::Replacement) {
      if (std::unique_ptr<vm::IlSource> body = entry->builder(thread, method)) return body;
      entry = nullptr;
    }
    if (const std::string_view name = qcallNameOf(method); !name.empty()) {
      entry = entries_.findQCall(name);
    } else if (!method.isInternalCall()) {
      return nullptr;
    }
    return entry != nullptr ? forwardingBody(thread, method, entry->address) : unboundBody(thread, method);
  }

 private:
  const EntryPoints entries_ = allEntryPoints();
};

}  // namespace

EntryPoints allEntryPoints() {
  EntryPoints entries;
  for (const auto add : {addArrays,     addCasts,   addDiagnostics, addEnvironment, addErrorTexts, addEventSources,
                         addExceptions, addGc,      addGcControl,   addGcHandles,   addHeapLimit,  addInterop,
                         addMath,       addMemory,  addMonitors,    addObjects,     addProcess,    addReflection,
                         addStrings,    addThreads, addTypeGuids,   addTypeMaps,    addValueTypes, addWaitHandles}) {
    add(entries);
  }
  return entries;
}

void install(vm::Runtime& runtime) {
  runtime.addBodyProvider(std::make_unique<EntryPointProvider>());
  runtime.addBodyProvider(makeUnsafeAccessorProvider());
  installLoaderHooks(runtime);
}

}  // namespace cilbridge::corelib
