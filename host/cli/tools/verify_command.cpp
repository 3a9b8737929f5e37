#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <mutex>
#include <thread>

#include "host/cli/tools/tools.h"
#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "runtime/types/method.h"
#include "runtime/types/module.h"
#include "runtime/verifier/verifier.h"

namespace cilbridge::host {
namespace {

using metadata::Token;
using verifier::Verdict;

// Ns.Outer+Inner::Name, from metadata alone, since the type may be one that does not load.
std::string nameOfMethod(const metadata::Image& image, Token method) {
  std::string name = fmt::format("::{}", image.methodDef(method).name);
  Token type = image.ownerOf(method);
  for (uint32_t depth = 0; depth < types::kMaxTypeDepth && !image.enclosingTypeOf(type).isNil(); depth++) {
    name.insert(0, fmt::format("+{}", image.typeName(type).name));
    type = image.enclosingTypeOf(type);
  }
  const metadata::TypeName outermost = image.typeName(type);
  return fmt::format("{}{}{}{}", outermost.typeNamespace, outermost.typeNamespace.empty() ? "" : ".", outermost.name,
                     name);
}

std::optional<verifier::Finding> verifyMethod(verifier::Verifier& verifier, types::Module& module, Token token) {
  try {
    if (module.image().methodDef(token).rva == 0) return std::nullopt;
    return verifier.verify(module.resolveMethod(token));
  } catch (const Error& error) {
    return verifier::findingFor(error, 0);
  }
}

findings::Finding toReported(const verifier::Finding& found, const std::string& method, Token token) {
  const std::string verdict(nameOf(found.verdict));
  return {
      .code = verdict,
      .level = found.verdict == Verdict::Invalid ? findings::Level::Error : findings::Level::Warning,
      .subject = fmt::format("{} at IL_{:04x}", method, found.offset),
      .message = found.message,
      .fix =
          found.verdict == Verdict::Unresolved ? "Name the assembly that it was built against with --reference." : "",
      .details = {{"method", method}, {"offset", int64_t{found.offset}}, {"verdict", verdict}},
      .token = token,
      .offset = found.offset,
  };
}

// Hands out runs of rows to threads. Neighbouring methods name the same things, so the runs are long at first, and
// shorten so that the threads end together.
class Batches {
 public:
  Batches(uint32_t count, uint32_t threadCount) : count_(count), shares_(2 * threadCount) {}

  // The first row and the end, which are equal when none is left.
  std::pair<uint32_t, uint32_t> take() {
    constexpr uint32_t kMinSize = 16;
    const std::lock_guard hold(mutex_);
    const uint32_t first = next_;
    next_ = std::min(count_, first + std::max((count_ - first) / shares_, kMinSize));
    return {first, next_};
  }

 private:
  const uint32_t count_;
  const uint32_t shares_;
  std::mutex mutex_;
  uint32_t next_ = 0;
};

// By MethodDef row, from 0. Threads share the type system.
std::vector<std::optional<verifier::Finding>> verifyMethods(types::Module& module) {
  constexpr uint32_t kMinMethodsPerThread = 512;
  constexpr uint32_t kMaxThreads = 8;
  const uint32_t count = module.image().rowCount(metadata::Table::MethodDef);
  const uint32_t threadCount =
      std::clamp(std::min(std::thread::hardware_concurrency(), count / kMinMethodsPerThread), 1U, kMaxThreads);
  std::vector<std::optional<verifier::Finding>> results(count);
  Batches batches(count, threadCount);
  const auto work = [&] {
    verifier::Verifier verifier;
    for (auto batch = batches.take(); batch.first != batch.second; batch = batches.take()) {
      for (uint32_t i = batch.first; i < batch.second; i++) {
        results[i] = verifyMethod(verifier, module, {metadata::Table::MethodDef, i + 1});
      }
    }
  };
  std::vector<std::future<void>> others;
  for (uint32_t i = 1; i < threadCount; i++) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
  return results;
}

void verifyAssembly(findings::Subject& subject) {
  const metadata::Image& image = subject.image();
  if (image.rowCount(metadata::Table::MethodDef) == 0) return;
  if (metadata::hasAttribute(image, {metadata::Table::Assembly, 1}, "System.Runtime.CompilerServices",
                             "ReferenceAssemblyAttribute")) {
    return subject.note("not verified, since it is a reference assembly, whose code is not meant to run");
  }
  const auto results = verifyMethods(subject.assembly().manifestModule());
  for (const Token token : image.rows(metadata::Table::MethodDef)) {
    if (const auto& found = results[token.row() - 1])
      subject.report(toReported(*found, nameOfMethod(image, token), token));
  }
}

int verifyAll(const CheckCommand& command) {
  findings::Report report = command.check(verifyAssembly);
  report.rules = {
      {"unverifiable", "The method's IL is correct, but cannot be shown to be type safe"},
      {"invalid", "The method's IL is not correct"},
      {"unresolved", "The method names an assembly, type or member that cannot be loaded"},
  };
  return command.print(report);
}

}  // namespace

void addVerifyCommand(CLI::App& app, Action& action) {
  const auto command = std::make_shared<CheckCommand>(app, kVerifyVerb);
  command->parser().callback([command, &action] { action = [command] { return verifyAll(*command); }; });
}

}  // namespace cilbridge::host
