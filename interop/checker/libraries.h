#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "interop/checker/shape.h"
#include "interop/ffi/loading/elf_file.h"

namespace cilbridge::checker {

class DebugInfo;

// A shared library's file, which is read but never loaded.
struct Library {
  explicit Library(std::string file);
  ~Library();

  const DebugInfo& debugInfo();

  std::string path;
  std::string fault;  // why it would not load, apart from its dependencies; empty if it would
  ffi::ExportedSymbols symbols;
  std::vector<std::string> neededNames;
  std::vector<std::string> runPaths;

 private:
  std::unique_ptr<DebugInfo> debugInfo_;
};

// What dlopen would make of a name.
struct LibraryScope {
  std::vector<Library*> libraries;  // as dlsym searches them: the named one, then all that it needs
  std::string fault;                // empty if they would load, or if there is no file
};

class Libraries {
 public:
  // `candidates` are the exact spellings of the name.
  const LibraryScope& find(const std::string& name, const std::vector<std::string>& candidates);

 private:
  LibraryScope search(const std::string& name, const std::vector<std::string>& candidates);
  LibraryScope scopeOf(const std::string& path);
  Library& open(const std::string& path);

  std::map<std::string, Library> byPath_;
  std::map<std::vector<std::string>, LibraryScope> byCandidates_;
};

}  // namespace cilbridge::checker
