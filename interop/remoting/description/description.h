#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "interop/remoting/encoding/struct_layout.h"

// A service's methods and types, for clients that have no assembly. Types go by their .NET names.
namespace cilbridge::remoting {

struct FieldDescription {
  std::string name;
  std::string type;
};

// What a method returns goes by this name, and comes before its ref and out parameters.
inline constexpr std::string_view kResultName = "result";

struct MethodDescription {
  // Whether its results are more than what it returns.
  bool hasOutputs() const { return !results.empty() && (results.size() > 1 || results[0].name != kResultName); }

  std::string owner;
  std::string name;
  uint64_t id = 0;
  uint64_t schemaId = 0;  // for callers that send no type table
  std::string obstacle;   // why it cannot be called, if it cannot
  std::vector<FieldDescription> parameters;
  std::vector<FieldDescription> results;
};

struct Enumerator {
  std::string name;
  uint64_t bits = 0;
};

// A value of an Any type, such as object or an abstract class, names a type of its own.
enum class Form : uint8_t { Opaque, Any, Scalar, Text, List, Struct, Class, Interface };

struct TypeDescription {
  Form form = Form::Opaque;
  std::string detail;  // a Scalar's primitive, a List's element type, or why an Opaque one is
  std::vector<FieldDescription> fields;
  std::vector<MethodDescription> methods;
  std::vector<Enumerator> enumerators;
  std::vector<std::string> subtypes;
};

struct Description {
  const TypeDescription& typeNamed(const std::string& name) const;  // an Opaque one if it is missing

  std::string root;
  std::map<std::string, TypeDescription> types;
  TypeDescription missing{.detail = "it is past the limits of a description"};
};

struct Primitive {
  enum class Kind : uint8_t { Boolean, Signed, Unsigned, Float };

  static const Primitive* named(std::string_view name);       // such as "Int32"; null if there is none
  static const Primitive& of(const TypeDescription& scalar);  // throws DataError

  int64_t signExtended(uint64_t bits) const {
    const uint32_t spare = encoding::kWordBits - encoding::bitsOf(width);
    return static_cast<int64_t>(bits << spare) >> spare;
  }

  std::string_view name;
  std::string_view schemaName;
  encoding::Width width;
  Kind kind;
};

// Where a struct's fields lie. Those of a Class come after its type number.
struct FieldLayout {
  FieldLayout(const Description& description, const std::vector<FieldDescription>& fields, Form form = Form::Struct);

  std::vector<encoding::Slot> slots;
  encoding::StructSize size;
};

uint64_t interfaceIdOf(std::string_view name);

std::string toJson(const Description& description);
Description parseDescription(std::string_view json);  // throws DataError

// Such as "Balance(String account) -> Int64".
std::string signatureOf(const MethodDescription& method);
std::string shortNameOf(std::string_view typeName);  // without namespaces: "List<Int32>"

}  // namespace cilbridge::remoting
