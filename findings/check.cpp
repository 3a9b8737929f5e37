#include "findings/check.h"

#include <optional>

#include "findings/loader.h"
#include "metadata/error.h"
#include "pdb/source_lines.h"
#include "registry-free-resolver/directory.h"

namespace cilbridge::findings {
namespace {

// What the files of one folder share.
struct Neighbourhood {
  Report& report;
  References& references;
  const Folder& folder;
  std::optional<Loader> loader;
};

class InputSubject final : public Subject {
 public:
  InputSubject(Neighbourhood& shared, const std::string& name, const metadata::Image& image)
      : shared_(shared), name_(name), image_(image) {}

  const metadata::Image& image() const override { return image_; }

  std::string directory() const override {
    if (!shared_.folder.isOnDisk()) return {};
    const std::string prefix = shared_.folder.pathOf("");
    return prefix.empty() ? "." : prefix;
  }

  types::Assembly& assembly() override {
    if (!shared_.loader) shared_.loader.emplace(shared_.references, shared_.folder);
    if (assembly_ == nullptr) assembly_ = &shared_.loader->load(name_, image_);
    return *assembly_;
  }

  const metadata::Image* findReference(const std::string& simpleName, Search search) override {
    References& references = shared_.references;
    const auto file = search == Search::Everywhere ? references.find(simpleName, shared_.folder)
                                                   : references.findInstalled(simpleName);
    return file ? references.imageOf(*file) : nullptr;
  }

  void report(Finding finding) override {
    finding.file = image_.path();
    if (!finding.token.isNil()) finding.source = locate(finding);
    shared_.report.findings.push_back(std::move(finding));
  }

  void note(const std::string& text) override {
    shared_.report.notes.push_back(fmt::format("{}: {}", image_.path(), text));
  }

 private:
  std::optional<pdb::File> readPdb() const {
    const std::string* name = shared_.folder.find(fmt::format("{}.pdb", resolver::stemOf(name_)));
    if (name == nullptr) return std::nullopt;
    return pdb::File{shared_.folder.pathOf(*name), shared_.folder.read(*name)};
  }

  // A faulty PDB costs the lines, not the check.
  SourceLocation locate(const Finding& finding) {
    try {
      if (!std::exchange(hasSoughtLines_, true)) lines_ = pdb::SourceLines::open(image_, [this] { return readPdb(); });
      if (lines_ == nullptr) return {};
      const pdb::Location location = lines_->locate(finding.token, finding.offset);
      return {location.file, location.line, location.column};
    } catch (const Error& error) {
      lines_ = nullptr;
      note(fmt::format("no source lines: {}", error.what()));
    }
    return {};
  }

  Neighbourhood& shared_;
  const std::string& name_;
  const metadata::Image& image_;
  types::Assembly* assembly_ = nullptr;
  std::unique_ptr<pdb::SourceLines> lines_;
  bool hasSoughtLines_ = false;
};

}  // namespace

Report checkAssemblies(const CheckOptions& options, const Check& check) {
  Report report;
  References references(options.references, options.framework);
  const std::vector<InputGroup> groups = expandInputs(options.paths, report);
  size_t total = 0;
  for (const InputGroup& group : groups) total += group.names.size();
  for (const InputGroup& group : groups) {
    Neighbourhood shared{report, references, group.folder};
    forEachImage(group, report, [&](const std::string& name, const metadata::Image& image) {
      if (options.progress) options.progress(report.assemblyCount, total);
      InputSubject subject(shared, name, image);
      check(subject);
    });
  }
  return report;
}

}  // namespace cilbridge::findings
