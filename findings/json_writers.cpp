#include <fmt/core.h>

#include <cctype>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "findings/writers.h"

namespace cilbridge::findings {
namespace {

using Json = nlohmann::ordered_json;

// All ASCII, so that it is also safe on a terminal.
std::string dump(const Json& json) { return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n'; }

Json detailsOf(const Finding& finding) {
  Json json = Json::object();
  for (const Detail& detail : finding.details) {
    std::visit([&](const auto& value) { json[detail.first] = value; }, detail.second);
  }
  return json;
}

Json jsonFinding(const Finding& finding) {
  Json json = detailsOf(finding);
  json["code"] = finding.code;
  json["subject"] = finding.subject;
  json["message"] = finding.message;
  if (!finding.fix.empty()) json["fix"] = finding.fix;
  json["file"] = finding.file;
  if (!finding.source.file.empty()) json["source"]["file"] = finding.source.file;
  if (finding.source.line != 0) {
    json["source"]["line"] = finding.source.line;
    json["source"]["column"] = finding.source.column;
  }
  return json;
}

std::string uriOf(const std::string& file, const std::string& root) {
  std::string path = file;
  std::replace(path.begin(), path.end(), '\\', '/');  // the PDB may come from Windows
  if (path.size() > 2 && path.compare(1, 2, ":/") == 0) path.insert(path.begin(), '/');
  path = std::filesystem::path(path).lexically_normal();
  constexpr std::string_view kMappedRoot = "/_/";  // what a deterministic build calls the repository's root
  if (path.starts_with(kMappedRoot)) path.erase(0, kMappedRoot.size());
  if (!root.empty() && path.starts_with(root + '/')) path.erase(0, root.size() + 1);

  const bool isAbsolute = path.starts_with('/');
  std::string uri = isAbsolute ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool isPlain = std::isalnum(byte) != 0 || std::string_view("/-._~").find(c) != std::string_view::npos ||
                         (c == ':' && isAbsolute);
    uri += isPlain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// In a SARIF message, braces mark a placeholder (3.11.5) and "[text](target)" a link (3.11.6).
Json sarifMessage(std::string_view text) {
  const bool looksLikeLink = text.find("](") != std::string_view::npos;
  std::string escaped;
  for (const char c : text) {
    if (c == '{' || c == '}') escaped += c;
    if (looksLikeLink && (c == '[' || c == ']' || c == '\\')) escaped += '\\';
    escaped += c;
  }
  return {{"text", escaped}};
}

Json sarifResult(const Finding& finding, const std::string& root) {
  const SourceLocation& source = finding.source;
  Json location;
  Json& physical = location["physicalLocation"];
  physical["artifactLocation"]["uri"] = uriOf(source.file.empty() ? finding.file : source.file, root);
  if (source.line != 0) physical["region"] = {{"startLine", source.line}, {"startColumn", std::max(source.column, 1U)}};
  location["logicalLocations"][0]["fullyQualifiedName"] = finding.subject;

  Json result;
  result["ruleId"] = finding.code;
  result["level"] = finding.level == Level::Error ? "error" : "warning";
  result["message"] = sarifMessage(
      fmt::format("{}: {}{}{}", finding.subject, finding.message, finding.fix.empty() ? "" : " Fix: ", finding.fix));
  result["locations"].push_back(std::move(location));
  result["properties"] = detailsOf(finding);
  result["properties"]["assembly"] = finding.file;
  return result;
}

Json sarifRules(const Report& report) {
  std::set<std::string> undescribed;
  for (const Finding& finding : report.findings) undescribed.insert(finding.code);
  Json rules = Json::array();
  for (const RuleSummary& rule : report.rules) {
    if (undescribed.erase(rule.code) == 0) continue;
    rules.push_back({{"id", rule.code}, {"shortDescription", sarifMessage(rule.text)}});
  }
  for (const std::string& code : undescribed) rules.push_back({{"id", code}});
  return rules;
}

Json sarifInvocation(const Report& report) {
  Json notices = Json::array();
  for (const std::string& text : report.errors)
    notices.push_back({{"level", "error"}, {"message", sarifMessage(text)}});
  for (const std::string& text : report.notes) notices.push_back({{"level", "note"}, {"message", sarifMessage(text)}});
  return {{"executionSuccessful", report.errors.empty()}, {"toolExecutionNotifications", std::move(notices)}};
}

}  // namespace

std::string toJson(const Report& report) {
  Json json;
  Json& findings = json["findings"] = Json::array();
  for (const Finding& finding : report.findings) findings.push_back(jsonFinding(finding));
  json["notes"] = report.notes;
  json["errors"] = report.errors;
  json["assemblies"] = report.assemblyCount;
  return dump(json);
}

std::string toSarif(const Report& report, const std::string& version, const std::string& root) {
  Json run;
  run["tool"]["driver"] = {
      {"name", "cilbridge " + report.command}, {"version", version}, {"rules", sarifRules(report)}};
  run["invocations"].push_back(sarifInvocation(report));
  Json& results = run["results"] = Json::array();
  for (const Finding& finding : report.findings) results.push_back(sarifResult(finding, root));

  Json log;
  log["$schema"] = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
  log["version"] = "2.1.0";
  log["runs"].push_back(std::move(run));
  return dump(log);
}

}  // namespace cilbridge::findings
