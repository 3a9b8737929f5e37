#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "interop/remoting/dynamic/dynamic_session.h"
#include "interop/remoting/dynamic/framework_values.h"
#include "metadata/text.h"

namespace cilbridge::remoting {
namespace {

using encoding::failData;
using encoding::Target;
using encoding::Width;

// Values are trees, so what a message shares is repeated in them.
constexpr uint64_t kReadsPerWord = 8;
constexpr uint64_t kSpareReads = uint64_t{1} << 20;
// A bit becomes a whole Value, and names from the description are copied into each.
constexpr uint64_t kMaxValueBytes = uint64_t{2} << 30;

// The double that has the float's digits, not the one that has its bits: 0.1, not 0.10000000149.
double widened(float value) {
  const std::string digits = fmt::format("{}", value);
  double result = value;
  std::from_chars(digits.data(), digits.data() + digits.size(), result);
  return result;
}

Value scalarOf(const TypeDescription& type, uint64_t bits) {
  for (const Enumerator& enumerator : type.enumerators) {
    if (enumerator.bits == bits) return {enumerator.name};
  }
  const Primitive& primitive = Primitive::of(type);
  if (primitive.name == "Char") return {toUtf8(std::u16string(1, static_cast<char16_t>(bits)))};
  switch (primitive.kind) {
    case Primitive::Kind::Boolean: return {bits != 0};
    case Primitive::Kind::Signed: return {primitive.signExtended(bits)};
    case Primitive::Kind::Unsigned: return {bits};
    default:
      return {primitive.width == Width::FourBytes ? widened(std::bit_cast<float>(static_cast<uint32_t>(bits)))
                                                  : std::bit_cast<double>(bits)};
  }
}

class ValueReader {
 public:
  ValueReader(DynamicSession& session, const rpc::Received& received)
      : session_(session),
        received_(received),
        in_(received.decoder()),
        description_(session.description()),
        allowance_(in_.words().size() * kReadsPerWord + kSpareReads) {}

  Value::List read(const std::vector<FieldDescription>& fields) {
    const Target root = in_.structAt(received_.content);
    const FieldLayout layout(*description_, fields);
    readTypeTable(in_.listAt(root.pointer(layout.size.pointers), Width::Pointer));
    Value::List values;
    for (size_t i = 0; i < fields.size(); ++i) values.push_back(readField(fields[i].type, root, layout.slots[i]));
    return values;
  }

 private:
  void readTypeTable(const Target& table) {
    for (uint32_t i = 0; i < table.count; ++i) {
      const Target entry = in_.follow(table.pointerAt(i));
      charge(entry);
      const std::string_view text = encoding::Decoder::textOf(entry);
      typeNames_.emplace_back(text.substr(0, text.find('\n')));
    }
    const auto isKnown = [&](const std::string& name) { return description_->types.contains(name); };
    if (!std::all_of(typeNames_.begin(), typeNames_.end(), isKnown)) description_ = session_.describeAgain();
  }

  void charge(const Target& target) { charge(target.words() + (target.width == Width::Composite ? target.count : 1)); }

  void charge(uint64_t reads) {
    if (reads > allowance_) failData("it shares too much to be shown as a tree");
    allowance_ -= reads;
  }

  void makeRoom(uint64_t bytes) {
    valueBytes_ += bytes;
    if (valueBytes_ > kMaxValueBytes) failData("it would take more than {} bytes of memory", kMaxValueBytes);
  }

  Value readScalar(const TypeDescription& type, uint64_t bits) {
    Value value = scalarOf(type, bits);
    if (const auto* name = value.as<std::string>()) makeRoom(name->size());
    return value;
  }

  Value readField(const std::string& typeName, const Target& source, encoding::Slot slot) {
    if (slot.width == Width::Pointer) return readTarget(typeName, in_.follow(source.pointer(slot.offset)));
    uint64_t bits = 0;
    source.getField(slot, &bits);
    return readScalar(description_->typeNamed(typeName), bits);
  }

  Value readTarget(const std::string& declared, const Target& target) {
    if (target.kind == Target::Kind::Null) return {};
    if (target.kind == Target::Kind::Capability) return session_.valueOf(received_.capability(target.count), declared);
    charge(target);
    const TypeDescription& type = description_->typeNamed(declared);
    if (target.kind == Target::Kind::List) {
      // A string may also be an item of a string[] that was declared as an object[].
      return type.form == Form::List ? readList(declared, type, target)
                                     : Value{std::string(encoding::Decoder::textOf(target))};
    }
    return type.form == Form::Struct ? readFields(declared, target, false) : readRecord(declared, target);
  }

  Value readRecord(const std::string& declared, const Target& record) {
    uint32_t number = 0;
    record.getField({Width::FourBytes, 0}, &number);
    if (number == 0 || number > typeNames_.size()) failData("the type table has no entry {}", number);
    const std::string& name = typeNames_[number - 1];
    const TypeDescription& type = description_->typeNamed(name);
    if (type.form == Form::Class || type.form == Form::Any) return readFields(name, record, name != declared);
    if (type.form == Form::Opaque) failData("a {} cannot be read without its assembly, as {}", name, type.detail);
    const Target boxed = in_.follow(record.pointer(0));
    if (type.form == Form::Scalar)
      return readField(name, in_.structAt(record.pointer(0)), {Primitive::of(type).width, 0});
    if (type.form == Form::Struct) return readFields(name, in_.structAt(record.pointer(0)), true);
    if (boxed.kind == Target::Kind::Struct) failData("a {} is a struct", name);
    return readTarget(name, boxed);
  }

  template <class Read>
  Value nested(const Target& target, Read readContent) {
    // A list of structs starts where its first item does.
    const encoding::Word* identity = target.start - (target.width == Width::Composite ? 1 : 0);
    const auto outer = std::find(open_.rbegin(), open_.rend(), identity);
    if (outer != open_.rend() && target.words() != 0)
      return {Value::Cycle{static_cast<size_t>(outer - open_.rbegin()) + 1}};
    if (open_.size() == kMaxValueDepth) failData("it is nested more than {} deep", kMaxValueDepth);
    open_.push_back(identity);
    Value value = readContent();
    open_.pop_back();
    return value;
  }

  Value readFields(const std::string& name, const Target& source, bool isSubtype) {
    const TypeDescription& type = description_->typeNamed(name);
    const FieldLayout& layout = layouts_.try_emplace(&type, *description_, type.fields, type.form).first->second;
    charge(type.fields.size() / encoding::kWordBits);
    const auto fieldAt = [&](size_t index) { return readField(type.fields[index].type, source, layout.slots[index]); };
    if (isNullable(*description_, name)) {
      const Value hasValue = fieldAt(0);
      return hasValue.as<bool>() != nullptr && *hasValue.as<bool>() ? fieldAt(1) : Value{};
    }
    return nested(source, [&] {
      makeRoom(name.size());
      Value::Record record{.type = name, .isSubtype = isSubtype};
      for (size_t i = 0; i < type.fields.size(); ++i) {
        makeRoom(sizeof(Value::Field) + type.fields[i].name.size());
        record.fields.push_back({type.fields[i].name, fieldAt(i)});
      }
      return fromFields(std::move(record));
    });
  }

  Value readList(const std::string& name, const TypeDescription& type, const Target& list) {
    const TypeDescription& element = description_->typeNamed(type.detail);
    if (element.form == Form::Scalar) return readScalars(type.detail, element, list);
    if (list.count != 0 && list.width != (element.form == Form::Struct ? Width::Composite : Width::Pointer)) {
      failData("a {} has items of the wrong size", name);
    }
    makeRoom(list.count * sizeof(Value::Field));
    if (isKeyedByText(*description_, name)) return nested(list, [&] { return readDictionary(element, list); });
    return nested(list, [&] {
      Value::List items;
      for (uint32_t i = 0; i < list.count; ++i) {
        items.push_back(element.form == Form::Struct ? readFields(type.detail, list.structAt(i), false)
                                                     : readTarget(type.detail, in_.follow(list.pointerAt(i))));
      }
      return Value{std::move(items)};
    });
  }

  Value readScalars(const std::string& name, const TypeDescription& element, const Target& list) {
    const Width width = Primitive::of(element).width;
    if (list.count != 0 && list.width != width) failData("a list of {} has items of the wrong size", name);
    const auto* bytes = reinterpret_cast<const uint8_t*>(list.start);
    if (name == "System.Byte" && width == Width::Byte) return {Value::Bytes(bytes, bytes + list.count)};
    if (name == "System.Char" && width == Width::TwoBytes)
      return {toUtf8({reinterpret_cast<const char16_t*>(bytes), list.count})};
    const size_t size = encoding::bitsOf(width) / encoding::kByteBits;
    makeRoom(list.count * sizeof(Value));
    Value::List items;
    items.reserve(list.count);
    for (uint32_t i = 0; i < list.count; ++i) {
      uint64_t bits = width == Width::Bit && list.bitAt(i) ? 1 : 0;
      std::memcpy(&bits, bytes + i * size, size);
      items.push_back(readScalar(element, bits));
    }
    return {std::move(items)};
  }

  Value readDictionary(const TypeDescription& pair, const Target& list) {
    const FieldLayout layout(*description_, pair.fields);
    Value::Record dictionary;
    for (uint32_t i = 0; i < list.count; ++i) {
      const Value key = readField(pair.fields[0].type, list.structAt(i), layout.slots[0]);
      if (key.as<std::string>() == nullptr) failData("a dictionary has an item with no key");
      dictionary.fields.push_back(
          {*key.as<std::string>(), readField(pair.fields[1].type, list.structAt(i), layout.slots[1])});
    }
    return {std::move(dictionary)};
  }

  DynamicSession& session_;
  const rpc::Received& received_;
  const encoding::Decoder& in_;
  std::shared_ptr<const Description> description_;
  uint64_t allowance_;
  uint64_t valueBytes_ = 0;
  std::vector<std::string> typeNames_;
  std::map<const TypeDescription*, FieldLayout> layouts_;
  std::vector<const encoding::Word*> open_;  // the lists and records that are being read
};

}  // namespace

Value::List readValues(DynamicSession& session, const std::vector<FieldDescription>& fields,
                       const rpc::Received& received) {
  try {
    return ValueReader(session, received).read(fields);
  } catch (const encoding::DataError& error) {
    throw rpc::Failure(rpc::FailureKind::Failed, std::string("a value was refused: ") + error.what());
  }
}

}  // namespace cilbridge::remoting
