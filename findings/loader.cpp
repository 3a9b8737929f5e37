#include "findings/loader.h"

#include "metadata/text.h"

namespace cilbridge::findings {
namespace {

types::Assembly& loadInto(types::LoadContext& context, const Folder& folder, const std::string& name) {
  if (folder.isOnDisk()) return context.loadFile(folder.pathOf(name));
  const auto file = folder.read(name);
  return context.loadBytes({file->bytes().begin(), file->bytes().end()});
}

}  // namespace

Loader::Loader(References& references, const Folder& home)
    : references_(references), home_(home), system_(references.resolver()) {
  system_.defaultContext().setHooks(this);
}

types::Assembly& Loader::load(const std::string& fileName, const metadata::Image& image) {
  if (image.isAssembly()) {
    const auto name = metadata::AssemblyName::ofAssembly(image);
    const resolver::Resolution installed = references_.resolver().resolve(name);
    if (installed.image && installed.image->mvid() == image.mvid()) return system_.defaultContext().bind(name);
  }
  return loadInto(system_.makeContext(fileName), home_, fileName);
}

types::Assembly* Loader::load(types::LoadContext& context, const metadata::AssemblyName& wanted) {
  for (types::Assembly* loaded : context.assemblies()) {
    if (equalsIgnoringCase(loaded->name().name, wanted.name)) return loaded;
  }
  return nullptr;
}

types::Assembly* Loader::resolveMissing(types::LoadContext& context, const metadata::AssemblyName& wanted,
                                        types::Assembly* /*requester*/) {
  const std::lock_guard hold(bindingMutex_);
  if (types::Assembly* justLoaded = load(context, wanted)) return justLoaded;
  const std::optional<References::File> file = references_.find(wanted.name, home_);
  if (!file) return nullptr;
  const std::string& framework = references_.resolver().coreFramework().directory;
  const bool isFramework = file->folder->pathOf("") == framework + '/';
  return &loadInto(isFramework ? system_.defaultContext() : context, *file->folder, file->name);
}

}  // namespace cilbridge::findings
