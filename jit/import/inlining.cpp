#include "jit/import/inlining.h"

#include "jit/import/method_importer.h"
#include "jit/import/profiling.h"
#include "metadata/attributes.h"
#include "metadata/error.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/speculation.h"

namespace cilbridge::jit {

namespace {

using metadata::MethodImplAttributes;

// In bytes of IL.
constexpr size_t kTinySize = 16;  // no larger than the call
constexpr size_t kUsualSize = 48;
constexpr size_t kInLoopBonus = 72;
constexpr size_t kKnownArgumentBonus = 40;
constexpr size_t kGenericBonus = 24;  // type tests fold away
constexpr size_t kLargestSize = 160;
constexpr size_t kHotBonus = 64;
constexpr size_t kLargestPartlyColdSize = 800;
constexpr size_t kThrowHelperSize = 200;

// In IR values, of the whole method. Past the first only small callees and those that ask for it are inlined.
constexpr uint32_t kOrdinaryBudget = 6000;
constexpr uint32_t kTotalBudget = 40000;
constexpr uint32_t kMaxDepth = 16;

// Null if the method has no IL to be had; the call will then say why.
const vm::IlSource* findIl(Context& context, types::Method& method) {
  try {
    return vm::speculate(context.thread, [&] { return &vm::ilSourceOf(context.thread, method); });
  } catch (const Error&) {
    return nullptr;
  }
}

bool mayInline(const Frame& caller, types::Method& callee) {
  Context& context = caller.context;
  constexpr uint32_t kForbidding =
      MethodImplAttributes::kNoInlining | MethodImplAttributes::kNoOptimization | MethodImplAttributes::kSynchronized;
  if (!context.optimizes || caller.depth >= kMaxDepth || context.graph.valueCount() > kTotalBudget ||
      (callee.implAttributes() & kForbidding) != 0 ||
      (callee.attributes() & metadata::MethodAttributes::kRequireSecObject) != 0 ||
      context.lessons.notToInline.contains(&callee)) {
    return false;
  }
  // A method may be inlined into itself once, which halves the calls of a recursion.
  for (const Frame* frame = &caller; frame->caller != nullptr; frame = frame->caller) {
    if (&frame->method == &callee) return false;
  }
  return callee.module() == nullptr || vm::isModuleInitialized(context.thread, *callee.module());
}

// A constant folds, a slot's fields can be promoted, and an exact type makes virtual calls direct.
bool helpsInlining(const Operand& argument) {
  return argument.isExact || argument.form == Operand::Form::Parts || argument.value()->isFloating();
}

// A call would leave the slot in memory for the whole method, however seldom it is made.
bool isSlotAddress(const Operand& argument) {
  return argument.form == Operand::Form::Scalar && argument.value()->op == Op::SlotAddress;
}

size_t sizeWorthInlining(const Frame& caller, types::Method& callee, std::span<const Operand> arguments) {
  if (caller.isAboutToThrow()) return kTinySize;
  const Heat heat = heatOf(caller);
  if (caller.context.graph.valueCount() > kOrdinaryBudget) return heat >= Heat::Warm ? kUsualSize : kTinySize;
  if (heat == Heat::Cold)
    return std::any_of(arguments.begin(), arguments.end(), isSlotAddress) ? kUsualSize : kTinySize;
  size_t size = kUsualSize;
  if (caller.isInLoop()) size += kInLoopBonus;
  if (std::any_of(arguments.begin(), arguments.end(), helpsInlining)) size += kKnownArgumentBonus;
  if (!callee.owner().typeArguments().empty() || !callee.methodArguments().empty()) size += kGenericBonus;
  return std::min(size, kLargestSize) + (heat == Heat::Hot ? kHotBonus : 0);
}

}  // namespace

std::optional<Operand> tryInline(Frame& caller, types::Method& callee, std::span<const Operand> arguments) {
  Context& context = caller.context;
  const vm::IlSource* source = mayInline(caller, callee) ? findIl(context, callee) : nullptr;
  if (source == nullptr) return {};
  try {
    const bool isAskedFor = (callee.implAttributes() & MethodImplAttributes::kAggressiveInlining) != 0;
    const metadata::MethodBody& body = source->body();
    const size_t worthwhile = isAskedFor ? SIZE_MAX : sizeWorthInlining(caller, callee, arguments);
    // In a hot loop, the paths of the callee that never run count for nothing, and it may have loops of its own.
    const bool isInHotLoop = worthwhile > kUsualSize && caller.isInLoop() && heatOf(caller) == Heat::Hot;
    const size_t largest = isInHotLoop ? std::max(worthwhile, kLargestPartlyColdSize) : worthwhile;
    if (!body.clauses.empty() || body.code.size() > largest) return {};

    Frame frame(context, callee, *source, &caller);
    const IlScan& scan = frame.scan;
    if (!scan.returns || scan.hasLocalloc || scan.hasTailCalls || sizeThatRuns(frame) > worthwhile) return {};
    if (scan.hasLoops && !isAskedFor && !isInHotLoop) return {};
    const Operand result = vm::speculate(context.thread, [&] { return importInlinedMethod(frame, arguments); });
    context.builder.position = frame.inlinedAt;
    return result;
  } catch (const Error&) {
    // The callee's fault must wait until it is called.
    context.lessons.notToInline.insert(&callee);
    throw StartAgain();
  }
}

bool neverReturns(Context& context, types::Method& method) {
  const vm::IlSource* source = method.hasBody() ? findIl(context, method) : nullptr;
  if (source == nullptr) return false;
  const std::span<const uint8_t> code = source->body().code;
  if (code.empty() || code.size() > kThrowHelperSize || code.back() != uint8_t(metadata::Opcode::Throw)) return false;
  try {
    return !Frame(context, method, *source, nullptr).scan.returns;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace cilbridge::jit
