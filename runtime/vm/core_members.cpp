#include "runtime/vm/core_members.h"

#include "metadata/error.h"
#include "runtime/vm/objects.h"

namespace cilbridge::vm {
namespace {

types::Method& requireMethod(types::Method* method, types::Type& type, std::string_view name) {
  if (method == nullptr) fail(ErrorKind::MissingMethod, "Method not found: '{}.{}'.", type.displayName(), name);
  return *method;
}

types::Type& withHiddenReferences(types::Type& type) {
  type.load().flags |= types::method_table_flags::kHasHiddenReferences;
  return type;
}

}  // namespace

CoreMembers::CoreMembers(types::TypeSystem& types)
    : string(types.core(types::CoreType::String)),
      exception(types.core(types::CoreType::Exception)),
      wrappedException(types.coreType("System.Runtime.CompilerServices", "RuntimeWrappedException")),
      traceVector(
          withHiddenReferences(types.coreType("System", "RuntimeMethodHandleInternal").pointerType().vectorType())),
      anchor(withHiddenReferences(types.coreType("System.Reflection", "LoaderAllocator"))),
      dynamicCastable(types.coreType("System.Runtime.InteropServices", "IDynamicInterfaceCastable")),
      multicastDelegate(types.core(types::CoreType::MulticastDelegate)),
      stringEmpty(fieldNamed(string, "Empty")),
      stackTrace(fieldNamed(exception, "_stackTrace")),
      stackTraceString(fieldNamed(exception, "_stackTraceString")),
      firstChanceHandlers(fieldNamed(types.coreType("System", "AppContext"), "FirstChanceException")),
      runtimeTypeHandle(fieldNamed(types.core(types::CoreType::RuntimeType), "m_handle")),
      delegateTarget(fieldNamed(types.core(types::CoreType::Delegate), "_target")),
      delegateCode(fieldNamed(types.core(types::CoreType::Delegate), "_methodPtr")),
      delegateAuxiliaryCode(fieldNamed(types.core(types::CoreType::Delegate), "_methodPtrAux")),
      delegateCodeOffsets{delegateCode.offset() + types::object_layout::kData,
                          delegateAuxiliaryCode.offset() + types::object_layout::kData} {}

types::Method& methodNamed(types::Type& type, std::string_view name, size_t parameterCount) {
  return requireMethod(type.findMethod(name, parameterCount), type, name);
}

types::Method& methodNamed(types::Type& type, std::string_view name, std::initializer_list<types::Type*> parameters) {
  return requireMethod(type.findMethod(name, types::TypeList(parameters.begin(), parameters.size())), type, name);
}

}  // namespace cilbridge::vm
