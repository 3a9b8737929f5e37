#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "jit/store/bytes.h"
#include "metadata/rows.h"
#include "runtime/types/type_system.h"

namespace cilbridge::jit {

// The assemblies that one file's records mention, by index. It only grows, so old records keep their meaning when the
// file is written again. An assembly is known by its MVID and size. Tools that rewrite IL keep the MVID, so outside the
// framework its contents count too.
class AssemblyTable {
 public:
  AssemblyTable(types::LoadContext& context, Blob stored);  // throws Error if that is malformed

  uint32_t indexOf(types::Assembly& assembly);
  types::Assembly& load(uint64_t index);  // throws Error if its name now binds to another

  // `indices` is a record's list of dependencies. Neither loads anything.
  bool areCurrent(Blob indices);
  bool includesStale(Blob indices) const;  // as far as has been found out

  Bytes toBytes() const;

 private:
  enum class Standing : uint8_t { Unknown, Current, Stale };

  struct Entry {
    std::string displayName;
    metadata::Guid mvid;
    uint64_t size;
    uint64_t contentHash = 0;  // zero in the framework
    uint64_t writeTime = 0;    // of its file; while that is the same, the time to hash it is saved
    Standing standing = Standing::Unknown;
    types::Assembly* loaded = nullptr;

    static Entry of(types::Assembly& assembly);
    bool describes(const metadata::Image& image) const;
  };

  void noteLoadedAssemblies();
  Standing standingOf(Entry& entry) const;

  types::LoadContext& context_;
  mutable std::mutex mutex_;  // never held while an assembly is bound
  std::vector<Entry> entries_;
  std::unordered_map<const types::Assembly*, uint32_t> indices_;
  size_t loadedCount_ = 0;
};

}  // namespace cilbridge::jit
