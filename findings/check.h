#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "findings/finding.h"
#include "metadata/image.h"
#include "registry-free-resolver/resolver.h"

namespace cilbridge::types {
class Assembly;
}

namespace cilbridge::findings {

enum class Search : uint8_t { Everywhere, InstalledOnly };

// One assembly under check. Nothing of it runs.
class Subject {
 public:
  virtual ~Subject() = default;

  virtual const metadata::Image& image() const = 0;
  // The folder that holds it; empty if it is in a package.
  virtual std::string directory() const = 0;
  // Loads it into a type system at the first call. A missing reference is an Error of kind FileNotFound, thrown
  // where it is first needed.
  virtual types::Assembly& assembly() = 0;
  // For checks that read metadata alone: the file that a reference stands for, or null.
  virtual const metadata::Image* findReference(const std::string& simpleName, Search search) = 0;

  // Adds the file's name and the source line.
  virtual void report(Finding finding) = 0;
  virtual void note(const std::string& text) = 0;
};

struct CheckOptions {
  std::vector<std::string> paths;                           // files, folders and .nupkg packages
  std::vector<std::string> references;                      // likewise
  resolver::ResolverOptions framework;                      // with no application
  std::function<void(size_t done, size_t total)> progress;  // told before each assembly, if set
};

using Check = std::function<void(Subject&)>;

// An Error that `check` throws counts as that file being unreadable, and the others are still checked.
Report checkAssemblies(const CheckOptions& options, const Check& check);

}  // namespace cilbridge::findings
