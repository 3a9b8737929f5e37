#include "runtime/vm/dynamic_castable.h"

#include "metadata/error.h"
#include "runtime/types/assignability.h"
#include "runtime/types/virtual_methods.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

template <class Result, class... Arguments>
Result askAboutInterface(Thread& thread, const Root& object, std::string_view question, types::Type& interface,
                         Arguments... others) {
  types::Method& declared = methodNamed(thread.shared().core.dynamicCastable, question, 1 + sizeof...(others));
  gc::Object* handle = runtimeTypeOf(thread, interface);  // a RuntimeTypeHandle travels as its one field
  const void* entry = resolveVirtualEntry(thread, object, declared);
  const CallArguments arguments = {uintptr_t(object.get()), uintptr_t(handle), uintptr_t(others)...};
  return detail::fromWord<Result>(callEntry(thread, entry, arguments, OnException::Propagate));
}

}  // namespace

bool decidesItsInterfaces(Thread& thread, types::Type& type, types::Type& target) {
  return target.isInterface() && types::isCompatibleWith(type, thread.shared().core.dynamicCastable);
}

bool claimsInterface(Thread& thread, const Root& object, types::Type& interface, bool mayThrow) {
  return askAboutInterface<bool>(thread, object, "IsInterfaceImplemented", interface, mayThrow);
}

types::Method& findDynamicImplementation(Thread& thread, const Root& object, types::Method& declared) {
  types::Type& interface = declared.owner();
  auto* provider = askAboutInterface<gc::Object*>(thread, object, "GetInterfaceImplementation", interface);
  if (provider == nullptr) throwInvalidCast(thread, typeOf(object), interface);
  types::Type& providerType = typeOfMirror(thread, provider);
  types::Method* found = providerType.isInterface() ? types::findImplementation(providerType, declared) : nullptr;
  if (found == nullptr) {
    fail(ErrorKind::Usage, "{} is not an interface that implements {}.", providerType.displayName(),
         declared.displayName());
  }
  return *found;
}

}  // namespace cilbridge::vm
