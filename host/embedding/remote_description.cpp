#include "host/embedding/remote_description.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace cilbridge::embedding {
namespace {

using remoting::MethodDescription;

OwnedValue describeMember(std::string_view name, std::string_view kind, std::string_view signature) {
  std::array parts = {OwnedValue::string("name"),      OwnedValue::string(name),     OwnedValue::string("kind"),
                      OwnedValue::string(kind),        OwnedValue::string("static"), OwnedValue(cilbridge_bool(false)),
                      OwnedValue::string("signature"), OwnedValue::string(signature)};
  return OwnedValue::list(CILBRIDGE_MAP, parts);
}

// A service lists properties and events as their accessors. One of each pair stands for the member.
std::vector<OwnedValue> membersOf(const std::vector<MethodDescription>& methods) {
  const auto has = [&](const std::string& name) {
    return std::ranges::any_of(methods, [&](const MethodDescription& method) { return method.name == name; });
  };
  std::vector<OwnedValue> members;
  for (const MethodDescription& method : methods) {
    if (!method.obstacle.empty() || method.name.starts_with("remove_")) continue;
    const std::string stem = method.name.substr(method.name.find('_') + 1);
    const auto typed = [&](const auto& fields) {
      return fields.empty() ? stem : fmt::format("{}: {}", stem, remoting::shortNameOf(fields.back().type));
    };
    if (method.name.starts_with("get_")) {
      members.push_back(
          describeMember(stem, method.parameters.empty() ? "property" : "indexer", typed(method.results)));
    } else if (method.name.starts_with("add_")) {
      members.push_back(describeMember(stem, "event", typed(method.parameters)));
    } else if (!method.name.starts_with("set_")) {
      members.push_back(describeMember(method.name, "method", signatureOf(method)));
    } else if (!has("get_" + stem)) {
      members.push_back(describeMember(stem, "property", typed(method.parameters)));
    }
  }
  return members;
}

}  // namespace

OwnedValue describeRemote(const remoting::DynamicObject& object, uint32_t typeNumber) {
  std::vector<OwnedValue> members = membersOf(object.methods());
  const bool isDelegate = object.methods().size() == 1 && object.methods()[0].name == "Invoke";
  const char* form = object.isStream() ? "stream" : isDelegate ? "delegate" : "interface";
  std::array parts = {OwnedValue::string("name"),    OwnedValue::string(object.typeName()),
                      OwnedValue::string("number"),  OwnedValue(cilbridge_int(typeNumber)),
                      OwnedValue::string("form"),    OwnedValue::string(form),
                      OwnedValue::string("base"),    OwnedValue(),
                      OwnedValue::string("members"), OwnedValue::list(CILBRIDGE_LIST, members)};
  return OwnedValue::list(CILBRIDGE_MAP, parts);
}

void orderByName(const remoting::DynamicObject& object, std::string_view method, std::span<const char* const> names,
                 remoting::Value::List& arguments) {
  if (names.empty()) return;
  const size_t first = arguments.size() - names.size();
  for (const MethodDescription& candidate : object.methods()) {
    if (candidate.name != method || candidate.parameters.size() != arguments.size()) continue;
    remoting::Value::List ordered(arguments.begin(), arguments.begin() + first);
    for (const remoting::FieldDescription& parameter : std::span(candidate.parameters).subspan(first)) {
      const auto name = std::find(names.begin(), names.end(), parameter.name);
      if (name != names.end()) ordered.push_back(arguments[first + (name - names.begin())]);
    }
    if (ordered.size() != arguments.size()) continue;
    arguments = std::move(ordered);
    return;
  }
  throw Refusal{CILBRIDGE_ERROR_ARGUMENTS,
                fmt::format("no {} with {} parameters ends with {}", method, arguments.size(), fmt::join(names, ", "))};
}

}  // namespace cilbridge::embedding
