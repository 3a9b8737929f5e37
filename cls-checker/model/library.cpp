#include "cls-checker/model/library.h"

#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "metadata/text.h"

namespace cilbridge::cls {
namespace {

// Real nesting and forwarding go a few levels deep, so more than this is taken for a circle.
constexpr uint32_t kMaxNesting = 256;
constexpr uint32_t kMaxForwarders = 64;  // the loader's

Access accessOfType(uint32_t flags) {
  using metadata::TypeAttributes;
  switch (flags & TypeAttributes::kVisibilityMask) {
    case TypeAttributes::kPublic:
    case TypeAttributes::kNestedPublic: return Access::Public;
    case TypeAttributes::kNestedFamily: return Access::Family;
    case TypeAttributes::kNestedFamOrAssem: return Access::FamOrAssem;
    default: return Access::Assembly;
  }
}

std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

}  // namespace

Library::Library(Libraries& libraries, const metadata::Image& image, bool isChecked)
    : libraries_(libraries),
      image_(image),
      name_(image.isAssembly() ? image.assembly().name : image.module().name),
      isChecked_(isChecked),
      mark_(markOf({image.isAssembly() ? Table::Assembly : Table::Module, 1})),
      definitions_(image.rowCount(Table::TypeDef)),
      references_(image.rowCount(Table::TypeRef)) {}

std::optional<bool> Library::markOf(Token item) const {
  const Token attribute = metadata::findAttribute(image_, item, "System", "CLSCompliantAttribute");
  if (attribute.isNil()) return std::nullopt;
  const metadata::AttributeArguments arguments = metadata::readAttributeArguments(image_, attribute);
  if (arguments.fixed.empty()) return std::nullopt;
  return arguments.fixed.front().integer != 0;
}

void Library::checkDepth(uint32_t depth) const {
  if (depth <= kMaxNesting) return;
  metadata::failBadImage(image_.path(), fmt::format("types are nested in a circle, or more than {} deep", kMaxNesting));
}

const Definition& Library::definition(Token typeDefOrRef, uint32_t depth) {
  checkDepth(depth);
  const Table table = typeDefOrRef.table();
  if ((table != Table::TypeDef && table != Table::TypeRef) || !image_.contains(typeDefOrRef)) {
    metadata::failBadImage(image_.path(), fmt::format("token 0x{:08X} names no type", typeDefOrRef.value));
  }
  const size_t index = typeDefOrRef.row() - 1;
  if (table == Table::TypeRef) {
    if (references_[index] == nullptr) references_[index] = &resolveReference(typeDefOrRef, depth);
    return *references_[index];
  }
  if (!definitions_[index]) definitions_[index] = std::make_unique<Definition>(readDefinition(typeDefOrRef, depth));
  return *definitions_[index];
}

Definition Library::readDefinition(Token token, uint32_t depth) {
  const metadata::TypeDefRow row = image_.typeDef(token);
  Definition type{.library = this, .token = token, .typeNamespace = row.typeNamespace, .name = row.name};
  type.flags = row.flags;
  type.arity = image_.genericParamsOf(token).size();
  type.access = accessOfType(row.flags);
  type.mark = markOf(token);
  type.isCompliant = type.mark.value_or(isCompliant());
  type.isVisible = isVisible(type.access);
  type.isUnspeakable = isUnspeakable(row.name);
  if (const Token enclosing = image_.enclosingTypeOf(token); !enclosing.isNil()) {
    type.enclosing = &definition(enclosing, depth + 1);
    type.nestingDepth = type.enclosing->nestingDepth + 1;
    checkDepth(type.nestingDepth);
    type.isCompliant = type.mark.value_or(type.enclosing->isCompliant);
    type.isVisible = type.isVisible && type.enclosing->isVisible;
    type.isUnspeakable = type.isUnspeakable || type.enclosing->isUnspeakable;
  }
  if (!row.extends.isNil() && row.extends.table() != Table::TypeSpec) {
    const metadata::TypeName base = image_.typeName(row.extends);
    type.isEnum = base == metadata::TypeName{"System", "Enum"};
    type.isValueType = type.isEnum || (base == metadata::TypeName{"System", "ValueType"} && !type.isSystem("Enum"));
  }
  return type;
}

const Definition& Library::resolveReference(Token token, uint32_t depth) {
  const metadata::TypeRefRow row = image_.typeRef(token);
  const Token scope = row.resolutionScope;
  if (scope.table() == Table::TypeRef) return findNested(definition(scope, depth + 1), row.name);
  return libraries_.find(scope.table() == Table::AssemblyRef ? image_.assemblyRef(scope).name : name_,
                         {row.typeNamespace, row.name});
}

void Library::indexNames() {
  if (std::exchange(isIndexed_, true)) return;
  for (const Token token : image_.rows(Table::TypeDef)) {
    const metadata::TypeName name = image_.typeName(token);
    const uint32_t enclosing = image_.enclosingTypeOf(token).row();
    names_.emplace(NameKey{enclosing, {enclosing == 0 ? name.typeNamespace : "", name.name}}, token);
    if (enclosing != 0) nestedTypes_[enclosing].push_back(token);
  }
  for (const Token token : image_.rows(Table::ExportedType)) {
    const metadata::ExportedTypeRow row = image_.exportedType(token);
    if (row.implementation.table() == Table::AssemblyRef)
      names_.emplace(NameKey{0, {row.typeNamespace, row.name}}, row.implementation);
  }
}

const std::vector<Token>& Library::nestedTypesOf(Token typeDef) {
  indexNames();
  return nestedTypes_[typeDef.row()];
}

Token Library::lookUp(const metadata::TypeName& name) {
  indexNames();
  const auto found = names_.find({0, name});
  return found == names_.end() ? Token() : found->second;
}

const Definition& Library::findNested(const Definition& enclosing, std::string_view name) {
  if (enclosing.isMissing()) {
    checkDepth(enclosing.nestingDepth);
    return libraries_.missing(enclosing.missingFrom, enclosing.isAssemblyMissing, &enclosing, {"", name});
  }
  Library& home = *enclosing.library;
  home.indexNames();
  const auto found = home.names_.find({enclosing.token.row(), {"", name}});
  if (found == home.names_.end()) return libraries_.missing(home.name_, false, &enclosing, {"", name});
  return home.definition(found->second);
}

Libraries::Libraries(findings::Subject& subject) : checked_(*this, subject.image(), true), subject_(subject) {}

Library* Libraries::library(std::string_view simpleName, findings::Search search) {
  if (search == findings::Search::Everywhere && equalsIgnoringCase(simpleName, checked_.name())) return &checked_;
  const metadata::Image* image = subject_.findReference(std::string(simpleName), search);
  return image == nullptr ? nullptr : &referenced_.try_emplace(image, *this, *image, false).first->second;
}

// A facade made for .NET Framework forwards the opposite way to the installed one, so together they form a circle.
// The installed framework alone then knows the way.
const Definition& Libraries::find(std::string_view assembly, const metadata::TypeName& name) {
  for (const findings::Search search : {findings::Search::Everywhere, findings::Search::InstalledOnly}) {
    for (uint32_t links = 0; links < kMaxForwarders; ++links) {
      Library* home = library(assembly, search);
      const Token token = home != nullptr ? home->lookUp(name) : Token();
      if (token.isNil()) return missing(assembly, home == nullptr, nullptr, name);
      if (token.table() == Table::TypeDef) return home->definition(token);
      assembly = home->image().assemblyRef(token).name;
    }
  }
  return missing(assembly, false, nullptr, name);
}

const Definition& Libraries::findByReflectionName(std::string_view text) {
  // Type arguments, in brackets, do not change the definition.
  std::string_view path = text.substr(0, text.find_first_of("[,"));
  text.remove_prefix(std::max(path.size(), text.rfind(']') + 1));
  text.remove_prefix(std::min(text.find_first_not_of(", "), text.size()));
  const std::string_view assembly = takeUntil(text, ',');

  const std::string_view outermost = takeUntil(path, '+');
  const size_t nameStart = outermost.rfind('.') + 1;
  const metadata::TypeName name{outermost.substr(0, nameStart == 0 ? 0 : nameStart - 1), outermost.substr(nameStart)};
  const Definition* type = &find(assembly.empty() ? checked_.name() : assembly, name);
  // II.23.3: a name with no assembly may also be in the core library, and this facade leads there.
  if (assembly.empty() && type->isMissing()) type = &find("mscorlib", name);
  while (!path.empty()) type = &checked_.findNested(*type, takeUntil(path, '+'));
  return *type;
}

const Definition& Libraries::missing(std::string_view assembly, bool isAssemblyMissing, const Definition* enclosing,
                                     const metadata::TypeName& name) {
  const Definition type{.missingFrom = std::string(assembly),
                        .isAssemblyMissing = isAssemblyMissing,
                        .enclosing = enclosing,
                        .typeNamespace = name.typeNamespace,
                        .name = name.name,
                        .nestingDepth = enclosing != nullptr ? enclosing->nestingDepth + 1 : 0};
  return missing_.try_emplace({assembly, enclosing, name.typeNamespace, name.name}, type).first->second;
}

}  // namespace cilbridge::cls
