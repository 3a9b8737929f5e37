#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "metadata/element_type.h"
#include "metadata/token.h"
#include "runtime/types/mirrored_layouts.h"

namespace cilbridge::types {

class Field;
class LoadContext;
class Method;
class Module;
class TypeSystem;
struct Signature;

using TypeList = std::span<Type* const>;

// The arguments that stand for !n and !!n.
struct GenericContext {
  TypeList typeArguments;
  TypeList methodArguments;
};

enum class TypeKind : uint8_t {
  Class,
  Interface,
  ValueType,  // primitives, enums, void and TypedReference too
  Vector,     // T[]
  Array,      // T[*], T[,]
  Pointer,
  ByRef,
  FunctionPointer,
  TypeParameter,
  MethodParameter,
};

// How a value is held in memory. Enums count as their underlying type; native integers and pointers as 64-bit ones.
enum class Storage : uint8_t { Void, I1, U1, I2, U2, I4, I8, R4, R8, Reference, ByRef, Struct };

// A scalar somewhere inside a value.
struct Scalar {
  uint32_t offset;
  Storage storage;
};

constexpr size_t kMaxScalarParts = 4;

// Each type exists once, so equality is identity. A generic definition is also its own instantiation over its
// parameters. Everything past identity is worked out on first use, from any thread, and may throw Error.
class Type : public MethodTable {
 public:
  TypeSystem& system() const;
  LoadContext& loadContext() const;  // the shortest-lived one that the type mentions
  Module* module() const;            // of the definition; of the element for a constructed type
  metadata::Token token() const;     // TypeDef or GenericParam; otherwise nil
  TypeKind kind() const;
  uint32_t attributes() const;
  std::string_view name() const;
  std::string_view nameSpace() const;
  std::string displayName() const;  // as Type.ToString() writes it
  Type* enclosingType();

  // Makes the MethodTable valid, for this type and every type that CoreLib can reach through it.
  Type& load();
  uintptr_t handle();  // loads
  static Type* fromHandle(uintptr_t handle);

  // Boolean to R8, I, U, Void and TypedByRef for those types (not for enums); else Class, ValueType, SzArray and so on.
  metadata::ElementType elementType() const;
  bool isValueType() const;
  bool isReferenceType() const;
  bool isInterface() const;
  bool isArray() const;  // vectors too
  bool isGenericParameter() const;
  bool isPrimitive() const;
  bool isEnum() const;
  bool isNullable() const;
  bool isSealed() const;
  bool isAbstract() const;
  bool isDelegate();
  bool isByRefLike();
  Type& underlyingType();  // of an enum; any other type is its own

  Type* baseType();
  TypeList interfaces();  // all of them, inherited ones too

  // Constructed types.
  Type* element() const;
  uint32_t rank() const;
  const Signature& pointedSignature() const;
  Type& vectorType();
  Type& arrayType(uint32_t rank);
  Type& pointerType();
  Type& byRefType();

  // Generics.
  Type& definition();  // itself unless it is an instantiation
  TypeList typeArguments() const;
  bool isGenericDefinition() const;
  bool containsGenericParameters() const;
  Type& instantiate(TypeList arguments);  // does not check constraints: see constraints.h
  Type& substitute(const GenericContext& context);
  uint32_t parameterIndex() const;
  uint32_t parameterAttributes() const;
  Type* parameterOwnerType() const;
  Method* parameterOwnerMethod() const;
  TypeList parameterConstraints();

  // Members declared by this type, in metadata order. Array types declare Get, Set, Address and constructors.
  std::span<Field* const> fields();
  std::span<Method* const> methods();
  Field* findField(std::string_view name);
  Method* findMethod(std::string_view name, std::optional<size_t> parameterCount = {});  // the first that matches
  Method* findMethod(std::string_view name, TypeList parameters);
  Method& methodFor(Method& sibling);  // the same definition, as a member of this instantiation
  Field& fieldFor(Field& sibling);
  Method* typeInitializer();
  Method* defaultConstructor();
  bool isBeforeFieldInit() const;
  bool hasFinalizer();
  bool hasCriticalFinalizer();

  // Layout of a value of this type in a variable, field or element: a reference type takes 8 bytes.
  Storage storage();
  uint32_t size();
  uint32_t alignment();
  uint32_t instanceFieldBytes();
  std::span<const Scalar> pointerSlots();  // every Reference and ByRef in the value, ascending
  // The value as one to kMaxScalarParts disjoint scalars, ascending, when copying those copies all that counts.
  // Empty for larger and overlapping structs, and for those whose padding may hold data (explicit layout or size).
  std::span<const Scalar> scalarParts();

  std::atomic<void*> vmState;  // for the layer that runs code
};

}  // namespace cilbridge::types
