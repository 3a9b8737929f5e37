// Manifest resources (ECMA-335 II.6.2.2).

#include <optional>
#include <string>

#include "corelib/reflection/load_contexts.h"
#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "metadata/attributes.h"
#include "metadata/image.h"
#include "metadata/text.h"

namespace cilbridge::corelib {
namespace {

using metadata::Table;
using metadata::Token;
using types::Assembly;

// System.Reflection.ResourceLocation.
constexpr int32_t kNoSuchResource = -1;
constexpr int32_t kEmbeddedResource = 0x1;
constexpr int32_t kInAnotherAssembly = 0x2;
constexpr int32_t kInManifestFile = 0x4;

// Ends a cycle of assemblies that forward a resource to each other.
constexpr int kMaxResourceForwards = 63;

struct FoundResource {
  Assembly& assembly;
  Token token;
  Token file;  // nil if it is embedded
};

std::optional<FoundResource> followResource(Assembly* assembly, std::string_view name) {
  for (int forwards = 0; assembly != nullptr; ++forwards) {
    types::Module& module = assembly->manifestModule();
    const Token token = module.image().findResource(name);
    if (token.isNil()) break;
    const Token implementation = module.image().manifestResource(token).implementation;
    if (implementation.isNil() || implementation.table() == Table::File)
      return FoundResource{*assembly, token, implementation};
    if (forwards == kMaxResourceForwards) {
      metadata::failBadImage(
          module.image().path(),
          fmt::format("the resource {} is forwarded in a circle, or more than {} times", name, kMaxResourceForwards));
    }
    assembly = &module.resolveAssembly(implementation);
  }
  return std::nullopt;
}

std::optional<FoundResource> locateResource(Thread& thread, Assembly& assembly, const char16_t* text) {
  if (text == nullptr) vm::throwArgument(thread, "ArgumentNullException", "name");
  if (*text == 0) throwFromResource(thread, "System.ArgumentException", "Format_StringZeroLength");
  const std::string name = toUtf8(text);
  if (std::optional<FoundResource> found = followResource(&assembly, name)) return found;
  return followResource(raiseResolveEvent(thread, "ResourceResolve", &assembly, name), name);
}

bool isLinkedFile(const FoundResource& found) {
  if (found.file.isNil()) return false;
  const uint32_t flags = found.assembly.manifestModule().image().file(found.file).flags;
  return (flags & metadata::FileAttributes::kContainsNoMetadata) != 0;
}

metadata::Blob bytesOfResource(const FoundResource& found) {
  const metadata::Image& manifest = found.assembly.manifestModule().image();
  if (found.file.isNil()) return manifest.resourceData(found.token);
  if (isLinkedFile(found)) return found.assembly.contentOf(found.file);
  const metadata::Image& module = found.assembly.moduleIn(found.file).image();
  const std::string_view name = manifest.manifestResource(found.token).name;
  const Token own = module.findResource(name);
  if (own.isNil()) metadata::failBadImage(module.path(), fmt::format("it lacks the resource {}", name));
  return module.resourceData(own);
}

const uint8_t* getResource(Thread& thread, QCallAssembly handle, const char16_t* name, uint32_t* length) {
  static constexpr uint8_t kEmptyResource = 0;  // null would mean that there is none
  const std::optional<FoundResource> found = locateResource(thread, *handle.assembly, name);
  if (!found) return nullptr;
  const metadata::Blob bytes = bytesOfResource(*found);
  if (bytes.size() > UINT32_MAX) fail(ErrorKind::NotSupported, "A linked resource must be smaller than 4 GiB.");
  *length = static_cast<uint32_t>(bytes.size());
  return bytes.empty() ? &kEmptyResource : bytes.data();
}

int32_t getManifestResourceInfo(Thread& thread, QCallAssembly handle, const char16_t* name,
                                ObjectHandleOnStack otherAssembly, StringHandleOnStack fileName) {
  const std::optional<FoundResource> found = locateResource(thread, *handle.assembly, name);
  if (!found) return kNoSuchResource;
  int32_t location = 0;
  if (&found->assembly != handle.assembly) {
    otherAssembly.set(vm::runtimeAssemblyOf(thread, found->assembly));
    location |= kInAnotherAssembly;
  }
  if (found->file.isNil()) return location | kEmbeddedResource | kInManifestFile;
  fileName.set(vm::makeString(thread, found->assembly.manifestModule().image().file(found->file).name));
  return isLinkedFile(*found) ? location : location | kEmbeddedResource;
}

void getManifestResourceNames(Thread& thread, QCallAssembly handle, ObjectHandleOnStack result) {
  const metadata::Image& image = handle.assembly->manifestModule().image();
  const metadata::TokenRange rows = image.rows(Table::ManifestResource);
  result.set(makeReferenceArray(thread, thread.types().core(types::CoreType::String), rows.size(), [&](size_t i) {
    return vm::makeString(thread, image.manifestResource(rows[i]).name);
  }));
}

}  // namespace

void addResources(EntryPoints& table) {
  table.qcall("AssemblyNative_GetResource", vm::guarded<&getResource>);
  table.qcall("AssemblyNative_GetManifestResourceInfo", vm::guarded<&getManifestResourceInfo>);
  table.qcall("AssemblyNative_GetManifestResourceNames", vm::guarded<&getManifestResourceNames>);
}

}  // namespace cilbridge::corelib
