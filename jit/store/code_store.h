#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "jit/compiler.h"
#include "jit/import/importer.h"
#include "jit/x64/machine_code.h"

namespace cilbridge::jit {

class Shelf;

// Quick code, with its counters, kept on disk between runs. It tiers up as if it had just been compiled. There is one
// file for the framework, and one for each application that has been through `prejit`.
class CodeStore {
 public:
  struct Saved {
    std::filesystem::path path;
    size_t methodCount;
  };

  CodeStore(vm::Runtime& runtime, const Options& options);
  CodeStore(const CodeStore&) = delete;
  CodeStore& operator=(const CodeStore&) = delete;
  ~CodeStore();

  // The stored code, or else fresh code, which is kept for the next save. The request must have a profile to record.
  MachineCode findOrTranslate(vm::Thread& thread, const ImportRequest& request);

  std::vector<Saved> save();  // throws if it cannot
  void saveIfWorthwhile();    // a store that cannot be written is only slower

 private:
  Shelf* shelfFor(types::Method& method) const;
  size_t saveFramework() const;

  Options options_;
  std::unique_ptr<Shelf> framework_;
  std::unique_ptr<Shelf> application_;
};

CodeStore& storeOf(vm::Runtime& runtime);  // its compiler must come from makeCompiler

}  // namespace cilbridge::jit
