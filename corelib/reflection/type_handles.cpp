// RuntimeTypeHandle, TypeHandle and MethodTable: what a type is, and the types made from it.

#include <vector>

#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "corelib/reflection/type_names.h"
#include "gc/heap.h"
#include "metadata/assembly_name.h"
#include "metadata/custom_attribute.h"
#include "runtime/types/assignability.h"
#include "runtime/types/constraints.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using types::Type;

uintptr_t handleOrZero(Type* type) { return type != nullptr ? type->handle() : 0; }

// A function pointer is defined nowhere, and counts as CoreLib's.
types::Module& homeOf(Type& type) {
  return type.module() != nullptr ? *type.module() : type.system().coreLib().manifestModule();
}

void getRuntimeType(Thread& thread, uintptr_t handle, ObjectHandleOnStack result) {
  result.set(vm::runtimeTypeOf(thread, *Type::fromHandle(handle)));
}

Object* getModuleOfType(Thread& thread, Object* type) {
  return vm::runtimeModuleOf(thread, homeOf(vm::typeOfMirror(thread, type)));
}

Object* getAssemblyOfType(Thread& thread, Object* type) {
  return vm::runtimeAssemblyOf(thread, homeOf(vm::typeOfMirror(thread, type)).assembly());
}

void getModuleSlow(Thread& thread, ObjectHandleOnStack type, ObjectHandleOnStack result) {
  result.set(getModuleOfType(thread, type.get()));
}

void getAssemblySlow(Thread& thread, ObjectHandleOnStack type, ObjectHandleOnStack result) {
  result.set(getAssemblyOfType(thread, type.get()));
}

uint32_t getTypeAttributes(Thread& thread, Object* mirror) {
  using Flags = metadata::TypeAttributes;
  const Type& type = vm::typeOfMirror(thread, mirror);
  if (type.isArray()) return Flags::kPublic | Flags::kSealed | Flags::kSerializable;
  return type.isTypeDesc() ? Flags::kPublic : type.attributes();
}

uint32_t getTypeToken(Thread& thread, Object* mirror) {
  const metadata::Token token = vm::typeOfMirror(thread, mirror).definition().token();
  return token.isNil() ? metadata::Token(metadata::Table::TypeDef, 0).value : token.value;
}

const char* getTypeName(Thread& /*thread*/, Type* type) { return type->definition().name().data(); }

void constructName(Thread& thread, QCallTypeHandle type, uint32_t format, StringHandleOnStack result) {
  result.set(vm::makeString(thread, formatTypeName(type.type(), format)));
}

Bool isVisible(Thread& /*thread*/, QCallTypeHandle type) { return toBool(isVisibleEverywhere(type.type())); }

Bool isTypeCollectible(Thread& /*thread*/, QCallTypeHandle type) {
  return toBool(type.type().loadContext().isCollectible());
}

// For a type that an assembly's metadata names as text. A permanent assembly keeps nothing of what it finds that way.
void registerCollectibleTypeDependency(Thread& /*thread*/, QCallTypeHandle type, QCallAssembly user) {
  if (user.assembly == nullptr || !user.assembly->loadContext().isCollectible()) return;
  user.assembly->loadContext().dependOn(type.type().loadContext());
}

struct AnchorHandle {
  AnchorHandle(Thread& thread, types::LoadContext& context)
      : weak(vm::makeHandleIn(thread, context, gc::HandleKind::WeakTrackResurrection, vm::anchorOf(context))) {}

  gc::Handle weak;
};

gc::Handle getLoaderAllocatorHandle(Thread& thread, Type* type) {
  types::LoadContext& context = type->loadContext();
  return context.isCollectible() ? vm::extensionsOf(thread, context).get<AnchorHandle>(thread, context).weak : nullptr;
}

uintptr_t getDeclaringTypeHandle(Thread& /*thread*/, uintptr_t handle) {
  Type& type = *Type::fromHandle(handle);
  if (type.isGenericParameter()) return handleOrZero(type.parameterOwnerType());
  return type.isArray() ? 0 : handleOrZero(type.definition().enclosingType());
}

gc::Handle getGCHandleForTypeHandle(Thread& thread, QCallTypeHandle type, int32_t kind) {
  return vm::makeHandleIn(thread, type.type().loadContext(), static_cast<gc::HandleKind>(kind), nullptr);
}

gc::Handle freeGCHandleForTypeHandle(Thread& thread, QCallTypeHandle type, gc::Handle handle) {
  if (!type.type().loadContext().isCollectible()) thread.runtime().heap().handles().free(handle);
  return nullptr;
}

// Arrays, pointers and byrefs.

uintptr_t getElementTypeHandle(Thread& /*thread*/, uintptr_t handle) {
  return handleOrZero(Type::fromHandle(handle)->element());
}

uint32_t getArrayRank(Thread& thread, Object* mirror) {
  const Type& type = vm::typeOfMirror(thread, mirror);
  return type.kind() == types::TypeKind::Vector ? 1 : type.rank();
}

void makeArrayType(Thread& thread, QCallTypeHandle element, uint32_t rank, ObjectHandleOnStack result) {
  result.set(vm::runtimeTypeOf(thread, element.type().arrayType(rank)));
}

void makeVectorType(Thread& thread, QCallTypeHandle element, ObjectHandleOnStack result) {
  result.set(vm::runtimeTypeOf(thread, element.type().vectorType()));
}

void makeByRefType(Thread& thread, QCallTypeHandle element, ObjectHandleOnStack result) {
  result.set(vm::runtimeTypeOf(thread, element.type().byRefType()));
}

void makePointerType(Thread& thread, QCallTypeHandle element, ObjectHandleOnStack result) {
  result.set(vm::runtimeTypeOf(thread, element.type().pointerType()));
}

void getArgumentTypesFromFunctionPointer(Thread& thread, QCallTypeHandle type, ObjectHandleOnStack result) {
  const types::Signature& signature = type.type().pointedSignature();
  std::vector<Type*> list = {signature.returnType};
  list.insert(list.end(), signature.parameters.begin(), signature.parameters.end());
  result.set(makeTypeArray(thread, list, TypeArray::OfType));
}

bool isUnmanagedFunctionPointer(Thread& thread, Object* mirror) {
  const Type& type = vm::typeOfMirror(thread, mirror);
  if (type.kind() != types::TypeKind::FunctionPointer) return false;
  const types::Convention convention = type.pointedSignature().convention;
  return convention != types::Convention::Managed && convention != types::Convention::VarArg;
}

// Generics.

bool isGenericVariable(Thread& thread, Object* type) { return vm::typeOfMirror(thread, type).isGenericParameter(); }

uint32_t getGenericVariableIndex(Thread& thread, Object* type) {
  return vm::typeOfMirror(thread, type).parameterIndex();
}

bool containsGenericVariables(Thread& thread, Object* type) {
  return vm::typeOfMirror(thread, type).containsGenericParameters();
}

// No two instantiations share a canonical form.
bool compareCanonicalHandles(Thread& /*thread*/, Object* left, Object* right) { return left == right; }

void getInstantiation(Thread& thread, QCallTypeHandle type, ObjectHandleOnStack result, Bool asRuntimeTypes) {
  result.set(makeTypeArguments(thread, type.type().typeArguments(), asRuntimeTypes));
}

void getGenericTypeDefinition(Thread& thread, QCallTypeHandle type, ObjectHandleOnStack result) {
  result.set(vm::runtimeTypeOf(thread, type.type().definition()));
}

void instantiateType(Thread& thread, QCallTypeHandle definition, const uintptr_t* arguments, int32_t count,
                     ObjectHandleOnStack result) {
  Type& type = definition.type().definition().instantiate(typesOfHandles(arguments, count));
  if (!types::satisfiesConstraints(type)) {
    fail(ErrorKind::TypeLoad, "The type arguments of '{}' violate its constraints.", type.displayName());
  }
  result.set(vm::runtimeTypeOf(thread, type));
}

void getConstraints(Thread& thread, QCallTypeHandle parameter, ObjectHandleOnStack result) {
  result.set(makeTypeArray(thread, parameter.type().parameterConstraints(), TypeArray::OfType));
}

void getDeclaringMethodForGenericParameter(Thread& thread, QCallTypeHandle parameter, ObjectHandleOnStack result) {
  types::Method* owner = parameter.type().parameterOwnerMethod();
  if (owner != nullptr) result.set(vm::methodHandleObjectOf(thread, *owner));
}

// CoreLib names the definition, not the other arguments, so they stay open in the parameter's constraints.
Bool argumentSatisfiesConstraints(Thread& /*thread*/, QCallTypeHandle parameter, QCallTypeHandle type,
                                  types::Method* method, QCallTypeHandle argument) {
  const auto withArgument = [&](types::TypeList parameters) {
    std::vector<Type*> list(parameters.begin(), parameters.end());
    std::replace(list.begin(), list.end(), &parameter.type(), &argument.type());
    return list;
  };
  const std::vector<Type*> ofType = withArgument(type.isNull() ? types::TypeList() : type.type().typeArguments());
  const std::vector<Type*> ofMethod = withArgument(method != nullptr ? method->methodArguments() : types::TypeList());
  return toBool(types::satisfiesConstraints(argument.type(), parameter.type(), {ofType, ofMethod}));
}

// TypeHandle and MethodTable.

int32_t getCorElementType(Thread& /*thread*/, uintptr_t handle) {
  return static_cast<int32_t>(Type::fromHandle(handle)->elementType());
}

Bool canCastTo(Thread& /*thread*/, uintptr_t source, uintptr_t target) {
  return toBool(types::isCompatibleWith(*Type::fromHandle(source), *Type::fromHandle(target)));
}

uint32_t getNumInstanceFieldBytes(Thread& /*thread*/, Type* type) { return type->instanceFieldBytes(); }

metadata::ElementType getPrimitiveCorElementType(Thread& /*thread*/, Type* type) {
  return type->underlyingType().elementType();
}

Type* instantiationArg0(Thread& /*thread*/, Type* type) { return &type->typeArguments().front()->load(); }

Type* getMethodTableMatchingParentClass(Thread& /*thread*/, Type* type, Type* parent) {
  return type->ancestorDefinedBy(parent->definition());
}

}  // namespace

void addTypeHandles(EntryPoints& table) {
  table.fcall("System.RuntimeTypeHandle::GetModuleIfExists", vm::guarded<&getModuleOfType>);
  table.fcall("System.RuntimeTypeHandle::GetAssemblyIfExists", vm::guarded<&getAssemblyOfType>);
  table.fcall("System.RuntimeTypeHandle::GetAttributes", vm::guarded<&getTypeAttributes>);
  table.fcall("System.RuntimeTypeHandle::GetToken", vm::guarded<&getTypeToken>);
  table.fcall("System.RuntimeTypeHandle::GetUtf8NameInternal", vm::guarded<&getTypeName>);
  table.fcall("System.RuntimeTypeHandle::GetElementTypeHandle", vm::guarded<&getElementTypeHandle>);
  table.fcall("System.RuntimeTypeHandle::GetArrayRank", vm::guarded<&getArrayRank>);
  table.fcall("System.RuntimeTypeHandle::IsUnmanagedFunctionPointer", vm::guarded<&isUnmanagedFunctionPointer>);
  table.fcall("System.RuntimeTypeHandle::IsGenericVariable", vm::guarded<&isGenericVariable>);
  table.fcall("System.RuntimeTypeHandle::GetGenericVariableIndex", vm::guarded<&getGenericVariableIndex>);
  table.fcall("System.RuntimeTypeHandle::ContainsGenericVariables", vm::guarded<&containsGenericVariables>);
  table.fcall("System.RuntimeTypeHandle::CompareCanonicalHandles", vm::guarded<&compareCanonicalHandles>);
  table.qcall("RuntimeTypeHandle_GetRuntimeTypeFromHandleSlow", vm::guarded<&getRuntimeType>);
  table.qcall("RuntimeTypeHandle_GetModuleSlow", vm::guarded<&getModuleSlow>);
  table.qcall("RuntimeTypeHandle_GetAssemblySlow", vm::guarded<&getAssemblySlow>);
  table.qcall("RuntimeTypeHandle_ConstructName", vm::guarded<&constructName>);
  table.qcall("RuntimeTypeHandle_IsVisible", vm::guarded<&isVisible>);
  table.qcall("RuntimeTypeHandle_IsCollectible", vm::guarded<&isTypeCollectible>);
  table.qcall("RuntimeTypeHandle_RegisterCollectibleTypeDependency", vm::guarded<&registerCollectibleTypeDependency>);
  table.qcall("RuntimeTypeHandle_GetDeclaringTypeHandle", vm::guarded<&getDeclaringTypeHandle>);
  table.qcall("RuntimeTypeHandle_GetDeclaringTypeHandleForGenericVariable", vm::guarded<&getDeclaringTypeHandle>);
  table.qcall("RuntimeTypeHandle_MakeArray", vm::guarded<&makeArrayType>);
  table.qcall("RuntimeTypeHandle_MakeSZArray", vm::guarded<&makeVectorType>);
  table.qcall("RuntimeTypeHandle_MakeByRef", vm::guarded<&makeByRefType>);
  table.qcall("RuntimeTypeHandle_MakePointer", vm::guarded<&makePointerType>);
  table.qcall("RuntimeTypeHandle_GetArgumentTypesFromFunctionPointer",
              vm::guarded<&getArgumentTypesFromFunctionPointer>);
  table.qcall("RuntimeTypeHandle_GetInstantiation", vm::guarded<&getInstantiation>);
  table.qcall("RuntimeTypeHandle_GetGenericTypeDefinition", vm::guarded<&getGenericTypeDefinition>);
  table.qcall("RuntimeTypeHandle_Instantiate", vm::guarded<&instantiateType>);
  table.qcall("RuntimeTypeHandle_GetConstraints", vm::guarded<&getConstraints>);
  table.qcall("RuntimeTypeHandle_GetDeclaringMethodForGenericParameter",
              vm::guarded<&getDeclaringMethodForGenericParameter>);
  table.qcall("RuntimeTypeHandle_SatisfiesConstraints", vm::guarded<&argumentSatisfiesConstraints>);
  table.qcall("QCall_GetGCHandleForTypeHandle", vm::guarded<&getGCHandleForTypeHandle>);
  table.qcall("QCall_FreeGCHandleForTypeHandle", vm::guarded<&freeGCHandleForTypeHandle>);

  table.qcall("TypeHandle_GetCorElementType", vm::guarded<&getCorElementType>);
  table.qcall("TypeHandle_CanCastTo_NoCacheLookup", vm::guarded<&canCastTo>);
  table.fcall("System.Runtime.CompilerServices.MethodTable::GetNumInstanceFieldBytes",
              vm::guarded<&getNumInstanceFieldBytes>);
  table.fcall("System.Runtime.CompilerServices.MethodTable::GetPrimitiveCorElementType",
              vm::guarded<&getPrimitiveCorElementType>);
  table.fcall("System.Runtime.CompilerServices.MethodTable::InstantiationArg0", vm::guarded<&instantiationArg0>);
  table.fcall("System.Runtime.CompilerServices.MethodTable::GetMethodTableMatchingParentClass",
              vm::guarded<&getMethodTableMatchingParentClass>);
  table.fcall("System.Runtime.CompilerServices.MethodTable::GetLoaderAllocatorHandle",
              vm::guarded<&getLoaderAllocatorHandle>);
}

}  // namespace cilbridge::corelib
