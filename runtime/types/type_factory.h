#pragma once

#include <cstdint>

#include "runtime/types/signature.h"
#include "runtime/types/type.h"

namespace cilbridge::types {

// Gives types their identity: all that can be known without looking at base types, fields or methods.
class TypeFactory {
 public:
  // These make new types, so the caller holds the loader lock and remembers the result.
  static Type& definition(Module& module, metadata::Token token);
  static TypeList parameters(Type& owner, Method* method);  // the method's if there is one, else the type's
  static Type& constructed(Type& element, TypeKind kind, uint32_t rank);

  // These give the one type that there is.
  static Type& instantiation(Type& definition, TypeList arguments);
  static Type& array(Type& element, uint32_t rank);
  static Type& functionPointer(const Signature& signature);

 private:
  static Type& allocate(LoadContext& context, TypeKind kind, metadata::ElementType elementType);
  static void recogniseCoreType(Type& type);
  static void absorb(Type& type, TypeList parts);
};

// Throws TypeLoad unless the arguments are as many as the parameters and each could be a generic argument.
void checkGenericArguments(const Type& owner, TypeList parameters, TypeList arguments);

// Of the element types that settle it; Struct for the others.
Storage storageOf(metadata::ElementType elementType);

}  // namespace cilbridge::types
