// The bodies of [UnsafeAccessor] methods.

#include <memory>

#include "corelib/reflection/accessor_target.h"
#include "corelib/reflection/reflection.h"
#include "runtime/vm/il_builder.h"

namespace cilbridge::corelib {
namespace {

using metadata::Opcode;
using types::Type;
using vm::IlBuilder;

// An argument that is declared as `object` must turn out to be of the type that its attribute names.
void emitAccessorArgument(IlBuilder& il, size_t index, Type& declared, Type& actual) {
  il.loadArgument(index);
  if (&declared == &actual) return;
  if (declared.kind() == types::TypeKind::ByRef) {
    il.emit(Opcode::Dup).emit(Opcode::LdindRef).emit(Opcode::Castclass, *actual.element()).emit(Opcode::Pop);
  } else if (declared.isReferenceType()) {
    il.emit(Opcode::Castclass, actual);
  }
}

// A class's `this` may arrive by reference, as a struct's always does.
void emitAccessorThis(IlBuilder& il, Type& declared, Type& actual) {
  emitAccessorArgument(il, 0, declared, actual);
  if (actual.kind() == types::TypeKind::ByRef && actual.element()->isReferenceType()) il.emit(Opcode::LdindRef);
}

void emitAccess(IlBuilder& il, const AccessorTarget& target) {
  switch (target.kind) {
    case AccessorKind::Constructor: il.emit(Opcode::Newobj, *target.method); break;
    case AccessorKind::Method:
      il.emit(target.method->owner().isValueType() ? Opcode::Call : Opcode::Callvirt, *target.method);
      break;
    case AccessorKind::StaticMethod: il.emit(Opcode::Call, *target.method); break;
    case AccessorKind::Field: il.emit(Opcode::Ldflda, *target.field); break;
    case AccessorKind::StaticField: il.emit(Opcode::Ldsflda, *target.field); break;
  }
}

class UnsafeAccessorProvider final : public vm::BodyProvider {
 public:
  std::unique_ptr<vm::IlSource> bodyFor(vm::Thread& thread, types::Method& method) override {
    const std::optional<AccessorTarget> target = findAccessorTarget(method);
    if (!target) return nullptr;

    // Except for a constructor, the first parameter says whose member is meant.
    const types::TypeList declared = method.signature().parameters;
    IlBuilder il(thread);
    if (target->kind == AccessorKind::Method || target->kind == AccessorKind::Field) {
      emitAccessorThis(il, *declared[0], *target->parameters[0]);
    }
    for (size_t i = target->kind == AccessorKind::Constructor ? 0 : 1; i < declared.size(); ++i) {
      emitAccessorArgument(il, i, *declared[i], *target->parameters[i]);
    }
    emitAccess(il, *target);
    return il.emit(Opcode::Ret).finish();
  }
};

}  // namespace

std::unique_ptr<vm::BodyProvider> makeUnsafeAccessorProvider() { return std::make_unique<UnsafeAccessorProvider>(); }

}  // namespace cilbridge::corelib
