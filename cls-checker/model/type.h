#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "cls-checker/model/library.h"

namespace cilbridge::cls {

struct Type;
using TypeList = std::span<const Type* const>;

// A type as a signature spells it. Each exists once, so equality is identity. A whole method or property signature
// is the FnPtr type that points to such a method.
struct Type {
  ElementType element = ElementType::End;
  const Definition* definition = nullptr;  // of a Class, a ValueType or a modifier
  uint32_t number = 0;                     // a Var's or MVar's position, an Array's rank, a signature's generic arity
  bool hasLowerBound = false;              // an Array with a dimension that does not start at zero
  bool isVarArg = false;
  bool hasOtherConvention = false;  // any but the default one
  // Type arguments; or the element, or what is modified; or a signature's result and parameters.
  std::vector<const Type*> parts;

  const Type* plain = nullptr;  // the same with no custom modifier or bound anywhere
  size_t size = 1;              // of the whole tree

  bool isNamed() const { return element == ElementType::Class || element == ElementType::ValueType; }
  bool isArray() const { return element == ElementType::SzArray || element == ElementType::Array; }
  bool isModified() const { return element == ElementType::CModReqd || element == ElementType::CModOpt; }
  bool isObject() const { return element == ElementType::Object || (isNamed() && definition->isSystem("Object")); }
  const Type& inner() const { return *parts.front(); }
  const Type& result() const { return *parts.front(); }
  TypeList parameters() const { return TypeList(parts).subspan(1); }
};

// Makes types. Where a function takes `arguments`, they replace the type parameters of the signature's owner.
class Types {
 public:
  const Type& intern(Type type);
  const Type& named(const Definition& definition, TypeList arguments = {});
  const Type& ownInstance(const Definition& definition);  // over its own type parameters

  const Type& ofToken(Library& library, Token type, TypeList arguments = {});
  const Type& ofField(Library& library, metadata::Blob signature);
  // Of a method or property.
  const Type& ofSignature(Library& library, metadata::Blob signature, TypeList arguments = {});
  std::vector<const Type*> ofLocals(Library& library, metadata::Blob signature);
  // The type of an enum's instance field; null if it has none.
  const Type* underlyingType(const Definition& enumType);

  // The type, then its base classes up to System.Object or to one that is missing.
  std::vector<const Type*> ancestry(const Type& type);
  // The type, its base classes and all their interfaces.
  std::vector<const Type*> supertypes(const Type& type);
  // The base class and the interfaces that the definition lists.
  std::vector<const Type*> directSupertypes(const Type& type);
  const Type* baseOf(const Type& type);

 private:
  struct Hash {
    size_t operator()(const Type& type) const;
  };
  struct Equal {
    bool operator()(const Type& left, const Type& right) const;
  };

  std::unordered_set<Type, Hash, Equal> types_;
};

}  // namespace cilbridge::cls
