#include "findings/baseline.h"

#include <nlohmann/json.hpp>

#include "metadata/error.h"
#include "metadata/file_bytes.h"
#include "metadata/printable.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/json_text.h"

namespace cilbridge::findings {
namespace {

// Through printable(), since JSON cannot keep ill-formed UTF-8.
std::string identityOf(const std::string& code, const std::string& subject, const std::string& file) {
  return printable(fmt::format("{} {} in {}", code, subject, resolver::fileNameOf(file)));
}

}  // namespace

Baseline::Baseline(const std::string& path) : path_(path) {
  try {
    const auto report = nlohmann::json::parse(resolver::decodeText(metadata::FileBytes(path).bytes()));
    for (const auto& entry : report.at("findings").get_ref<const nlohmann::json::array_t&>()) {
      known_.insert(identityOf(entry.at("code"), entry.at("subject"), entry.at("file")));
    }
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorKind::Usage, "{} is no baseline, which is the output of --format json: {}", path, error.what());
  }
}

void Baseline::apply(Report& report) const {
  std::set<std::string> met;
  const size_t count = std::erase_if(report.findings, [&](const Finding& finding) {
    const auto known = known_.find(identityOf(finding.code, finding.subject, finding.file));
    if (known != known_.end()) met.insert(*known);
    return known != known_.end();
  });
  std::string note = fmt::format("{}: {} known {} left out", path_, count, count == 1 ? "finding" : "findings");
  if (met.size() < known_.size()) note += fmt::format("; {} no longer found", known_.size() - met.size());
  report.notes.push_back(std::move(note));
}

}  // namespace cilbridge::findings
