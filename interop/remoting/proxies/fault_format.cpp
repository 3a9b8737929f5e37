#include "interop/remoting/proxies/fault_format.h"

#include "metadata/error.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"

namespace cilbridge::remoting::fault {

using types::CoreType;

StructPlan headPlan(types::TypeSystem& types) {
  types::Type* text = &types.core(CoreType::String);
  return StructPlan::of({text, text, text, text, text, &types.core(CoreType::Int32), &types.core(CoreType::UInt32)});
}

Form formOf(types::Field& field) {
  if (field.isStatic()) return Form::None;
  types::Type& type = field.type();
  types::TypeSystem& types = type.system();
  // A native integer in an exception is most likely an address, which must not be the peer's to choose.
  if (&type == &types.core(CoreType::IntPtr) || &type == &types.core(CoreType::UIntPtr)) return Form::None;
  if (isTransferable(type)) return Form::Value;
  if (&type == &types.core(CoreType::Object)) return Form::Boxed;
  return &type == &types.core(CoreType::Exception).vectorType() ? Form::Exceptions : Form::None;
}

std::vector<types::Field*> fieldsOf(types::Type& exceptionType) {
  std::vector<types::Field*> fields;
  const types::Type& root = exceptionType.system().core(CoreType::Exception);
  for (types::Type* level = &exceptionType; level != &root; level = level->baseType()) {
    for (types::Field* field : level->fields()) {
      if (formOf(*field) != Form::None) fields.push_back(field);
    }
  }
  return fields;
}

std::string keyOf(types::Field& field) {
  return fmt::format("{} {}::{}", field.type().displayName(), field.owner().displayName(), field.name());
}

types::Method& exceptionMethod(vm::Thread& thread, std::string_view name) {
  types::Method* method = thread.types().core(CoreType::Exception).findMethod(name);
  if (method == nullptr) fail(ErrorKind::MissingMethod, "System.Exception has no method {}", name);
  return *method;
}

gc::Object* tryGetText(vm::Thread& thread, gc::Object* exception, std::string_view getter) {
  const vm::Root self(thread, exception);
  try {
    types::Method& target = vm::resolveVirtual(thread, self, exceptionMethod(thread, getter));
    return vm::call<gc::Object*>(thread, target, self);
  } catch (const vm::ManagedException&) {
    return nullptr;
  }
}

}  // namespace cilbridge::remoting::fault
