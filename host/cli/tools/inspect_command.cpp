#include <filesystem>
#include <memory>

#include "findings/inputs.h"
#include "host/cli/tools/tools.h"
#include "inspector/inspector.h"
#include "metadata/error.h"

namespace cilbridge::host {
namespace {

class InspectCommand {
 public:
  explicit InspectCommand(CLI::App& parser) {
    parser.add_option("PATH", paths_, "Assemblies, folders and .nupkg packages")->type_name("");
    parser.add_flag("--manifest", wantsManifest_, "The assembly's identity and attributes");
    parser.add_flag("--references", wantsReferences_, "The assemblies and native libraries that it needs");
    parser.add_flag("--resources", wantsResources_, "Its resources");
    addSelection(parser, types_, "--types,--type", "Types and their members: all, or those of Ns.Type");
    addSelection(parser, il_, "--il", "ILAsm source: all, or of Ns.Type or Ns.Type::Method");
    addSelection(parser, tables_, "--tables,--table", "Raw metadata tables: all, or one such as TypeDef");
    parser.footer("With no option, it shows the manifest, references, resources and types.");
  }

  int execute() {
    settleChoices();
    findings::Report report;
    const std::vector<findings::InputGroup> groups = findings::expandInputs(paths_, report);
    const bool isSingle = groups.size() == 1 && groups.front().isNamedByUser && groups.front().names.size() == 1;
    for (const findings::InputGroup& group : groups) {
      findings::forEachImage(group, report, [&](const std::string& /*name*/, const metadata::Image& image) {
        output_.flush();  // in case the last one ended in an error
        if (!isSingle) output_.line("// {}", image.path());
        show(image);
      });
    }
    output_.flush();
    for (const Selection* selection : {&types_, &il_, &tables_}) {
      if (!selection->isWanted || selection->isFound || !report.errors.empty()) continue;
      report.errors.push_back(fmt::format("there is no {} called '{}'",
                                          selection == &tables_ ? "table" : "type or method", selection->name));
    }
    printDiagnostics(report);
    return report.exitStatus();
  }

 private:
  struct Selection {
    const CLI::Option* option = nullptr;
    std::string name;
    bool isWanted = false;
    bool isFound = false;
  };

  static void addSelection(CLI::App& parser, Selection& selection, const std::string& flag, const std::string& help) {
    selection.option = parser.add_option(flag, selection.name, help)->expected(0, 1)->type_name("[NAME]");
  }

  void settleChoices() {
    for (Selection* selection : {&types_, &il_, &tables_}) {
      selection->isWanted = selection->option->count() != 0;
      // In `--il Library.dll`, the parser cannot know that the word is the path.
      std::error_code ignored;
      if (paths_.empty() &&
          (std::filesystem::exists(selection->name, ignored) || findings::isAssemblyFileName(selection->name))) {
        paths_.push_back(std::exchange(selection->name, {}));
      }
    }
    if (paths_.empty()) fail(ErrorKind::Usage, "inspect needs a PATH; see --help");
    if (wantsManifest_ || wantsReferences_ || wantsResources_ || types_.isWanted || il_.isWanted || tables_.isWanted)
      return;
    wantsManifest_ = wantsReferences_ = wantsResources_ = types_.isWanted = true;
  }

  void show(const metadata::Image& image) {
    if (wantsManifest_) inspector::writeManifest(image, output_);
    if (wantsReferences_) inspector::writeReferences(image, output_);
    if (wantsResources_) inspector::writeResources(image, output_);
    if (types_.isWanted) types_.isFound |= inspector::writeTypes(image, types_.name, output_);
    if (tables_.isWanted) tables_.isFound |= inspector::writeTables(image, tables_.name, output_);
    if (il_.isWanted) il_.isFound |= inspector::writeIl(image, il_.name, output_);
  }

  std::vector<std::string> paths_;
  bool wantsManifest_ = false;
  bool wantsReferences_ = false;
  bool wantsResources_ = false;
  Selection types_;
  Selection il_;
  Selection tables_;
  inspector::Output output_{writeOutput};
};

}  // namespace

void addInspectCommand(CLI::App& app, ToolAction& action) {
  CLI::App& parser = addVerb(app, kInspectVerb);
  const auto command = std::make_shared<InspectCommand>(parser);
  parser.callback([command, &action] { action = [command] { return command->execute(); }; });
}

}  // namespace cilbridge::host
