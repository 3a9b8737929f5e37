#include <filesystem>
#include <memory>

#include "findings/inputs.h"
#include "host/cli/terminal.h"
#include "host/cli/tools/tools.h"
#include "inspector/listing.h"
#include "metadata/error.h"

namespace cilbridge::host {
namespace {

class InspectCommand {
 public:
  explicit InspectCommand(CLI::App& parser) {
    parser.add_option("PATH", paths_, "Assemblies, folders and .nupkg packages")->type_name("");
    parser.add_flag("--manifest", listing_.wantsManifest, "The assembly's identity and attributes");
    parser.add_flag("--references", listing_.wantsReferences, "The assemblies and native libraries that it needs");
    parser.add_flag("--resources", listing_.wantsResources, "Its resources");
    addSelection(parser, listing_.types, "--types,--type", "Types and their members: all, or those of Ns.Type");
    addSelection(parser, listing_.il, "--il", "ILAsm source: all, or of Ns.Type or Ns.Type::Method");
    addSelection(parser, listing_.tables, "--tables,--table", "Raw metadata tables: all, or one such as TypeDef");
    parser.add_option("--format", format_, "Of the listing; text by default")->type_name("text|json");
  }

  int execute() {
    settleChoices();
    findings::Report report;
    const std::vector<findings::InputGroup> groups = findings::expandInputs(paths_, report);
    format_ == "json" ? showInJson(groups, report) : showInText(groups, report);
    for (const auto& [selection, option] : selections_) {
      if (!selection->isWanted || selection->isFound || !report.errors.empty()) continue;
      report.errors.push_back(fmt::format("there is no {} called '{}'",
                                          selection == &listing_.tables ? "table" : "type or method", selection->name));
    }
    printDiagnostics(report);
    return report.exitStatus();
  }

 private:
  void addSelection(CLI::App& parser, inspector::Selection& selection, const std::string& flag,
                    const std::string& help) {
    selections_.emplace_back(&selection,
                             parser.add_option(flag, selection.name, help)->expected(0, 1)->type_name("[NAME]"));
  }

  void settleChoices() {
    if (format_ != "text" && format_ != "json") fail(ErrorKind::Usage, "--format: '{}' is not text or json", format_);
    bool isAnyWanted = listing_.wantsManifest || listing_.wantsReferences || listing_.wantsResources;
    for (const auto& [selection, option] : selections_) {
      selection->isWanted = option->count() != 0;
      isAnyWanted |= selection->isWanted;
      // In `--il Library.dll`, the parser cannot know that the word is the path.
      std::error_code ignored;
      if (paths_.empty() &&
          (std::filesystem::exists(selection->name, ignored) || findings::isAssemblyFileName(selection->name))) {
        paths_.push_back(std::exchange(selection->name, {}));
      }
    }
    if (paths_.empty()) fail(ErrorKind::Usage, "inspect needs a PATH; see --help");
    if (isAnyWanted) return;
    listing_.wantsManifest = listing_.wantsReferences = listing_.wantsResources = listing_.types.isWanted = true;
  }

  void showInText(const std::vector<findings::InputGroup>& groups, findings::Report& report) {
    inspector::Output output(writeOutput);
    const bool isSingle = groups.size() == 1 && groups.front().isNamedByUser && groups.front().names.size() == 1;
    for (const findings::InputGroup& group : groups) {
      findings::forEachImage(group, report, [&](const std::string& /*name*/, const metadata::Image& image) {
        output.flush();  // in case the last one ended in an error
        if (!isSingle) output.line("// {}", image.path());
        writeListing(image, listing_, output);
      });
    }
    output.flush();
  }

  // An assembly at a time, so that a large folder is never in memory at once.
  void showInJson(const std::vector<findings::InputGroup>& groups, findings::Report& report) {
    writeOutput(R"({"assemblies": [)");
    for (const findings::InputGroup& group : groups) {
      findings::forEachImage(group, report, [&](const std::string& /*name*/, const metadata::Image& image) {
        writeOutput((report.assemblyCount == 0 ? "\n" : ",\n") + listingInJson(image, listing_));
      });
    }
    writeOutput("\n]}\n");
  }

  std::vector<std::string> paths_;
  std::string format_ = "text";
  inspector::Listing listing_;
  std::vector<std::pair<inspector::Selection*, const CLI::Option*>> selections_;
};

}  // namespace

void addInspectCommand(CLI::App& app, Action& action) {
  CLI::App& parser = addVerb(app, kInspectVerb);
  const auto command = std::make_shared<InspectCommand>(parser);
  parser.callback([command, &action] { action = [command] { return command->execute(); }; });
}

}  // namespace cilbridge::host
