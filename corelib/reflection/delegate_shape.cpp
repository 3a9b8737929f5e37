#include "corelib/reflection/delegate_shape.h"

#include <vector>

#include "runtime/types/assignability.h"

namespace cilbridge::corelib {
namespace {

using types::Type;

// Whether a variable of one type can be passed as the other with no conversion.
bool passesAs(Type& source, Type& target, bool isRelaxed) {
  if (&source.underlyingType() == &target.underlyingType()) return true;
  return isRelaxed && source.isReferenceType() && target.isReferenceType() && types::isCompatibleWith(source, target);
}

bool canCloseOver(types::Method& target, Type* firstArgument, uint32_t flags) {
  if ((flags & DelegateBinding::kOpenOnly) != 0) return false;
  Type& wanted = target.isStatic() ? *target.signature().parameters.front() : target.owner();
  if (target.isStatic() && !wanted.isReferenceType()) return false;
  if (firstArgument == nullptr) return (flags & DelegateBinding::kNeverCloseOverNull) == 0;
  const bool isRelaxed = !target.isStatic() || (flags & DelegateBinding::kRelaxedSignature) != 0;
  return firstArgument == &wanted || (isRelaxed && types::isCompatibleWith(*firstArgument, wanted));
}

}  // namespace

DelegateShape shapeOfDelegate(types::Method& invoke, types::Method& target, Type* firstArgument, uint32_t flags) {
  const uint32_t excluding =
      target.isStatic() ? DelegateBinding::kInstanceMethodOnly : DelegateBinding::kStaticMethodOnly;
  if ((flags & excluding) != 0) return DelegateShape::Incompatible;

  const types::Signature& given = invoke.signature();
  const types::Signature& wanted = target.signature();
  if (given.convention != wanted.convention) return DelegateShape::Incompatible;
  std::vector<Type*> arguments(wanted.parameters.begin(), wanted.parameters.end());
  if (!target.isStatic()) arguments.insert(arguments.begin(), &target.thisType());

  const bool isOpen = arguments.size() == given.parameters.size();
  const bool fits = isOpen
                        ? firstArgument == nullptr && (flags & DelegateBinding::kClosedOnly) == 0
                        : arguments.size() == given.parameters.size() + 1 && canCloseOver(target, firstArgument, flags);
  const bool isRelaxed = (flags & DelegateBinding::kRelaxedSignature) != 0;
  if (!fits || !passesAs(*wanted.returnType, *given.returnType, isRelaxed)) return DelegateShape::Incompatible;

  for (size_t i = 0; i < given.parameters.size(); ++i) {
    const size_t position = isOpen ? i : i + 1;
    const bool isThis = position == 0 && !target.isStatic();
    if (!passesAs(*given.parameters[i], *arguments[position], isRelaxed || isThis)) return DelegateShape::Incompatible;
  }
  return isOpen ? DelegateShape::Open : DelegateShape::Closed;
}

}  // namespace cilbridge::corelib
