#pragma once

// What the verifier knows of one entry of the evaluation stack.

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/types/field.h"
#include "runtime/types/method.h"
#include "runtime/types/type_system.h"

namespace cilbridge::verifier {

using types::CoreType;
using types::Field;
using types::Method;
using types::Type;

// ECMA-335 III.1.8.1.2.
enum class Kind : uint8_t {
  Int32,
  Int64,
  NativeInt,  // unmanaged pointers too
  Float,
  Null,
  Object,
  Struct,  // a generic parameter too, unless it is known to be a reference
  Address,
};

// How far an address may travel, or a ref struct that holds one. Each is more confined than the last.
enum class Lifetime : uint8_t {
  Lasting,     // anywhere that can hold it
  Returnable,  // to the caller, but only as the result or through an out parameter
  Scoped,      // nowhere: the caller lent it for this call
  Local,       // nowhere: it points into this frame
};

// What may be done through an address. Each allows less than the last.
enum class Access : uint8_t {
  Writable,
  Controlled,  // III.1.8.1.2.2: the fields may be written, but not the whole
  ReadOnly,
};

// A cell stands for a variable that holds an address or a ref struct, or for a caller's ref struct. A fixed number of
// them keeps the time linear in a method's size; the variables past it share the last.
constexpr size_t kCellCount = 128;

struct Provenance {
  Lifetime lifetime = Lifetime::Lasting;
  Access access = Access::Writable;
  std::bitset<kCellCount> targets;  // for the address of a ref struct, the cells that it may point into

  bool join(const Provenance& other);  // true if this changes
};

// A number that is known to be factor × sizeof(unit) × the value of a variable. It is what proves a span's length.
#pragma pack(push, 4)  // keeps a Value within the 80 bytes that g++ clears without a slow string instruction
struct Extent {
  uint32_t factor = 0;
  Type* unit = nullptr;  // an open type, or null for 1
  uint64_t symbol = 0;   // one variable's value at one time, or 0 for 1

  bool operator==(const Extent&) const = default;
};
#pragma pack(pop)

struct Value {
  Kind kind = Kind::Int32;
  bool isThis = false;        // argument 0, where nothing can have changed it
  bool isStackBlock = false;  // from localloc
  Type* type = nullptr;       // of an Object (a value type stands for its box) or a Struct; what an Address points to
  const std::vector<Type*>* alternatives = nullptr;  // where paths have joined, the object is of one of these
  Method* method = nullptr;                          // from ldftn or ldvirtftn
  Provenance provenance;
  std::optional<Extent> extent;  // an integer's value, or the bytes that lie at a stack block or at constant data

  bool isInteger() const { return kind == Kind::Int32 || kind == Kind::Int64 || kind == Kind::NativeInt; }
  bool isIndex() const { return kind == Kind::Int32 || kind == Kind::NativeInt; }
  bool isNumber() const { return isInteger() || kind == Kind::Float; }
  bool isReference() const { return kind == Kind::Object || kind == Kind::Null; }
  bool isGeneric() const { return kind == Kind::Struct && type->isGenericParameter(); }
  std::optional<uint32_t> constant() const;  // if it is a known number that is not negative
};

Kind kindOf(Type& type);
Value valueOf(Type& type, const Provenance& provenance = {});
Value objectOf(Type& type);  // boxed, if it is a value type
Value addressOf(Type& type, const Provenance& provenance = {});

bool isUnmanagedPointer(const Type& type);
bool isVoid(const Type& type);
bool mayBeRefStruct(Type& type);
inline bool carriesAddress(Type& type) { return type.kind() == types::TypeKind::ByRef || mayBeRefStruct(type); }

std::string describe(const Type& type);
std::string describe(const Value& value);

}  // namespace cilbridge::verifier
