// MethodBase.GetMethodBody.

#include "corelib/reflection/clause_flags.h"
#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "metadata/image.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;

types::Type& reflectionType(Thread& thread, std::string_view name) {
  return thread.types().coreType("System.Reflection", name);
}

Object* makeClauseObject(Thread& thread, const vm::Root& body, const metadata::ExceptionClause& clause) {
  Object* object = vm::allocateObject(thread, reflectionType(thread, "RuntimeExceptionHandlingClause"));
  vm::setReference(thread, object, "_methodBody", body);
  vm::fieldOf<ClauseFlags>(object, "_flags") = flagsOfClause(clause.kind);
  vm::fieldOf<uint32_t>(object, "_tryOffset") = clause.tryOffset;
  vm::fieldOf<uint32_t>(object, "_tryLength") = clause.tryLength;
  vm::fieldOf<uint32_t>(object, "_handlerOffset") = clause.handlerOffset;
  vm::fieldOf<uint32_t>(object, "_handlerLength") = clause.handlerLength;
  vm::fieldOf<uint32_t>(object, "_catchMetadataToken") = clause.catchType.value;
  vm::fieldOf<uint32_t>(object, "_filterOffset") = clause.filterOffset;
  return object;
}

Object* makeLocalObject(Thread& thread, const types::Module::Local& local, size_t index) {
  Object* type = vm::runtimeTypeOf(thread, *local.type);
  Object* object = vm::allocateObject(thread, reflectionType(thread, "RuntimeLocalVariableInfo"));
  vm::setReference(thread, object, "_type", type);
  vm::fieldOf<int32_t>(object, "_localIndex") = static_cast<int32_t>(index);
  vm::fieldOf<bool>(object, "_isPinned") = local.isPinned;
  return object;
}

void getMethodBody(Thread& thread, types::Method* method, QCallTypeHandle /*reflectedType*/,
                   ObjectHandleOnStack result) {
  if (!method->hasBody()) return;
  types::Module& module = *method->module();
  const metadata::MethodBody body = module.image().methodBody(method->token());
  std::span<const types::Module::Local> locals;
  if (!body.localSignature.isNil()) locals = module.resolveLocals(body.localSignature, method->genericContext());

  const vm::Root object(thread, vm::allocateObject(thread, reflectionType(thread, "RuntimeMethodBody")));
  const auto setPart = [&](std::string_view name, Object* part) { vm::setReference(thread, object, name, part); };
  setPart("_IL", makePrimitiveArray(thread, types::CoreType::Byte, body.code.data(), body.code.size()));
  setPart("_exceptionHandlingClauses",
          makeReferenceArray(thread, reflectionType(thread, "ExceptionHandlingClause"), body.clauses.size(),
                             [&](size_t i) { return makeClauseObject(thread, object, body.clauses[i]); }));
  setPart("_localVariables", makeReferenceArray(thread, reflectionType(thread, "LocalVariableInfo"), locals.size(),
                                                [&](size_t i) { return makeLocalObject(thread, locals[i], i); }));
  vm::fieldOf<uint32_t>(object, "_localSignatureMetadataToken") = locals.empty() ? 0 : body.localSignature.value;
  vm::fieldOf<uint32_t>(object, "_maxStackSize") = body.maxStack;
  vm::fieldOf<bool>(object, "_initLocals") = body.initLocals;
  result.set(object);
}

}  // namespace

void addMethodBodies(EntryPoints& table) {
  table.qcall("RuntimeMethodHandle_GetMethodBody", vm::guarded<&getMethodBody>);
}

}  // namespace cilbridge::corelib
