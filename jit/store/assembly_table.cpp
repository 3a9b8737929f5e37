#include "jit/store/assembly_table.h"

#include <algorithm>
#include <filesystem>

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "metadata/text.h"
#include "registry-free-resolver/resolver.h"

namespace cilbridge::jit {

namespace {

bool hasSimpleName(std::string_view displayName, std::string_view name) {
  return equalsIgnoringCase(displayName.substr(0, displayName.find(',')), name);
}

// Zero for an image that has no file.
uint64_t writeTimeOf(const metadata::Image& image) {
  std::error_code error;
  const auto time = std::filesystem::last_write_time(image.path(), error);
  return error ? 0 : time.time_since_epoch().count();
}

}  // namespace

AssemblyTable::Entry AssemblyTable::Entry::of(types::Assembly& assembly) {
  const metadata::Image& image = assembly.manifestModule().image();
  Entry entry{assembly.name().displayName(), image.mvid(), image.bytes().size()};
  if (!assembly.isFramework()) {
    entry.contentHash = hashOf(image.bytes());
    entry.writeTime = writeTimeOf(image);
  }
  return entry;
}

bool AssemblyTable::Entry::describes(const metadata::Image& image) const {
  if (size != image.bytes().size() || mvid != image.mvid()) return false;
  return contentHash == 0 || (writeTime != 0 && writeTime == writeTimeOf(image)) ||
         contentHash == hashOf(image.bytes());
}

AssemblyTable::AssemblyTable(types::LoadContext& context, Blob stored) : context_(context) {
  for (ByteReader reader(stored); !reader.atEnd();) {
    entries_.push_back({std::string(textOf(reader.readRun())), reader.read<metadata::Guid>(), reader.readNumber(),
                        reader.readNumber(), reader.readNumber()});
  }
}

Bytes AssemblyTable::toBytes() const {
  const std::scoped_lock lock(mutex_);
  ByteWriter writer;
  for (const Entry& entry : entries_) {
    writer.writeRun(blobOf<char>(entry.displayName));
    writer.writeRaw(entry.mvid);
    for (const uint64_t number : {entry.size, entry.contentHash, entry.writeTime}) writer.writeNumber(number);
  }
  return std::move(writer.bytes);
}

uint32_t AssemblyTable::indexOf(types::Assembly& assembly) {
  const std::scoped_lock lock(mutex_);
  const auto [known, isNew] = indices_.try_emplace(&assembly);
  if (!isNew) return known->second;
  const metadata::Image& image = assembly.manifestModule().image();
  const auto found =
      std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) { return entry.describes(image); });
  known->second = found - entries_.begin();
  if (found == entries_.end()) entries_.push_back(Entry::of(assembly));
  entries_[known->second].standing = Standing::Current;
  entries_[known->second].loaded = &assembly;
  return known->second;
}

types::Assembly& AssemblyTable::load(uint64_t index) {
  std::unique_lock lock(mutex_);
  if (index >= entries_.size()) fail(ErrorKind::BadImage, "stored code names an assembly that is not listed");
  if (entries_[index].loaded != nullptr) return *entries_[index].loaded;
  const std::string name = entries_[index].displayName;
  lock.unlock();
  types::Assembly& assembly = context_.bind(metadata::AssemblyName::parse(name));
  if (&assembly.loadContext() != &context_ || indexOf(assembly) != index) {
    fail(ErrorKind::FileLoad, "{} has changed since its code was stored", name);
  }
  return assembly;
}

// The program may load an assembly by its path, in place of the one that the resolver would have found.
void AssemblyTable::noteLoadedAssemblies() {
  const std::vector<types::Assembly*> loaded = context_.assemblies();
  const std::scoped_lock lock(mutex_);
  for (; loadedCount_ < loaded.size(); loadedCount_++) {
    types::Assembly& assembly = *loaded[loadedCount_];
    if (assembly.manifestModule().isDynamic()) continue;
    for (Entry& entry : entries_) {
      if (entry.loaded != nullptr || !hasSimpleName(entry.displayName, assembly.name().name)) continue;
      const bool isSame = entry.describes(assembly.manifestModule().image());
      entry.standing = isSame ? Standing::Current : Standing::Stale;
      entry.loaded = isSame ? &assembly : nullptr;
    }
  }
}

AssemblyTable::Standing AssemblyTable::standingOf(Entry& entry) const {
  if (entry.standing != Standing::Unknown) return entry.standing;
  entry.standing = Standing::Stale;  // if what follows throws
  resolver::Resolution found = context_.system().resolver().resolve(metadata::AssemblyName::parse(entry.displayName));
  if (found.found() && found.image == nullptr) found.image = metadata::Image::open(found.path);
  if (found.found() && entry.describes(*found.image)) entry.standing = Standing::Current;
  return entry.standing;
}

bool AssemblyTable::areCurrent(Blob indices) {
  noteLoadedAssemblies();
  const std::scoped_lock lock(mutex_);
  for (ByteReader reader(indices); !reader.atEnd();) {
    if (standingOf(entries_[reader.readBelow(entries_.size())]) != Standing::Current) return false;
  }
  return true;
}

bool AssemblyTable::includesStale(Blob indices) const {
  const std::scoped_lock lock(mutex_);
  for (ByteReader reader(indices); !reader.atEnd();) {
    if (entries_[reader.readBelow(entries_.size())].standing == Standing::Stale) return true;
  }
  return false;
}

}  // namespace cilbridge::jit
