#include <fmt/core.h>

#include "findings/writers.h"
#include "metadata/printable.h"

namespace cilbridge::findings {
namespace {

std::string placeOf(const Finding& finding) {
  const SourceLocation& source = finding.source;
  if (source.file.empty()) return finding.file;
  return source.line == 0 ? source.file : fmt::format("{}({},{})", source.file, source.line, source.column);
}

}  // namespace

std::string toText(const Report& report) {
  std::string text;
  for (const Finding& finding : report.findings) {
    text += printable(fmt::format("{}: {} {}: {}: {}", placeOf(finding),
                                  finding.level == Level::Error ? "error" : "warning", finding.code, finding.subject,
                                  finding.message));
    text += finding.fix.empty() ? "\n" : fmt::format("\n    fix: {}\n", printable(finding.fix));
  }
  text += fmt::format("{} {} in {} {}", report.findings.size(), report.findings.size() == 1 ? "finding" : "findings",
                      report.assemblyCount, report.assemblyCount == 1 ? "assembly" : "assemblies");
  if (!report.errors.empty()) text += fmt::format("; {} could not be read", report.errors.size());
  return text + '\n';
}

}  // namespace cilbridge::findings
