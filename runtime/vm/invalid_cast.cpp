// InvalidCastException. Programs print its message, so it reads as it does under dotnet.

#include "runtime/vm/invalid_cast.h"

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/load_errors.h"
#include "runtime/vm/dynamic_castable.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

// As Type.ToString, but without the classes that enclose it.
std::string nameInCast(types::Type& type) {
  if (types::Type* element = type.element()) {
    return nameInCast(*element) + type.displayName().substr(element->displayName().size());
  }
  if (type.isTypeDesc()) return type.displayName();
  std::string name = types::qualifiedName(type.nameSpace(), type.name());
  char separator = '[';
  for (types::Type* argument : type.typeArguments()) name += std::exchange(separator, ',') + argument->displayName();
  return type.typeArguments().empty() ? name : name + ']';
}

std::string originOf(const types::Module& module) {
  const types::LoadContext& context = module.assembly().loadContext();
  const std::string& path = module.image().path();
  return fmt::format("'{}' in the context '{}' {}", module.assembly().name().displayName(),
                     context.isDefault() ? "Default" : context.name(),
                     path.starts_with('/') ? fmt::format("at location '{}'", path) : "in a byte array");
}

std::string castMessage(Thread& thread, types::Type& source, types::Type& target) {
  if (decidesItsInterfaces(thread, source, target)) {
    return fmt::format("Invalid cast from '{}' to '{}'.", source.displayName(), target.displayName());
  }
  const std::string from = nameInCast(source);
  const std::string to = nameInCast(target);
  if (from != to || source.module() == nullptr || target.module() == nullptr) {
    return fmt::format("Unable to cast object of type '{}' to type '{}'.", from, to);
  }
  return fmt::format("[A]{0} cannot be cast to [B]{0}. Type A originates from {1}. Type B originates from {2}.", from,
                     originOf(*source.module()), originOf(*target.module()));
}

}  // namespace

gc::Object* makeInvalidCast(Thread& thread, types::Type& source, types::Type& target) {
  return makeException(thread, "System", "InvalidCastException", castMessage(thread, source, target));
}

void throwInvalidCast(Thread& thread, types::Type& source, types::Type& target) {
  throwManaged(thread, makeInvalidCast(thread, source, target));
}

gc::Object* makeCastFailure(Thread& thread, gc::Object* object, types::Type& target) {
  const Root held(thread, object);
  if (decidesItsInterfaces(thread, typeOf(held), target)) claimsInterface(thread, held, target, /*mayThrow=*/true);
  return makeInvalidCast(thread, typeOf(held), target);
}

}  // namespace cilbridge::vm
