#include "corelib/entry_points.h"

#include "metadata/image.h"

namespace cilbridge::corelib {
namespace {

constexpr std::string_view kQCallLibrary = "QCall";

void appendTypeName(std::string& text, types::Type& type) {
  if (types::Type* enclosing = type.enclosingType()) {
    appendTypeName(text, *enclosing);
    text += '+';
  } else if (!type.nameSpace().empty()) {
    text += type.nameSpace();
    text += '.';
  }
  text += type.name();
}

std::string simpleNameOf(types::Type& type) {
  switch (type.kind()) {
    case types::TypeKind::Pointer: return simpleNameOf(*type.element()) + '*';
    case types::TypeKind::ByRef: return simpleNameOf(*type.element()) + '&';
    case types::TypeKind::Vector: return simpleNameOf(*type.element()) + "[]";
    default: return std::string(type.name());
  }
}

}  // namespace

void EntryPoints::fcall(std::string_view method, Address address, const char* parameters) {
  table_.emplace(method, Entry{Kind::FCall, parameters, address.value, nullptr});
}

void EntryPoints::qcall(std::string_view entryPoint, Address address) {
  table_.emplace(entryPoint, Entry{Kind::QCall, nullptr, address.value, nullptr});
}

void EntryPoints::replace(std::string_view method, BodyBuilder builder, const char* parameters) {
  table_.emplace(method, Entry{Kind::Replacement, parameters, nullptr, builder});
}

const EntryPoints::Entry* EntryPoints::findMethod(types::Method& method) const {
  const Entry* general = nullptr;
  const auto [first, last] = table_.equal_range(entryNameOf(method));
  for (auto named = first; named != last; ++named) {
    const Entry& entry = named->second;
    if (entry.kind == Kind::FCall && !method.isInternalCall()) continue;
    if (entry.parameters == nullptr) {
      general = &entry;
    } else if (entry.parameters == entryParametersOf(method)) {
      return &entry;
    }
  }
  return general;
}

const EntryPoints::Entry* EntryPoints::findQCall(std::string_view entryPoint) const {
  const auto found = table_.find(entryPoint);
  return found != table_.end() ? &found->second : nullptr;
}

std::string entryNameOf(types::Method& method) {
  std::string name;
  appendTypeName(name, method.owner().definition());
  name += "::";
  name += method.name();
  return name;
}

std::string entryParametersOf(types::Method& method) {
  std::string text;
  for (types::Type* parameter : method.definition().signature().parameters) {
    if (!text.empty()) text += ',';
    text += simpleNameOf(*parameter);
  }
  return text;
}

std::string_view qcallNameOf(types::Method& method) {
  if (!method.isPInvoke()) return {};
  const metadata::Image& image = method.module()->image();
  const auto import = image.implMapOf(method.token());
  if (!import || image.moduleRef(import->importScope).name != kQCallLibrary) return {};
  return import->importName.empty() ? method.name() : import->importName;
}

}  // namespace cilbridge::corelib
