#pragma once

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include "interop/remoting/encoding/struct_layout.h"
#include "runtime/types/method.h"
#include "runtime/vm/thread.h"

// How each type is encoded, worked out from its metadata. docs/serialization.md describes the result.
namespace cilbridge::remoting {

using encoding::Slot;
using encoding::StructSize;
using encoding::Width;

struct Shape;

Width widthOf(types::Type& type);  // as a field

// A field, an element or a parameter.
struct Member {
  Member() = default;
  Member(std::string name, types::Type& type, size_t offset, encoding::StructLayout& layout);

  const Shape& shape(vm::Thread& thread) const;  // found on first use, since types refer to themselves

  std::string name;
  types::Type* type = nullptr;
  size_t offset = 0;  // from the start of an object or value; in a Row, the value's index
  Slot slot;
  mutable const Shape* knownShape = nullptr;
};

enum class Kind : uint8_t {
  Scalar,      // a primitive or an enum
  Text,        // string
  Vector,      // T[]
  Grid,        // any other array
  Struct,      // by its fields
  Class,       // likewise
  Collection,  // by its items and comparer; a class or a struct
  Reference,   // an interface, a delegate or a MarshalByRefObject
  Untyped,     // ValueType, Array, Delegate and the like: no object has it as its own type
  Refused,
};

enum Callback : uint8_t { kOnSerializing, kOnSerialized, kOnDeserializing, kOnDeserialized, kCallbackCount };

// An object's record starts with its type's number. Unless it is a Class, its value or items come first among its
// pointers; then the comparer of a Collection, or the bounds of a Grid.
inline constexpr Slot kTypeNumberSlot{Width::FourBytes, 0};
inline constexpr uint32_t kValuePointer = 0;
inline constexpr uint32_t kExtraPointer = 1;
inline constexpr StructSize kBoxSize{1, 1};

struct Shape {
  // The static methods in managed/contents/ for one Collection.
  struct Content {
    types::Type* type = nullptr;        // the framework's, from which the shape's type may derive
    std::vector<types::Field*> fields;  // that type's, inherited ones too
    types::Type* itemsType = nullptr;
    types::Method* items = nullptr;
    types::Method* comparer = nullptr;  // null if it has none
    types::Method* build = nullptr;
    types::Field* listItems = nullptr;  // List<T> is common enough to be read and built directly
    types::Field* listSize = nullptr;
  };

  // For an interface through which nobody can change a collection: how to copy what is behind it.
  struct View {
    types::Type* copyType = nullptr;
    types::Method* items = nullptr;
  };

  bool hasMembers() const { return kind == Kind::Struct || kind == Kind::Class || kind == Kind::Collection; }
  bool hasElements() const { return kind == Kind::Vector || kind == Kind::Grid || kind == Kind::Collection; }
  // Whether a list alone can stand for an instance, with no record around it.
  bool isList() const { return kind == Kind::Vector || (kind == Kind::Collection && content.type == type); }
  // Whether a schema can name it, and so have it in a list, where Cap'n Proto keeps structs in place.
  bool isConcreteClass() const { return kind == Kind::Class && !type->isAbstract() && type->baseType() != nullptr; }
  encoding::StructLayout layoutBeforeMembers() const;

  types::Type* type = nullptr;
  Kind kind = Kind::Refused;
  std::string name;
  std::string description;  // its entry in a type table
  std::string refusal;      // for Refused, completes "it is ..."
  std::vector<Member> members;
  StructSize size;
  Member element;
  Content content;
  View view;
  std::array<std::vector<types::Method*>, kCallbackCount> callbacks;  // a base type's first
  types::Method* onDeserialization = nullptr;                         // IDeserializationCallback's
  bool (*isValid)(const std::byte* value) = nullptr;
  bool isException = false;
  bool isTuple = false;         // or derives from one
  bool isRecord = false;        // a C# record class, whose hash code comes from all its members
  bool hasOwnHashCode = false;  // written by hand, in it or in a base outside the framework
};

const Shape& shapeOf(vm::Thread& thread, types::Type& type);

inline const Shape& Member::shape(vm::Thread& thread) const {
  const std::atomic_ref known(knownShape);
  if (const Shape* found = known.load(std::memory_order_acquire)) return *found;
  const Shape& found = shapeOf(thread, *type);
  known.store(&found, std::memory_order_release);
  return found;
}

bool isMarshalByRef(types::Type& type);  // derives from MarshalByRefObject, outside the framework

// Values that lie apart, such as a call's arguments, as the fields of one struct. The type table comes last.
class Row {
 public:
  void add(std::string name, types::Type& type, size_t index);

  const std::vector<Member>& members() const { return members_; }
  bool isScalar() const { return layout_.size().pointers == 0; }
  uint32_t typeTablePointer() const { return layout_.size().pointers; }
  StructSize size() const;

 private:
  std::vector<Member> members_;
  encoding::StructLayout layout_;
};

}  // namespace cilbridge::remoting
