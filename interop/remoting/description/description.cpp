#include "interop/remoting/description/description.h"

#include <array>
#include <nlohmann/json.hpp>

namespace cilbridge::remoting {

// NOLINTBEGIN(readability-identifier-naming): the library chooses the names
NLOHMANN_JSON_SERIALIZE_ENUM(Form, {{Form::Opaque, "opaque"},
                                    {Form::Any, "any"},
                                    {Form::Scalar, "scalar"},
                                    {Form::Text, "text"},
                                    {Form::List, "list"},
                                    {Form::Struct, "struct"},
                                    {Form::Class, "class"},
                                    {Form::Interface, "interface"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FieldDescription, name, type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MethodDescription, owner, name, id, schemaId, obstacle, parameters, results)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Enumerator, name, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TypeDescription, form, detail, fields, methods, enumerators, subtypes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Description, root, types)
// NOLINTEND(readability-identifier-naming)

namespace {

using encoding::Width;

constexpr auto kPrimitives = std::to_array<Primitive>({
    {"Boolean", "Bool", Width::Bit, Primitive::Kind::Boolean},
    {"Char", "UInt16", Width::TwoBytes, Primitive::Kind::Unsigned},
    {"SByte", "Int8", Width::Byte, Primitive::Kind::Signed},
    {"Byte", "UInt8", Width::Byte, Primitive::Kind::Unsigned},
    {"Int16", "Int16", Width::TwoBytes, Primitive::Kind::Signed},
    {"UInt16", "UInt16", Width::TwoBytes, Primitive::Kind::Unsigned},
    {"Int32", "Int32", Width::FourBytes, Primitive::Kind::Signed},
    {"UInt32", "UInt32", Width::FourBytes, Primitive::Kind::Unsigned},
    {"Int64", "Int64", Width::EightBytes, Primitive::Kind::Signed},
    {"UInt64", "UInt64", Width::EightBytes, Primitive::Kind::Unsigned},
    {"Single", "Float32", Width::FourBytes, Primitive::Kind::Float},
    {"Double", "Float64", Width::EightBytes, Primitive::Kind::Float},
});

std::string declarationsOf(const std::vector<FieldDescription>& fields) {
  std::string text;
  for (const FieldDescription& field : fields) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", shortNameOf(field.type), field.name);
  }
  return text;
}

}  // namespace

const TypeDescription& Description::typeNamed(const std::string& name) const {
  const auto found = types.find(name);
  return found != types.end() ? found->second : missing;
}

const Primitive* Primitive::named(std::string_view name) {
  for (const Primitive& primitive : kPrimitives) {
    if (primitive.name == name) return &primitive;
  }
  return nullptr;
}

const Primitive& Primitive::of(const TypeDescription& scalar) {
  const Primitive* primitive = named(scalar.detail);
  if (primitive == nullptr) encoding::failData("'{}' is not a primitive type", scalar.detail);
  return *primitive;
}

FieldLayout::FieldLayout(const Description& description, const std::vector<FieldDescription>& fields, Form form) {
  encoding::StructLayout layout;
  if (form == Form::Class) layout.add(Width::FourBytes);
  for (const FieldDescription& field : fields) {
    const TypeDescription& type = description.typeNamed(field.type);
    slots.push_back(layout.add(type.form == Form::Scalar ? Primitive::of(type).width : Width::Pointer));
  }
  size = layout.size();
}

// FNV-1a, with the top bit set as Cap'n Proto asks of every id.
uint64_t interfaceIdOf(std::string_view name) {
  constexpr uint64_t kOffsetBasis = 0xCBF29CE484222325;
  constexpr uint64_t kPrime = 0x100000001B3;
  constexpr uint64_t kTopBit = uint64_t{1} << 63;
  uint64_t hash = kOffsetBasis;
  for (const char byte : name) hash = (hash ^ static_cast<uint8_t>(byte)) * kPrime;
  return hash | kTopBit;
}

std::string toJson(const Description& description) {
  return nlohmann::json(description).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Description parseDescription(std::string_view json) {
  try {
    return nlohmann::json::parse(json).get<Description>();
  } catch (const nlohmann::json::exception& error) {
    encoding::failData("the description is malformed: {}", error.what());
  }
}

std::string signatureOf(const MethodDescription& method) {
  std::string head = fmt::format("{}({})", method.name, declarationsOf(method.parameters));
  if (method.results.empty()) return head;
  if (method.hasOutputs()) return fmt::format("{} -> ({})", head, declarationsOf(method.results));
  return fmt::format("{} -> {}", head, shortNameOf(method.results[0].type));
}

std::string shortNameOf(std::string_view typeName) {
  std::string text;
  std::string closers;
  while (!typeName.empty()) {
    std::string_view part = typeName.substr(0, typeName.find_first_of("[],"));
    typeName.remove_prefix(part.size());
    const bool isGeneric = part.find('`') != std::string_view::npos;
    part.remove_prefix(part.find_last_of(".+") + 1);
    text += part.substr(0, part.find('`'));
    if (typeName.starts_with('[')) {
      text += isGeneric ? '<' : '[';
      closers += isGeneric ? '>' : ']';
    } else if (typeName.starts_with(']') && !closers.empty()) {
      text += closers.back();
      closers.pop_back();
    } else if (typeName.starts_with(',')) {
      text += closers.ends_with('>') ? ", " : ",";
    }
    typeName.remove_prefix(typeName.empty() ? 0 : 1);
  }
  return text;
}

}  // namespace cilbridge::remoting
