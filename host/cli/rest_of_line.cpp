#include <fmt/core.h>

#include "host/cli/commands.h"

namespace cilbridge::host {
namespace {

// The parser never sees the operands, so it cannot show them.
class OperandsFormatter final : public CLI::Formatter {
 public:
  explicit OperandsFormatter(std::string operands) : operands_(std::move(operands)) {}

  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return fmt::format("Usage: {} [OPTIONS] {}\n", name, operands_);
  }

 private:
  std::string operands_;
};

}  // namespace

void takeRestOfLine(CLI::App& command, const std::string& operands,
                    const std::function<void(std::vector<std::string>)>& take) {
  command.formatter(std::make_shared<OperandsFormatter>(operands));
  command.prefix_command();
  command.callback([&command, first = operands.substr(0, operands.find(' ')), take] {
    std::vector<std::string> words = command.remaining();
    if (words.empty()) throw CLI::RequiredError(first);
    if (words.front().starts_with('-')) throw CLI::ValidationError(words.front(), "there is no such option");
    take(std::move(words));
  });
}

}  // namespace cilbridge::host
