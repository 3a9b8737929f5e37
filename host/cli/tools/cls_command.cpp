#include <memory>
#include <optional>

#include "cls-checker/catalog.h"
#include "cls-checker/checker.h"
#include "findings/baseline.h"
#include "host/cli/terminal.h"
#include "host/cli/tools/tools.h"

namespace cilbridge::host {
namespace {

std::vector<findings::RuleSummary> clsRuleSummaries() {
  std::vector<findings::RuleSummary> rules = {{std::string(cls::kUnresolvedCode), "A reference cannot be found."}};
  for (const cls::RuleText& rule : cls::allRules()) {
    rules.push_back({cls::codeOf(static_cast<cls::Rule>(rule.number)), std::string(rule.demand)});
  }
  return rules;
}

class ClsCommand {
 public:
  explicit ClsCommand(CLI::App& app) : check_(app, kClsVerb) {
    parser()
        .add_option("--baseline", baselinePath_, "An earlier report in JSON, whose findings are accepted")
        ->type_name("FILE");
    parser().add_option("--explain", rule_, "Say what a rule asks and why: 1 to 48, or all")->type_name("RULE");
  }

  CLI::App& parser() const { return check_.parser(); }

  int execute() const {
    if (parser().count("--explain") != 0) {
      writeOutput(cls::explain(rule_));
      return 0;
    }
    std::optional<findings::Baseline> baseline;
    if (parser().count("--baseline") != 0) baseline.emplace(baselinePath_);
    findings::Report report = check_.check(cls::checkAssembly);
    report.rules = clsRuleSummaries();
    if (baseline) baseline->apply(report);
    return check_.print(report);
  }

 private:
  CheckCommand check_;
  std::string baselinePath_;
  std::string rule_;
};

}  // namespace

void addClsCommand(CLI::App& app, Action& action) {
  const auto command = std::make_shared<ClsCommand>(app);
  command->parser().callback([command, &action] { action = [command] { return command->execute(); }; });
}

}  // namespace cilbridge::host
