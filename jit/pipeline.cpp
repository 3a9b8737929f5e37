#include "jit/pipeline.h"

#include <fmt/core.h>

#include "jit/ir/checker.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/printer.h"
#include "jit/passes/passes.h"
#include "metadata/error.h"
#include "runtime/vm/compilation_tally.h"
#include "runtime/vm/il_source.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"

namespace cilbridge::jit {

namespace {

struct Pass {
  std::string_view name;
  void (*run)(Graph&);
};

void analyzeLoops(Graph& graph) {
  findDominators(graph);
  findLoops(graph);
  orderBlocks(graph);  // again, to keep each loop together
}

constexpr Pass kQuickPasses[] = {
    {"import", orderBlocks},
    {"remove dead code", removeDeadCode},
    {"remove implied work", removeImpliedWork},
};

// Promoting a pointer variable can leave the slot that it pointed to promotable in turn.
constexpr Pass kOptimizingPasses[] = {
    {"import", orderBlocks},
    {"remove dead code", removeDeadCode},
    {"thread jumps", threadJumps},
    {"promote slots", promoteSlots},
    {"simplify", simplify},
    {"remove dead code", removeDeadCode},
    {"replace allocations", replaceAllocations},
    {"promote slots", promoteSlots},
    {"simplify", simplify},
    {"number values", numberValues},
    {"forward loads", forwardLoads},
    {"number values", numberValues},
    {"remove redundant checks", removeRedundantChecks},
    {"reduce divisions", reduceDivisions},
    {"simplify", simplify},
    {"remove dead code", removeDeadCode},
    {"hoist invariants", hoistInvariants},
    {"convert branches", convertBranches},
    {"simplify", simplify},
    {"remove dead code", removeDeadCode},
    {"remove implied work", removeImpliedWork},
    {"analyze loops", analyzeLoops},
};

bool isNamed(types::Method& method, const std::string& name) {
  return !name.empty() && (method.name() == name || method.displayName() == name);
}

std::string titleOf(const ImportRequest& request) {
  const std::string loop = request.loopOffset ? fmt::format(", from the loop at IL_{:04x}", *request.loopOffset) : "";
  return fmt::format("{} ({}{})", request.method.displayName(), request.optimizes ? "optimized" : "quick", loop);
}

MachineCode runPipeline(vm::Thread& thread, const ImportRequest& request, const Options& options) {
  const std::unique_ptr<Graph> graph = importMethod(thread, request);
  const bool dumpsIr = isNamed(request.method, options.dumpIr);
  for (const Pass& pass : request.optimizes ? std::span<const Pass>(kOptimizingPasses) : kQuickPasses) {
    pass.run(*graph);
    if (request.optimizes) thread.poll();
    if (dumpsIr) fmt::print(stderr, "; {} after {}\n{}\n", titleOf(request), pass.name, toText(*graph));
    const std::optional<std::string> flaw = options.checkIr ? findFlaw(*graph) : std::nullopt;
    if (flaw) internalError(fmt::format("bad IR in {} after {}: {}", titleOf(request), pass.name, *flaw));
  }
  layOutBlocks(*graph);

  const bool dumpsAsm = isNamed(request.method, options.dumpAsm);
  MachineCode code = generateCode(*graph, dumpsAsm);
  if (dumpsAsm) fmt::print(stderr, "; {}, {} bytes\n{}\n", titleOf(request), code.bytes.size(), code.listing);
  return code;
}

}  // namespace

MachineCode translate(vm::Thread& thread, const ImportRequest& request, const Options& options) {
  const auto start = std::chrono::steady_clock::now();
  MachineCode code = runPipeline(thread, request, options);
  const auto time = std::chrono::steady_clock::now() - start;
  const size_t ilBytes = request.method.hasBody() ? vm::ilSourceOf(thread, request.method).body().code.size() : 0;
  thread.runtime().extension<vm::CompilationTally>().add(ilBytes, time);
  thread.extension<vm::CompilationTally>().add(ilBytes, time);
  return code;
}

}  // namespace cilbridge::jit
