#include "host/embedding/remote_values.h"

#include <algorithm>
#include <cstring>

#include "host/embedding/owner.h"
#include "interop/remoting/rpc/reactor.h"

namespace cilbridge::embedding {
namespace {

using remoting::Value;

constexpr std::string_view kTypeKey = "$type";  // in a map, names the subtype that it stands for

template <class Element, class Widened>
Value numbersIn(const cilbridge_value& buffer) {
  Value::List numbers;
  for (size_t offset = 0; offset < buffer.as.buffer.size; offset += sizeof(Element)) {
    Element number{};
    std::memcpy(&number, static_cast<const char*>(buffer.as.buffer.data) + offset, sizeof number);
    numbers.push_back({Widened{number}});
  }
  return {std::move(numbers)};
}

Value bufferToRemote(const cilbridge_value& buffer) {
  const auto* bytes = static_cast<const uint8_t*>(buffer.as.buffer.data);
  switch (buffer.detail & ~uint32_t{CILBRIDGE_WRITABLE}) {
    case CILBRIDGE_INT8: return numbersIn<int8_t, int64_t>(buffer);
    case CILBRIDGE_UINT16: return numbersIn<uint16_t, int64_t>(buffer);
    case CILBRIDGE_INT16: return numbersIn<int16_t, int64_t>(buffer);
    case CILBRIDGE_UINT32: return numbersIn<uint32_t, int64_t>(buffer);
    case CILBRIDGE_INT32: return numbersIn<int32_t, int64_t>(buffer);
    case CILBRIDGE_UINT64: return numbersIn<uint64_t, uint64_t>(buffer);
    case CILBRIDGE_INT64: return numbersIn<int64_t, int64_t>(buffer);
    case CILBRIDGE_FLOAT32: return numbersIn<float, double>(buffer);
    case CILBRIDGE_FLOAT64: return numbersIn<double, double>(buffer);
    default: return {Value::Bytes(bytes, bytes + buffer.as.buffer.size)};
  }
}

// With keys that are not all strings, it is a list of pairs.
Value mapToRemote(Value::List items) {
  bool isKeyedByText = true;
  for (size_t i = 0; i < items.size(); i += 2) isKeyedByText &= items[i].as<std::string>() != nullptr;
  Value::Record record;
  Value::List pairs;
  for (size_t i = 0; i < items.size(); i += 2) {
    if (!isKeyedByText) {
      pairs.push_back({Value::Record{.fields = {{"key", std::move(items[i])}, {"value", std::move(items[i + 1])}}}});
    } else if (*items[i].as<std::string>() == kTypeKey && items[i + 1].as<std::string>() != nullptr) {
      record.type = *items[i + 1].as<std::string>();
    } else {
      record.fields.push_back({*items[i].as<std::string>(), std::move(items[i + 1])});
    }
  }
  return isKeyedByText ? Value{std::move(record)} : Value{std::move(pairs)};
}

Value valueToRemote(const cilbridge_value& value, RemoteHandles& handles) {
  switch (value.kind) {
    case CILBRIDGE_BOOL: return {value.as.boolean};
    case CILBRIDGE_INT: return {value.as.integer};
    case CILBRIDGE_UINT: return {value.as.unsigned_integer};
    case CILBRIDGE_FLOAT: return {value.as.real};
    case CILBRIDGE_STRING: return {std::string(textOf(value))};
    case CILBRIDGE_DECIMAL: return {Value::Decimal{std::string(textOf(value))}};
    case CILBRIDGE_BUFFER: return bufferToRemote(value);
    case CILBRIDGE_LIST:
    case CILBRIDGE_TUPLE: return {toRemote(itemsOf(value), handles)};
    case CILBRIDGE_MAP: return mapToRemote(toRemote(itemsOf(value), handles));
    case CILBRIDGE_OBJECT: return {handles.objectFor(value.as.object.id)};
    case CILBRIDGE_FUNCTION: return {handles.delegateFor(*value.as.function)};
    default: return {};
  }
}

struct FromRemote {
  OwnedValue operator()(Value::Null /*null*/) const { return {}; }
  OwnedValue operator()(bool truth) const { return cilbridge_bool(truth); }
  OwnedValue operator()(int64_t number) const { return cilbridge_int(number); }
  OwnedValue operator()(double number) const { return cilbridge_float(number); }
  OwnedValue operator()(const std::string& text) const { return OwnedValue::string(text); }
  OwnedValue operator()(const Value::Decimal& exact) const {
    return OwnedValue::string(exact.digits, CILBRIDGE_DECIMAL);
  }
  OwnedValue operator()(const Value::List& items) const { return fromRemote(items, CILBRIDGE_LIST, handles); }
  OwnedValue operator()(const Value::Object& object) const { return handles.handleFor(object); }

  OwnedValue operator()(uint64_t number) const {
    return cilbridge_value{number > INT64_MAX ? CILBRIDGE_UINT : CILBRIDGE_INT, 0, {.unsigned_integer = number}};
  }
  OwnedValue operator()(const Value::Bytes& bytes) const {
    return OwnedValue::buffer(bytes.data(), bytes.size(), CILBRIDGE_UINT8);
  }
  OwnedValue operator()(const Value::Function& function) const {
    return OwnedValue::copyOf(cilbridge_function_value(&function->target<RemoteCallback>()->function()));
  }
  OwnedValue operator()(Value::Cycle /*cycle*/) const {
    throw Refusal{CILBRIDGE_ERROR_USAGE, "the call succeeded, but its result refers to itself, which a value cannot"};
  }

  OwnedValue operator()(const Value::Record& record) const {
    std::vector<OwnedValue> items;
    if (record.isSubtype) {
      items.push_back(OwnedValue::string(kTypeKey));
      items.push_back(OwnedValue::string(record.type));
    }
    for (const Value::Field& field : record.fields) {
      items.push_back(OwnedValue::string(field.name));
      items.push_back(fromRemote(field.value, handles));
    }
    OwnedValue map = OwnedValue::list(CILBRIDGE_MAP, items);
    map.address()->detail = record.type.empty() ? 0 : 1;
    return map;
  }

  RemoteHandles& handles;
};

}  // namespace

// The last copy may end under the connection's lock, where the host's code must not run.
RemoteCallback::RemoteCallback(uint64_t connection, cilbridge_function& function, std::shared_ptr<rpc::Reactor> reactor)
    : connection_(connection), function_(&function, [reactor = std::move(reactor)](cilbridge_function* last) {
        reactor->workers().post([held = std::shared_ptr<cilbridge_function>(last, cilbridge_function_release)] {});
      }) {
  function.retain();
}

Value RemoteCallback::operator()(const Value::List& arguments) const {
  try {
    const Use use(connection_);
    auto& handles = dynamic_cast<RemoteHandles&>(use.owner());
    const OwnedValue list = fromRemote(arguments, CILBRIDGE_LIST, handles);
    OwnedValue result;
    const std::unique_ptr<cilbridge_error, void (*)(cilbridge_error*)> error(
        function_->callback(function_->data(), list.get().as.list.items, arguments.size(), result.address()),
        cilbridge_error_release);
    if (error) throw std::runtime_error(error->message);
    checkValue(result.get(), connection_);
    return valueToRemote(result.get(), handles);
  } catch (const Refusal& refusal) {
    throw std::runtime_error(refusal.message);
  }
}

Value::List toRemote(std::span<const cilbridge_value> values, RemoteHandles& handles) {
  Value::List list;
  for (const cilbridge_value& value : values) list.push_back(valueToRemote(value, handles));
  return list;
}

OwnedValue fromRemote(const Value& value, RemoteHandles& handles) {
  return std::visit(FromRemote{handles}, value.data);
}

OwnedValue fromRemote(const Value::List& items, cilbridge_kind kind, RemoteHandles& handles) {
  std::vector<OwnedValue> values;
  values.reserve(items.size());
  for (const Value& item : items) values.push_back(fromRemote(item, handles));
  return OwnedValue::list(kind, values);
}

}  // namespace cilbridge::embedding
