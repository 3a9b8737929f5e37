#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "interop/remoting/dynamic/dynamic_session.h"
#include "interop/remoting/dynamic/framework_values.h"
#include "interop/remoting/encoding/encoder.h"
#include "metadata/text.h"

namespace cilbridge::remoting {
namespace {

using encoding::Position;

// How far a value is from a type that it fits. Small integers are at home in Int32, as C#'s literals are.
enum Conversion : uint8_t { kExact, kWidened, kResized, kRounded, kParsed, kBoxed };

constexpr encoding::StructSize kBoxedSize{1, 1};

// The digits of a number of any kind.
std::optional<std::string> digitsOf(const Value& value) {
  if (const auto* number = value.as<int64_t>()) return std::to_string(*number);
  if (const auto* number = value.as<uint64_t>()) return std::to_string(*number);
  if (const auto* number = value.as<Value::Decimal>()) return number->digits;
  if (value.as<double>() == nullptr) return std::nullopt;
  constexpr size_t kLongestDouble = 330;
  std::string digits(kLongestDouble, '\0');
  const auto end =
      std::to_chars(digits.data(), digits.data() + digits.size(), *value.as<double>(), std::chars_format::fixed);
  digits.resize(end.ptr - digits.data());
  return digits;
}

template <class Number>
std::optional<Number> parsed(const std::string& digits) {
  Number number{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

bool isInteger(const Value& value) { return value.as<int64_t>() != nullptr || value.as<uint64_t>() != nullptr; }

// The type that a value has where any would do.
std::string naturalTypeOf(const Value& value) {
  if (value.as<bool>() != nullptr) return "System.Boolean";
  if (value.as<double>() != nullptr) return "System.Double";
  if (value.as<Value::Decimal>() != nullptr) return "System.Decimal";
  if (value.as<std::string>() != nullptr) return "System.String";
  if (value.as<Value::Bytes>() != nullptr) return "System.Byte[]";
  if (value.as<Value::List>() != nullptr) return "System.Object[]";
  if (value.as<Value::Record>() != nullptr)
    return "System.Collections.Generic.Dictionary`2[System.String,System.Object]";
  if (const auto* object = value.as<Value::Object>()) return (*object)->typeName();
  if (!isInteger(value)) return "";
  const std::string digits = digitsOf(value).value();
  return parsed<int32_t>(digits) ? "System.Int32" : parsed<int64_t>(digits) ? "System.Int64" : "System.UInt64";
}

class ValueWriter {
 public:
  explicit ValueWriter(DynamicSession& session) : session_(session), description_(session.description()) {}

  WrittenValues write(const std::vector<FieldDescription>& fields, const Value::List& values) && {
    const FieldLayout layout(*description_, fields);
    const Position start = out_.addStruct(encoding::Encoder::kRoot,
                                          {layout.size.dataWords, static_cast<uint16_t>(layout.size.pointers + 1)});
    for (size_t i = 0; i < fields.size(); ++i) writeField(fields[i], values[i], start, layout.size, layout.slots[i]);
    if (!typeNames_.empty()) {
      Position entry = out_.addList(start + layout.size.words(), encoding::Width::Pointer, typeNames_.size());
      for (const std::string& name : typeNames_) out_.addText(entry++, tableEntryOf(name));
    }
    written_.payload.words = std::move(out_).finish();
    return std::move(written_);
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    std::string path;
    for (const std::string& step : path_) path += (path.empty() || step.starts_with('[') ? "" : ".") + step;
    throw UsageError(fmt::format("{} {}", path, why));
  }
  [[noreturn]] void refuseAs(const std::string& typeName) const { refuse("is not a valid " + shortNameOf(typeName)); }

  void enter(std::string step) {
    if (path_.size() == kMaxValueDepth)
      throw UsageError(fmt::format("a value is nested more than {} deep", kMaxValueDepth));
    path_.push_back(std::move(step));
  }

  uint32_t typeNumberOf(const std::string& name) {
    const auto index =
        static_cast<uint32_t>(std::find(typeNames_.begin(), typeNames_.end(), name) - typeNames_.begin());
    if (index == typeNames_.size()) typeNames_.push_back(name);
    return index + 1;
  }

  std::string tableEntryOf(const std::string& name) const {
    const TypeDescription& type = description_->typeNamed(name);
    const FieldLayout layout(*description_, type.fields, type.form);
    std::string entry = name;
    for (size_t i = 0; i < type.fields.size(); ++i) {
      entry += fmt::format("\n{}\t{}\t{}", type.fields[i].name, static_cast<int>(layout.slots[i].width),
                           type.fields[i].type);
    }
    return entry;
  }

  void writeField(const FieldDescription& field, const Value& value, Position start, encoding::StructSize size,
                  encoding::Slot slot) {
    enter(field.name);
    if (slot.width == encoding::Width::Pointer) {
      writePointer(start + size.dataWords + slot.offset, field.type, value);
    } else {
      const uint64_t bits = bitsOf(field.type, value);
      out_.setField(start, slot, &bits);
    }
    path_.pop_back();
  }

  uint64_t bitsOf(const std::string& name, const Value& value) {
    const TypeDescription& type = description_->typeNamed(name);
    const Primitive& primitive = Primitive::of(type);
    std::optional<uint64_t> bits;
    if (const auto* text = value.as<std::string>()) {
      bits = bitsOfText(type, *text);
      written_.conversions += kParsed;
    } else if (primitive.kind == Primitive::Kind::Boolean) {
      if (value.as<bool>() != nullptr) bits = *value.as<bool>() ? 1 : 0;
    } else if (const auto digits = digitsOf(value); digits && primitive.kind == Primitive::Kind::Float) {
      bits = bitsOfFloat(primitive, *digits);
      written_.conversions += (isInteger(value) ? kRounded : kExact) + (name == "System.Single" ? kWidened : kExact);
    } else if (isInteger(value)) {
      bits = bitsOfInteger(primitive, digits.value());
      written_.conversions += name == "System.Int32" ? kExact : name == "System.Int64" ? kWidened : kResized;
    }
    if (!bits) refuseAs(name);
    return *bits;
  }

  static std::optional<uint64_t> bitsOfText(const TypeDescription& type, const std::string& text) {
    for (const Enumerator& enumerator : type.enumerators) {
      if (enumerator.name == text) return enumerator.bits;
    }
    const Primitive& primitive = Primitive::of(type);
    if (const std::u16string units = toUtf16(text); primitive.name == "Char" && units.size() == 1) return units[0];
    const bool isSpecial = text == "NaN" || text == "Infinity" || text == "-Infinity";
    return primitive.kind == Primitive::Kind::Float && isSpecial ? bitsOfFloat(primitive, text) : std::nullopt;
  }

  static std::optional<uint64_t> bitsOfFloat(const Primitive& primitive, const std::string& digits) {
    if (primitive.width == encoding::Width::FourBytes) {
      const auto number = parsed<float>(digits);
      return number ? std::optional<uint64_t>(std::bit_cast<uint32_t>(*number)) : std::nullopt;
    }
    const auto number = parsed<double>(digits);
    return number ? std::optional(std::bit_cast<uint64_t>(*number)) : std::nullopt;
  }

  static std::optional<uint64_t> bitsOfInteger(const Primitive& primitive, const std::string& digits) {
    if (primitive.kind == Primitive::Kind::Signed) {
      const auto number = parsed<int64_t>(digits);
      return number && primitive.signExtended(*number) == *number ? std::optional<uint64_t>(*number) : std::nullopt;
    }
    const auto number = parsed<uint64_t>(digits);
    return number && std::bit_width(*number) <= encoding::bitsOf(primitive.width) ? number : std::nullopt;
  }

  void writePointer(Position from, const std::string& name, const Value& value) {
    const TypeDescription& type = description_->typeNamed(name);
    if (type.form == Form::Struct) return writeStruct(out_.addStruct(from, sizeOf(name)), name, value);
    if (value.as<Value::Null>() != nullptr) return;
    switch (type.form) {
      case Form::Text:
        if (value.as<std::string>() == nullptr) refuseAs(name);
        return out_.addText(from, *value.as<std::string>());
      case Form::List: return writeList(from, name, value);
      case Form::Interface: return writeCapability(from, name, value);
      case Form::Class:
      case Form::Any: return writeRecord(from, actualTypeOf(name, value), value);
      default: refuse(fmt::format("cannot be written without the assembly of {}, as {}", name, type.detail));
    }
  }

  std::string actualTypeOf(const std::string& declared, const Value& value) {
    const TypeDescription& type = description_->typeNamed(declared);
    const bool isOpen = type.form == Form::Any && declared.starts_with("System.");
    const std::string wanted = value.as<Value::Record>() != nullptr ? value.as<Value::Record>()->type : "";
    const auto isWanted = [&](const std::string& name) { return name == wanted || shortNameOf(name) == wanted; };
    if (type.form == Form::Class && (wanted.empty() || isWanted(declared))) return declared;
    written_.conversions += isOpen ? kBoxed : kWidened;
    if (isOpen && wanted.empty()) return naturalTypeOf(value);
    std::string choices;
    for (const std::string& name : type.subtypes) {
      if (isWanted(name)) return name;
      choices += (choices.empty() ? ": one of " : ", ") + shortNameOf(name);
    }
    for (const auto& [name, other] : description_->types) {
      if (isOpen && isWanted(name)) return name;
    }
    refuse(fmt::format("needs a $type that is a {}{}", shortNameOf(declared), choices));
  }

  void writeRecord(Position from, const std::string& name, const Value& value) {
    const Form form = description_->typeNamed(name).form;
    if (form == Form::Opaque || form == Form::Any) refuse("has no type of its own that the service knows");
    const Position record = out_.addStruct(from, form == Form::Class ? sizeOf(name) : kBoxedSize);
    const uint32_t number = typeNumberOf(name);
    out_.setField(record, {encoding::Width::FourBytes, 0}, &number);
    if (form == Form::Class) return writeStruct(record, name, value);
    if (form != Form::Scalar) return writePointer(record + kBoxedSize.dataWords, name, value);
    const uint64_t bits = bitsOf(name, value);
    out_.setField(out_.addStruct(record + kBoxedSize.dataWords, {1, 0}),
                  {Primitive::of(description_->typeNamed(name)).width, 0}, &bits);
  }

  encoding::StructSize sizeOf(const std::string& name) const {
    const TypeDescription& type = description_->typeNamed(name);
    const encoding::StructSize size = FieldLayout(*description_, type.fields, type.form).size;
    return size.words() != 0 ? size : encoding::StructSize{1, 0};
  }

  // A field that is not given is zero.
  void writeStruct(Position start, const std::string& name, const Value& value) {
    const TypeDescription& type = description_->typeNamed(name);
    const FieldLayout layout(*description_, type.fields, type.form);
    typeNumberOf(name);
    const std::optional<Value::Record> converted = recordFor(name, value);
    if (!converted && value.as<Value::Record>() == nullptr) refuseAs(name);
    for (const Value::Field& given : converted ? converted->fields : value.as<Value::Record>()->fields) {
      const size_t index = indexOf(name, type.fields, given.name);
      writeField(type.fields[index], given.value, start, layout.size, layout.slots[index]);
    }
  }

  std::optional<Value::Record> recordFor(const std::string& name, const Value& value) {
    if (isNullable(*description_, name)) {
      const auto& fields = description_->typeNamed(name).fields;
      written_.conversions += kWidened;
      if (value.as<Value::Null>() != nullptr) return Value::Record{};
      return Value::Record{.fields = {{fields[0].name, {true}}, {fields[1].name, value}}};
    }
    const std::optional<std::string> text =
        value.as<std::string>() != nullptr ? *value.as<std::string>() : digitsOf(value);
    if (!text || !isWrittenAsText(name)) return std::nullopt;
    if (value.as<Value::Decimal>() == nullptr) written_.conversions += kParsed;
    try {
      return toFields(name, *text);
    } catch (const UsageError& error) {
      refuse(fmt::format("is wrong: {}", error.what()));
    }
  }

  size_t indexOf(const std::string& typeName, const std::vector<FieldDescription>& fields,
                 const std::string& name) const {
    for (const bool isExact : {true, false}) {
      for (size_t i = 0; i < fields.size(); ++i) {
        if (isExact ? fields[i].name == name : equalsIgnoringCase(fields[i].name, name)) return i;
      }
    }
    std::string choices;
    for (const FieldDescription& field : fields) choices += (choices.empty() ? "; it has " : ", ") + field.name;
    refuse(fmt::format("has a field {} that {} lacks{}", name, shortNameOf(typeName), choices));
  }

  void writeList(Position from, const std::string& name, const Value& value) {
    const std::string& element = description_->typeNamed(name).detail;
    if (const auto* bytes = value.as<Value::Bytes>(); bytes != nullptr && element == "System.Byte") {
      return out_.addCopiedList(from, encoding::Width::Byte, bytes->size(), bytes->data());
    }
    if (const auto* text = value.as<std::string>(); text != nullptr && element == "System.Char") {
      const std::u16string units = toUtf16(*text);
      written_.conversions += kResized;
      return out_.addCopiedList(from, encoding::Width::TwoBytes, units.size(), units.data());
    }
    if (const auto* items = value.as<Value::List>()) return writeItems(from, element, *items);
    if (value.as<Value::Record>() == nullptr || !isKeyedByText(*description_, name)) refuseAs(name);
    const auto& pair = description_->typeNamed(element).fields;
    Value::List pairs;
    for (const auto& [key, item] : value.as<Value::Record>()->fields) {
      pairs.push_back({Value::Record{.fields = {{pair[0].name, {key}}, {pair[1].name, item}}}});
    }
    writeItems(from, element, pairs);
  }

  void writeItems(Position from, const std::string& element, const Value::List& items) {
    const TypeDescription& type = description_->typeNamed(element);
    const encoding::Width width = type.form == Form::Scalar ? Primitive::of(type).width : encoding::Width::Pointer;
    const encoding::StructSize size = sizeOf(element);
    if (type.form == Form::Struct) typeNumberOf(element);
    const Position start = type.form == Form::Struct ? out_.addStructList(from, size, items.size())
                                                     : out_.addList(from, width, items.size());
    for (uint32_t i = 0; i < items.size(); ++i) {
      enter(fmt::format("[{}]", i));
      if (type.form == Form::Struct) {
        writeStruct(start + i * size.words(), element, items[i]);
      } else if (type.form == Form::Scalar) {
        const uint64_t bits = bitsOf(element, items[i]);
        out_.setField(start, {width, i * encoding::bitsOf(width)}, &bits);
      } else {
        writePointer(start + i, element, items[i]);
      }
      path_.pop_back();
    }
  }

  void writeCapability(Position from, const std::string& name, const Value& value) {
    const auto& methods = description_->typeNamed(name).methods;
    auto& capabilities = written_.payload.capabilities;
    if (const auto* object = value.as<Value::Object>()) {
      written_.conversions += (*object)->typeName() == name ? kExact : kResized;
      capabilities.push_back(session_.capabilityFor(*object));
    } else if (const auto* function = value.as<Value::Function>(); function != nullptr && methods.size() == 1) {
      capabilities.push_back(session_.capabilityFor(*function, methods[0]));
    } else {
      refuse("must be a remote object, as " + shortNameOf(name) + " goes by reference");
    }
    out_.setCapability(from, static_cast<uint32_t>(capabilities.size() - 1));
  }

  DynamicSession& session_;
  std::shared_ptr<const Description> description_;
  encoding::Encoder out_{rpc::Limits().messageBytes};
  WrittenValues written_;
  std::vector<std::string> typeNames_;
  std::vector<std::string> path_;
};

}  // namespace

WrittenValues writeValues(DynamicSession& session, const std::vector<FieldDescription>& fields,
                          const Value::List& values) {
  try {
    return ValueWriter(session).write(fields, values);
  } catch (const encoding::DataError& error) {
    throw UsageError(error.what());
  }
}

}  // namespace cilbridge::remoting
