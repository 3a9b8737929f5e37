#include "jit/import/tokens.h"

#include <fmt/core.h>

#include "jit/import/native_calls.h"
#include "runtime/types/accessibility.h"

namespace cilbridge::jit {

namespace {

template <class Target>
Target& checkAccess(Frame& frame, Target& target, ErrorKind kind, std::string_view noun) {
  if (frame.source.checksAccess() && !types::canAccess(frame.method, target)) {
    throwWhenReached(frame.context, kind,
                     fmt::format("Attempt by method '{}' to access {} '{}' failed.", frame.method.displayName(), noun,
                                 target.displayName()));
  }
  return target;
}

}  // namespace

types::Type& typeOperand(Frame& frame, metadata::Token token) {
  types::Type& type = frame.source.resolveType(token);
  if (type.containsGenericParameters()) refuseIl("an instruction names an open generic type");
  return checkAccess(frame, type, ErrorKind::TypeAccess, "type");
}

types::Method& methodOperand(Frame& frame, metadata::Token token) {
  types::Method& method = frame.source.resolveMethod(token);
  if (method.containsGenericParameters()) refuseIl("an instruction names an open generic method");
  return checkAccess(frame, method, ErrorKind::MethodAccess, "method");
}

types::Field& fieldOperand(Frame& frame, metadata::Token token) {
  types::Field& field = frame.source.resolveField(token);
  if (field.owner().containsGenericParameters()) refuseIl("an instruction names a field of an open generic type");
  return checkAccess(frame, field, ErrorKind::FieldAccess, "field");
}

}  // namespace cilbridge::jit
