#include <vector>

#include "metadata/assembly_name.h"
#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/module.h"
#include "runtime/types/name_index.h"
#include "runtime/types/store.h"

namespace cilbridge::types {

using metadata::Table;
using metadata::Token;

namespace {

// Real chains have two or three links, so a longer one is taken for a cycle.
constexpr uint32_t kMaxForwarders = 64;

std::string_view simpleNameIn(std::string_view displayName) {
  std::string_view name = displayName.substr(0, displayName.find(','));
  while (name.starts_with(' ')) name.remove_prefix(1);
  while (name.ends_with(' ')) name.remove_suffix(1);
  return name;
}

std::span<const std::string_view> assembliesNamedBy(const Module& module, std::string_view attribute) {
  const metadata::Image& image = module.image();
  const metadata::TypeName wanted{"System.Runtime.CompilerServices", attribute};
  std::vector<std::string_view> names;
  for (const Token token : image.customAttributesOf({Table::Assembly, 1})) {
    if (metadata::attributeTypeName(image, token) != wanted) continue;
    const metadata::AttributeArguments arguments = metadata::readAttributeArguments(image, token);
    if (!arguments.fixed.empty()) names.push_back(simpleNameIn(arguments.fixed.front().text));
  }
  return module.loadContext().store().arena().copy<std::string_view>(names);
}

}  // namespace

Assembly::Assembly(LoadContext& context, std::unique_ptr<metadata::Image> image, bool isFramework)
    : context_(context),
      name_(context.store().arena().make<metadata::AssemblyName>(metadata::AssemblyName::ofAssembly(*image))),
      isFramework_(isFramework) {
  module_ = context.store().arena().make<Module>(*this, std::move(image));
}

Type* Assembly::findType(std::string_view nameSpace, std::string_view name, LetterCase letterCase) {
  Module* module = module_;
  for (uint32_t links = 0; links < kMaxForwarders; ++links) {
    if (Type* type = module->findType(nameSpace, name, letterCase)) return type;
    const Token exported = module->findName(Table::ExportedType, {}, nameSpace, name, letterCase);
    if (exported.isNil()) return nullptr;
    const Token target = module->image().exportedType(exported).implementation;
    if (target.table() != Table::AssemblyRef) {
      fail(ErrorKind::NotSupported,
           "Type '{}' is in another file of '{}': assemblies of several modules are not supported.",
           qualifiedName(nameSpace, name), module->assembly().name().name);
    }
    module = &module->resolveAssembly(target).manifestModule();
  }
  fail(ErrorKind::TypeLoad, "Could not load type '{}' from assembly '{}' because its forwarders form a cycle.",
       qualifiedName(nameSpace, name), name_->displayName());
}

const Assembly::Friendships& Assembly::readFriendships() {
  return *context_.store().arena().make<Friendships>(assembliesNamedBy(*module_, "InternalsVisibleToAttribute"),
                                                     assembliesNamedBy(*module_, "IgnoresAccessChecksToAttribute"));
}

const Assembly::Friendships& Assembly::friendships() {
  return context_.system().lock().once(friendships_, [&]() -> const Friendships& { return readFriendships(); });
}

void Assembly::rereadFriendships() {
  context_.system().lock().run([&] {
    if (friendships_.load() != nullptr) friendships_.store(&readFriendships());
  });
}

}  // namespace cilbridge::types
