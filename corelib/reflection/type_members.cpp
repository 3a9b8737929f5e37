// RuntimeTypeHandle: a type's methods, fields, interfaces and virtual slots.

#include <algorithm>
#include <vector>

#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "metadata/text.h"
#include "runtime/types/assignability.h"
#include "runtime/types/virtual_methods.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using types::Method;
using types::Type;

Method* getFirstIntroducedMethod(Thread& thread, Object* mirror) {
  Type& type = vm::typeOfMirror(thread, mirror);
  return type.isTypeDesc() || type.methods().empty() ? nullptr : type.methods().front();
}

size_t indexAmongSiblings(std::span<Method* const> methods, Method* method) {
  // Rows are consecutive, except for an array's methods and in an image with a MethodPtr table.
  const size_t byRow = method->token().row() - methods.front()->token().row();
  if (byRow < methods.size() && methods[byRow] == method) return byRow;
  return std::find(methods.begin(), methods.end(), method) - methods.begin();
}

void getNextIntroducedMethod(Thread& /*thread*/, Method** current) {
  const std::span<Method* const> methods = (*current)->owner().methods();
  const size_t next = indexAmongSiblings(methods, *current) + 1;
  *current = next < methods.size() ? methods[next] : nullptr;
}

// Instance fields come first. CoreLib reads the literal ones from metadata itself.
Bool getFields(Thread& /*thread*/, Type* type, types::Field** buffer, int32_t* count) {
  std::vector<types::Field*> fields;
  for (const bool wantsStatic : {false, true}) {
    for (types::Field* field : type->fields()) {
      if (field->isStatic() == wantsStatic && !field->isLiteral()) fields.push_back(field);
    }
  }
  const bool fits = fields.size() <= static_cast<size_t>(*count);
  if (fits) std::copy(fields.begin(), fields.end(), buffer);
  *count = static_cast<int32_t>(fields.size());
  return toBool(fits);
}

// CoreLib adds a vector's generic interfaces itself.
void getInterfaces(Thread& thread, Type* type, ObjectHandleOnStack result) {
  const types::TypeList interfaces =
      (type->isArray() ? thread.types().core(types::CoreType::Array) : *type).interfaces();
  if (!interfaces.empty()) result.set(makeTypeArray(thread, interfaces, TypeArray::OfType));
}

uint32_t countSlots(Type& type) {
  if (type.isTypeDesc()) return 0;
  if (!type.isInterface()) return types::virtualSlotCount(type);
  const std::span<Method* const> methods = type.methods();
  return std::count_if(methods.begin(), methods.end(), [](Method* method) { return method->isVirtual(); });
}

uint32_t getNumVirtuals(Thread& thread, Object* type) { return countSlots(vm::typeOfMirror(thread, type)); }

uint32_t getNumVirtualsAndStaticVirtuals(Thread& /*thread*/, QCallTypeHandle type) { return countSlots(type.type()); }

Method* getMethodAt(Thread& thread, Type* type, uint32_t slot) {
  if (type->isInterface()) {
    for (const bool isStatic : {false, true}) {
      for (Method* method : type->methods()) {
        if (!method->isVirtual() || method->isStatic() != isStatic || slot-- != 0) continue;
        // A final one overrides a method of another interface, and has no place in this one's map.
        return method->isFinal() ? nullptr : method;
      }
    }
  } else if (slot < types::virtualSlotCount(*type)) {
    return &types::methodInSlot(*type, slot);
  }
  throwFromResource(thread, "System.ArgumentException", "Arg_ArgumentOutOfRangeException");
}

void verifyInterfaceIsImplemented(Thread& thread, QCallTypeHandle type, QCallTypeHandle interface) {
  constexpr std::string_view kException = "System.ArgumentException";
  if (type.type().isInterface()) throwFromResource(thread, kException, "Argument_InterfaceMap");
  if (!interface.type().isInterface()) throwFromResource(thread, kException, "Arg_MustBeInterface");
  if (type.type().isTypeDesc() || !types::isCompatibleWith(type.type(), interface.type())) {
    throwFromResource(thread, kException, "Arg_NotFoundIFace");
  }
}

Method* getInterfaceMethodImplementation(Thread& /*thread*/, QCallTypeHandle type, QCallTypeHandle /*interface*/,
                                         Method* declared) {
  try {
    Method* found = types::findImplementation(type.type(), *declared);
    return found != nullptr ? &found->uninstantiated() : nullptr;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::AmbiguousImplementation) throw;
    return nullptr;
  }
}

// For look-up by name with BindingFlags.IgnoreCase.
Bool namesEqualIgnoringCase(Thread& thread, const char* left, const char* right, int32_t length) {
  const std::string_view first(left, length);
  const std::string_view second(right, length);
  const auto isAscii = [](char character) { return static_cast<unsigned char>(character) <= INT8_MAX; };
  if (std::all_of(first.begin(), first.end(), isAscii)) return toBool(equalsIgnoringCase(first, second));

  constexpr int32_t kOrdinalIgnoreCase = 5;
  Method& equals = vm::methodNamed(thread.types().core(types::CoreType::String), "Equals", 3);
  const vm::Root firstString(thread, vm::makeString(thread, first));
  const vm::Root secondString(thread, vm::makeString(thread, second));
  return toBool(vm::call<bool>(thread, equals, firstString, secondString, kOrdinalIgnoreCase));
}

}  // namespace

void addTypeMembers(EntryPoints& table) {
  table.fcall("System.RuntimeTypeHandle::GetFirstIntroducedMethod", vm::guarded<&getFirstIntroducedMethod>);
  table.fcall("System.RuntimeTypeHandle::GetNextIntroducedMethod", vm::guarded<&getNextIntroducedMethod>);
  table.fcall("System.RuntimeTypeHandle::GetNumVirtuals", vm::guarded<&getNumVirtuals>);
  table.qcall("RuntimeTypeHandle_GetFields", vm::guarded<&getFields>);
  table.qcall("RuntimeTypeHandle_GetInterfaces", vm::guarded<&getInterfaces>);
  table.qcall("RuntimeTypeHandle_GetNumVirtualsAndStaticVirtuals", vm::guarded<&getNumVirtualsAndStaticVirtuals>);
  table.qcall("RuntimeTypeHandle_GetMethodAt", vm::guarded<&getMethodAt>);
  table.qcall("RuntimeTypeHandle_VerifyInterfaceIsImplemented", vm::guarded<&verifyInterfaceIsImplemented>);
  table.qcall("RuntimeTypeHandle_GetInterfaceMethodImplementation", vm::guarded<&getInterfaceMethodImplementation>);
  table.qcall("MdUtf8String_EqualsCaseInsensitive", vm::guarded<&namesEqualIgnoringCase>);
}

}  // namespace cilbridge::corelib
