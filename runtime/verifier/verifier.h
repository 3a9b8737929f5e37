#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace cilbridge::types {
class Method;
}

namespace cilbridge {
class Error;
}

namespace cilbridge::verifier {

class Members;

enum class Verdict : uint8_t {
  Unverifiable,  // correct IL that may break type safety
  Invalid,       // not correct IL
  Unresolved,    // it names an assembly, type or member that cannot be loaded
};

std::string_view nameOf(Verdict verdict);

struct Finding {
  Verdict verdict;
  uint32_t offset;
  std::string message;
};

// For an error that is met while a method, or what it names, is being read.
Finding findingFor(const Error& error, uint32_t offset);

// ECMA-335 Partition III, with C#'s rules for how long a reference lives. It remembers what it learns of callees, so
// it serves one thread and must not outlive the assemblies that it has seen.
class Verifier {
 public:
  Verifier();
  ~Verifier();
  Verifier(const Verifier&) = delete;
  Verifier& operator=(const Verifier&) = delete;

  // Nothing if the method verifies or has no code. Otherwise what makes it invalid or unresolved, or failing that its
  // first unverifiable instruction. The definition is verified, so the answer holds for every instantiation.
  std::optional<Finding> verify(types::Method& method);

 private:
  std::unique_ptr<Members> members_;
};

}  // namespace cilbridge::verifier
