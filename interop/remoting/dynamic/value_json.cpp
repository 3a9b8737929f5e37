#include "interop/remoting/dynamic/value_json.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "interop/remoting/dynamic/dynamic_object.h"

namespace cilbridge::remoting {
namespace {

using nlohmann::json;

// The library's own tree would round a decimal's digits to a double's.
class ValueBuilder final : public json::json_sax_t {
 public:
  Value take() { return std::move(std::get<Value::List>(open_.front().data).at(0)); }

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add({value}); }
  bool number_integer(int64_t value) override { return add({value}); }
  bool number_unsigned(uint64_t value) override { return add({value}); }
  bool number_float(double value, const std::string& digits) override {
    const bool isExact = fmt::to_string(value) == digits || digits.find_first_of("eE") != std::string::npos;
    return add(isExact ? Value{value} : Value{Value::Decimal{digits}});
  }
  bool string(std::string& value) override { return add({std::move(value)}); }
  bool binary(binary_t& /*value*/) override { return false; }  // JSON text has none
  bool start_object(size_t /*count*/) override { return open({Value::Record{}}); }
  bool key(std::string& name) override {
    std::get<Value::Record>(open_.back().data).fields.push_back({std::move(name)});
    return true;
  }
  bool end_object() override { return close(); }
  bool start_array(size_t /*count*/) override { return open({Value::List{}}); }
  bool end_array() override { return close(); }
  bool parse_error(size_t position, const std::string& /*token*/, const json::exception& /*error*/) override {
    throw UsageError(fmt::format("it is not JSON, at character {}; a string needs its double quotes", position));
  }

 private:
  bool add(Value value) {
    auto* record = std::get_if<Value::Record>(&open_.back().data);
    if (record == nullptr) {
      std::get<Value::List>(open_.back().data).push_back(std::move(value));
    } else if (record->fields.back().name == "$type" && value.as<std::string>() != nullptr) {
      record->type = *value.as<std::string>();
      record->fields.pop_back();
    } else {
      record->fields.back().value = std::move(value);
    }
    return true;
  }

  bool open(Value container) {
    if (open_.size() > kMaxValueDepth) throw UsageError(fmt::format("it is nested more than {} deep", kMaxValueDepth));
    open_.push_back(std::move(container));
    return true;
  }

  bool close() {
    Value container = std::move(open_.back());
    open_.pop_back();
    return add(std::move(container));
  }

  std::vector<Value> open_{Value{Value::List{}}};
};

// The library escapes the first 32 control characters. A terminal may act on the others too.
std::string quotedText(const std::string& text) {
  constexpr char kLeadOfControls = '\xC2';
  constexpr char kLastControl = '\x9F';
  bool hasControl = text.find('\x7F') != std::string::npos;
  for (size_t i = 1; i < text.size(); ++i) hasControl |= text[i - 1] == kLeadOfControls && text[i] <= kLastControl;
  return json(text).dump(-1, ' ', hasControl, json::error_handler_t::replace);
}

struct JsonPrinter {
  void operator()(Value::Null /*null*/) { out += "null"; }
  void operator()(bool value) { out += value ? "true" : "false"; }
  void operator()(int64_t value) { out += std::to_string(value); }
  void operator()(uint64_t value) { out += std::to_string(value); }
  void operator()(double value) {
    if (std::isfinite(value)) {
      out += fmt::to_string(value);
    } else {
      out += std::isnan(value) ? R"("NaN")" : value > 0 ? R"("Infinity")" : R"("-Infinity")";
    }
  }
  void operator()(const Value::Decimal& value) { out += value.digits; }
  void operator()(const std::string& value) { out += quotedText(value); }
  void operator()(const Value::Bytes& bytes) { out += fmt::format("[{}]", fmt::join(bytes, ",")); }
  void operator()(const Value::List& list) {
    out += '[';
    for (const Value& item : list) {
      separate();
      std::visit(*this, item.data);
    }
    out += ']';
  }
  void operator()(const Value::Record& record) {
    out += record.isSubtype ? R"({"$type":)" + quotedText(record.type) : "{";
    for (const auto& [name, value] : record.fields) {
      separate();
      out += quotedText(name) + ":";
      std::visit(*this, value.data);
    }
    out += '}';
  }
  void operator()(Value::Cycle cycle) { out += fmt::format(R"({{"$cycle":{}}})", cycle.levels); }
  void operator()(const Value::Object& object) { out += R"({"$object":)" + quotedText(object->typeName()) + "}"; }
  void operator()(const Value::Function& /*function*/) { out += R"({"$object":"function"})"; }

  void separate() { out += out.back() == '[' || out.back() == '{' ? "" : ","; }

  std::string out;
};

}  // namespace

Value parseJsonValue(std::string_view json) {
  ValueBuilder builder;
  nlohmann::json::sax_parse(json, &builder);
  return builder.take();
}

std::string toJson(const Value& value) {
  JsonPrinter printer;
  std::visit(printer, value.data);
  return std::move(printer.out);
}

}  // namespace cilbridge::remoting
