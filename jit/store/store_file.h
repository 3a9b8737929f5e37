#pragma once

// The layout of a file of stored code: a header, a table of assemblies, a hash index and the records. Each part has a
// checksum or is checked by the part that it leads to, so damage can only lose records.

#include <optional>

#include "jit/store/bytes.h"

namespace cilbridge::jit {

struct StoredRecord {
  Blob key;           // names a method
  Blob dependencies;  // indices into the table of assemblies
  Blob body;
};

class StoreFile {
 public:
  StoreFile() = default;
  StoreFile(Blob bytes, uint64_t runtimeKey);  // is empty unless they are whole, and were written with that key

  // The keys must differ. The result is under 4 GB if the records are under 2 GB.
  static Bytes compose(uint64_t runtimeKey, Blob assemblies, std::span<const StoredRecord> records);

  Blob assemblies() const { return assemblies_; }
  size_t size() const { return bytes_.size(); }
  std::optional<StoredRecord> find(Blob key) const;
  std::vector<StoredRecord> records() const;  // in the order in which they were given

 private:
  struct Slot;

  size_t slotCount() const;
  Slot slotAt(size_t index) const;
  std::optional<StoredRecord> recordAt(uint32_t offset) const;

  Blob bytes_;
  Blob assemblies_;
  Blob slots_;
};

}  // namespace cilbridge::jit
