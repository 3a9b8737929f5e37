#pragma once

#include <filesystem>
#include <map>

#include "jit/store/store_file.h"
#include "jit/store/stored_method.h"
#include "runtime/vm/mapping.h"

namespace cilbridge::jit {

// One file of stored code, and the methods that this process has to add to it. Any thread may use it.
class Shelf {
 public:
  // The framework's is shared by all applications, so it takes no code that depends on one, and keeps code that is
  // stale for this one.
  enum class Owner : uint8_t { Framework, Application };
  enum class Start : uint8_t { FromFile, Afresh };

  Shelf(types::TypeSystem& types, Owner owner, std::filesystem::path path, Start start, uint64_t runtimeKey,
        const OwnImage& own);

  const std::filesystem::path& path() const { return path_; }

  std::optional<MachineCode> find(vm::Thread& thread, const ImportRequest& request);
  void add(const ImportRequest& request, const MachineCode& code);

  bool hasEnoughToSave() const;  // to repay writing the file again
  size_t save();                 // returns how many methods the file holds; throws std::system_error

 private:
  struct Addition {
    Bytes key;
    Bytes body;
    std::vector<types::Assembly*> mentioned;
  };

  Bytes keyOf(types::Method& method);
  std::optional<Bytes> dependenciesOf(const std::vector<types::Assembly*>& mentioned);

  Owner owner_;
  std::filesystem::path path_;
  uint64_t runtimeKey_;
  OwnImage own_;
  vm::Mapping mapping_;
  StoreFile file_;
  AssemblyTable assemblies_;

  mutable std::mutex mutex_;
  std::vector<Addition> additions_;
  size_t addedBytes_ = 0;
};

}  // namespace cilbridge::jit
