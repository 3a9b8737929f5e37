#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "metadata/attributes.h"
#include "metadata/element_type.h"
#include "metadata/token.h"
#include "runtime/types/mirrored_layouts.h"

namespace cilbridge::types {

class Field;
class LoadContext;
class Method;
class Module;
class TypeSystem;
struct Layout;
struct Signature;
struct Traits;
struct VirtualTable;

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
// V128 and V256 are no type's own storage: each is the one scalar part of a struct that lives in a vector register.
enum class Storage : uint8_t { Void, I1, U1, I2, U2, I4, I8, R4, R8, Reference, ByRef, V128, V256, Struct };

// A scalar somewhere inside a value.
struct Scalar {
  uint32_t offset;
  Storage storage;
};

constexpr size_t kMaxScalarParts = 4;
// Types nested deeper are refused, so that recursion over a type cannot exhaust the stack.
constexpr uint32_t kMaxTypeDepth = 512;

// Each type exists once, so equality is identity. A generic definition is also its own instantiation over its
// parameters. Everything past identity is worked out on first use, from any thread, and may throw Error.
class Type : public MethodTable {
 public:
  Type(const Type&) = delete;
  Type& operator=(const Type&) = delete;

  TypeSystem& system() const { return *system_; }
  LoadContext& loadContext() const { return *context_; }  // the shortest-lived one that the type mentions
  Module* module() const { return module_; }              // of the definition; of the element for a constructed type
  metadata::Token token() const { return token_; }        // TypeDef or GenericParam; otherwise nil
  TypeKind kind() const { return kind_; }
  uint32_t attributes() const { return attributes_; }
  std::string_view name() const { return name_; }
  std::string_view nameSpace() const { return nameSpace_; }
  std::string displayName() const;  // as Type.ToString() writes it
  Type* enclosingType();

  // Makes the MethodTable valid, for this type and every type that CoreLib can reach through it.
  Type& load() { return isLoaded() ? *this : loadSlowly(); }
  bool isLoaded() const { return isLoaded_.load(std::memory_order_acquire); }
  bool isTypeDesc() const { return kind_ >= TypeKind::Pointer; }
  uintptr_t handle() { return reinterpret_cast<uintptr_t>(&load()) + (isTypeDesc() ? kTypeDescTag : 0); }  // loads
  static Type* fromHandle(uintptr_t handle) { return reinterpret_cast<Type*>(handle & ~kTypeDescTag); }

  // Boolean to R8, I, U, Void and TypedByRef for those types (not for enums); else Class, ValueType, SzArray and so on.
  metadata::ElementType elementType() const { return elementType_; }
  bool isValueType() const { return kind_ == TypeKind::ValueType; }
  bool isReferenceType() const { return kind_ == TypeKind::Class || isInterface() || isArray(); }
  bool isInterface() const { return kind_ == TypeKind::Interface; }
  bool isArray() const { return kind_ == TypeKind::Vector || kind_ == TypeKind::Array; }  // vectors too
  bool isGenericParameter() const { return kind_ == TypeKind::TypeParameter || kind_ == TypeKind::MethodParameter; }
  bool isPrimitive() const { return isPrimitive_; }  // Boolean to R8, I and U
  bool isEnum() const { return isEnum_; }
  bool isNullable() const { return isNullable_; }
  // Not for an array type, whose attributes say sealed but whose variables can hold other arrays.
  bool isSealed() const { return !isArray() && (attributes_ & metadata::TypeAttributes::kSealed) != 0; }
  bool isAbstract() const { return (attributes_ & metadata::TypeAttributes::kAbstract) != 0; }
  bool isDelegate();
  bool isByRefLike();
  Type& underlyingType();  // of an enum; any other type is its own

  Type* baseType() { return hasBase_.load(std::memory_order_acquire) ? parent : resolveBase(); }
  TypeList interfaces();                            // all of them, inherited ones too
  Type* ancestorDefinedBy(const Type& definition);  // this type or the base type with that definition, if any

  // Constructed types.
  Type* element() const { return element_; }
  uint32_t rank() const { return rank_; }
  const Signature& pointedSignature() const { return *pointedSignature_; }
  Type& vectorType();
  Type& arrayType(uint32_t rank);
  Type& pointerType();
  Type& byRefType();

  // Generics.
  Type& definition() { return *definition_; }  // itself unless it is an instantiation
  TypeList typeArguments() const { return arguments_; }
  bool isGenericDefinition() const { return definition_ == this && !arguments_.empty(); }
  bool containsGenericParameters() const { return isOpen_; }
  Type& instantiate(TypeList arguments);  // does not check constraints: see constraints.h
  Type& substitute(const GenericContext& context);
  uint32_t parameterIndex() const { return parameterIndex_; }
  uint32_t parameterAttributes() const { return parameterAttributes_; }
  Type* parameterOwnerType() const { return ownerType_; }  // for a method's parameter, the method's owner
  Method* parameterOwnerMethod() const { return ownerMethod_; }
  TypeList parameterConstraints();

  // Members declared by this type, in metadata order. Array types declare Get, Set, Address and constructors.
  std::span<Field* const> fields();
  std::span<Method* const> methods();
  Field& field(metadata::Token fieldDef);  // one of them, without making the others
  Method& method(metadata::Token methodDef);
  Field* findField(std::string_view name);
  Method* findMethod(std::string_view name, std::optional<size_t> parameterCount = {});  // the first that matches
  Method* findMethod(std::string_view name, TypeList parameters);
  Method& methodFor(Method& sibling);  // the same definition, as a member of this instantiation
  Field& fieldFor(Field& sibling);
  Method* typeInitializer();
  Method* defaultConstructor();
  bool isBeforeFieldInit() const { return (attributes_ & metadata::TypeAttributes::kBeforeFieldInit) != 0; }
  bool hasFinalizer();
  bool hasCriticalFinalizer();

  // Layout of a value of this type in a variable, field or element: a reference type takes 8 bytes.
  Storage storage() { return isEnum_ ? underlyingType().storage_ : storage_; }
  uint32_t size();
  uint32_t alignment();
  uint32_t instanceFieldBytes();
  std::span<const Scalar> pointerSlots();  // every Reference and ByRef in the value, ascending
  // The value as one to kMaxScalarParts disjoint scalars, ascending, when copying those copies all that counts.
  // Empty for larger and overlapping structs, and for those whose padding may hold data (explicit layout or size).
  std::span<const Scalar> scalarParts();

  uint32_t inlineArrayLength();  // 0 unless it is an [InlineArray]

  // What the rest of this folder works from.
  const Layout& layout();
  const Traits& traits();
  const VirtualTable& virtualTable();

  std::atomic<void*> vmState{};  // for the layer that runs code

 private:
  friend class TypeFactory;
  friend void checkConstraints(Type& type);

  Type(LoadContext& context, TypeKind kind, metadata::ElementType elementType);

  Type& loadSlowly();
  void fillMethodTable();
  Type* resolveBase();

  AuxiliaryData auxiliaryData_{};
  TypeSystem* system_;
  LoadContext* context_;
  Module* module_ = nullptr;
  Type* definition_ = this;
  Type* element_ = nullptr;
  Type* ownerType_ = nullptr;
  Method* ownerMethod_ = nullptr;
  const Signature* pointedSignature_ = nullptr;
  TypeList arguments_;
  std::string_view name_;
  std::string_view nameSpace_;
  metadata::Token token_;
  uint32_t attributes_ = 0;
  uint16_t parameterIndex_ = 0;
  uint16_t parameterAttributes_ = 0;
  uint16_t depth_ = 0;
  uint8_t rank_ = 0;
  TypeKind kind_;
  metadata::ElementType elementType_;
  Storage storage_;
  bool isPrimitive_ = false;
  bool isEnum_ = false;
  bool isNullable_ = false;
  bool isOpen_ = false;

  // Cycle guards, under the loader lock.
  bool isResolvingBase_ = false;
  bool isListingInterfaces_ = false;
  bool isBeingLaidOut_ = false;

  // Each is published once, when it is complete.
  std::atomic<bool> hasBase_{};
  std::atomic<bool> isLoaded_{};
  std::atomic<bool> meetsConstraints_{};
  std::atomic<Type*> underlying_{};
  std::atomic<Type*> vector_{};
  std::atomic<Type*> pointer_{};
  std::atomic<Type*> byRef_{};
  std::atomic<const TypeList*> interfacesOrConstraints_{};
  std::atomic<const Layout*> layout_{};
  std::atomic<const Traits*> traits_{};
  std::atomic<const VirtualTable*> virtualTable_{};
  std::atomic<std::atomic<Field*>*> fieldsByIndex_{};
  std::atomic<std::atomic<Method*>*> methodsByIndex_{};
  std::atomic<const std::span<Field* const>*> allFields_{};
  std::atomic<const std::span<Method* const>*> allMethods_{};
};

}  // namespace cilbridge::types
