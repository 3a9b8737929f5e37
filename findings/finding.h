#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "metadata/token.h"

namespace cilbridge::findings {

enum class Level : uint8_t { Warning, Error };

struct SourceLocation {
  std::string file;  // empty if it is not known
  uint32_t line = 0;
  uint32_t column = 0;
};

// A member that one command adds to its JSON findings, such as {"rule", 11} or {"verdict", "invalid"}.
using Detail = std::pair<std::string, std::variant<int64_t, std::string>>;

// One fault in a checked assembly.
struct Finding {
  std::string code;  // one word for its kind, which is SARIF's rule: "CLS11", "unverifiable"
  Level level = Level::Warning;
  std::string subject;  // where it is, as a programmer writes it
  std::string message;
  std::string fix;  // may be empty
  std::vector<Detail> details;

  // A TypeDef or member of the checked assembly, and an offset if it is a method. They lead to the source line.
  metadata::Token token;
  uint32_t offset = 0;

  // Filled in by Subject::report.
  std::string file;
  SourceLocation source;
};

struct RuleSummary {
  std::string code;
  std::string text;
};

// What one command found in all its inputs.
struct Report {
  std::string command;             // "cls"
  std::vector<RuleSummary> rules;  // optional: what the codes mean
  std::vector<Finding> findings;
  std::vector<std::string> notes;   // these do not fail the check
  std::vector<std::string> errors;  // inputs that could not be read
  size_t assemblyCount = 0;

  // 2 if an input could not be read, else 1 if there are findings, else 0.
  int exitStatus() const {
    if (!errors.empty()) return 2;
    return findings.empty() ? 0 : 1;
  }
};

}  // namespace cilbridge::findings
