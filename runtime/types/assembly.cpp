#include <vector>

#include "metadata/assembly_name.h"
#include "metadata/attributes.h"
#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "metadata/file_bytes.h"
#include "metadata/text.h"
#include "registry-free-resolver/directory.h"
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

template <class T>
std::atomic<T*>& slotFor(std::span<std::atomic<T*>> slots, const Module& manifest, Token file) {
  if (file.table() != Table::File || file.row() - 1 >= slots.size()) {
    metadata::failBadImage(manifest.image().path(), fmt::format("token 0x{:08X} names no file", file.value));
  }
  return slots[file.row() - 1];
}

bool holdsModule(const metadata::FileRow& file) {
  return (file.flags & metadata::FileAttributes::kContainsNoMetadata) == 0;
}

}  // namespace

Assembly::Assembly(LoadContext& context, std::unique_ptr<metadata::Image> image, bool isFramework)
    : context_(context),
      name_(context.store().arena().make<metadata::AssemblyName>(metadata::AssemblyName::ofAssembly(*image))),
      isFramework_(isFramework) {
  module_ = context.store().arena().make<Module>(*this, std::move(image));
  const uint32_t fileCount = module_->image().rowCount(Table::File);
  modulesByFile_ = context.store().arena().makeArray<std::atomic<Module*>>(fileCount);
  contentsByFile_ = context.store().arena().makeArray<std::atomic<metadata::FileBytes*>>(fileCount);
}

std::string Assembly::pathOf(Token file) const {
  const metadata::Image& manifest = module_->image();
  const std::string name(manifest.file(file).name);
  const std::string directory = resolver::parentOf(manifest.path());
  const bool isOnDisk = resolver::isFile(manifest.path());
  if (auto path = isOnDisk ? resolver::findEntry(directory, name) : std::nullopt) return std::move(*path);
  throw Error(ErrorKind::FileNotFound,
              fmt::format("Could not load file '{}' of assembly '{}': {}.", name, name_->displayName(),
                          isOnDisk ? "it is not in " + directory : "the assembly was loaded from memory"),
              name);
}

Module& Assembly::moduleIn(Token file) {
  return context_.system().lock().once(slotFor(modulesByFile_, *module_, file), [&]() -> Module& {
    std::unique_ptr<metadata::Image> image = metadata::Image::open(pathOf(file));
    if (image->isAssembly()) metadata::failBadImage(image->path(), "it is an assembly, and so no module of another");
    return *context_.store().arena().make<Module>(*this, std::move(image));
  });
}

std::span<const uint8_t> Assembly::contentOf(Token file) {
  const auto open = [&]() -> metadata::FileBytes& {
    return *context_.store().arena().make<metadata::FileBytes>(pathOf(file));
  };
  return context_.system().lock().once(slotFor(contentsByFile_, *module_, file), open).bytes();
}

Module* Assembly::findModule(std::string_view name) {
  const metadata::Image& manifest = module_->image();
  if (equalsIgnoringCase(manifest.module().name, name)) return module_;
  for (const Token file : manifest.rows(Table::File)) {
    if (holdsModule(manifest.file(file)) && equalsIgnoringCase(manifest.file(file).name, name)) return &moduleIn(file);
  }
  return nullptr;
}

std::vector<Module*> Assembly::modules() {
  std::vector<Module*> all = {module_};
  for (const Token file : module_->image().rows(Table::File)) {
    if (holdsModule(module_->image().file(file))) all.push_back(&moduleIn(file));
  }
  return all;
}

Method* Assembly::entryPoint() {
  const Token declared = module_->image().entryPoint();
  if (declared.isNil()) return nullptr;
  Module& home = declared.table() == Table::File ? moduleIn(declared) : *module_;
  return &home.resolveMethod(home.image().entryPoint());
}

Type* Assembly::findType(std::string_view nameSpace, std::string_view name, LetterCase letterCase) {
  Module* module = module_;
  for (uint32_t links = 0; links < kMaxForwarders; ++links) {
    if (Type* type = module->findType(nameSpace, name, letterCase)) return type;
    const Token exported = module->findName(Table::ExportedType, {}, nameSpace, name, letterCase);
    if (exported.isNil()) return nullptr;
    const Token target = module->image().exportedType(exported).implementation;
    if (target.table() == Table::File) return module->assembly().moduleIn(target).findType(nameSpace, name, letterCase);
    module = &module->resolveAssembly(target).manifestModule();
  }
  fail(ErrorKind::TypeLoad,
       "Could not load type '{}' from assembly '{}' because its forwarders form a cycle or too long a chain.",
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
