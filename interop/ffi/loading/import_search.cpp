#include "interop/ffi/loading/import_search.h"

#include <algorithm>

#include "interop/ffi/stub.h"
#include "metadata/custom_attribute.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::ffi {
namespace {

constexpr uint32_t kSearchAssemblyDirectory = 0x2;

SearchPath declaredSearchPath(const metadata::Image& image, metadata::Token parent) {
  const metadata::Token attribute =
      metadata::findAttribute(image, parent, kInteropServices, "DefaultDllImportSearchPathsAttribute");
  if (attribute.isNil()) return {};
  const metadata::AttributeArguments arguments = metadata::readAttributeArguments(image, attribute);
  return arguments.fixed.empty() ? SearchPath() : static_cast<uint32_t>(arguments.fixed.front().integer);
}

struct AssemblyDllMap {
  explicit AssemblyDllMap(types::Assembly& assembly) {
    if (assembly.isFramework()) return;
    map.addConfigOf(assembly.manifestModule().image().path());
    map.addConfigOf(assembly.loadContext().resolver().applicationPath());
  }

  DllMap map;
};

}  // namespace

SearchPath searchPathOf(types::Assembly& assembly) {
  return declaredSearchPath(assembly.manifestModule().image(), {metadata::Table::Assembly, 1});
}

SearchPath searchPathOf(types::Method& import) {
  const SearchPath own = declaredSearchPath(import.module()->image(), import.token());
  return own ? own : searchPathOf(import.module()->assembly());
}

ImportName importNameOf(vm::Thread& thread, types::Method& import) {
  const metadata::Image& image = import.module()->image();
  const std::optional<metadata::ImplMapRow> row = image.implMapOf(import.token());
  if (!row) fail(ErrorKind::BadImage, "{} is a P/Invoke with no ImplMap row", import.displayName());
  const ImportName declared{std::string(image.moduleRef(row->importScope).name),
                            std::string(row->importName.empty() ? import.name() : row->importName)};
  types::Assembly& assembly = import.module()->assembly();
  return vm::extensionsOf(thread, assembly).get<AssemblyDllMap>(assembly).map.apply(declared);
}

std::vector<std::string> exactCandidates(vm::Thread& thread, types::Assembly& assembly, std::string_view name,
                                         SearchPath searchPath) {
  const std::string_view path = assembly.manifestModule().image().path();
  const bool searchesBeside = (searchPath.value_or(kSearchAssemblyDirectory) & kSearchAssemblyDirectory) != 0;
  const std::string_view directory = searchesBeside && path.starts_with('/') ? path.substr(0, path.rfind('/')) : "";
  const resolver::Resolver& own = assembly.loadContext().resolver();
  std::vector<std::string> candidates = own.nativeLibraryCandidates(name, directory);
  if (&own == &thread.runtime().resolver()) return candidates;
  for (std::string& ofHost : thread.runtime().resolver().nativeLibraryCandidates(name)) {
    if (std::find(candidates.begin(), candidates.end(), ofHost) == candidates.end())
      candidates.push_back(std::move(ofHost));
  }
  return candidates;
}

std::vector<std::string> directoriesOf(const std::vector<std::string>& candidates) {
  std::vector<std::string> directories;
  for (const std::string& candidate : candidates) {
    if (!candidate.starts_with('/')) continue;
    std::string directory = resolver::parentOf(candidate);
    if (std::find(directories.begin(), directories.end(), directory) == directories.end()) {
      directories.push_back(std::move(directory));
    }
  }
  return directories;
}

}  // namespace cilbridge::ffi
