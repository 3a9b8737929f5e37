#include "jit/import/guarded_calls.h"

#include "jit/import/calls.h"
#include "jit/import/merge.h"
#include "jit/import/objects.h"
#include "jit/import/profiling.h"
#include "jit/import/symbols.h"
#include "runtime/types/assignability.h"

namespace cilbridge::jit {

namespace {

// Lays the direct call out straight after the test.
template <class DirectCall>
void addGuard(Frame& frame, Merge& results, Test matches, DirectCall directCall) {
  Builder& builder = frame.context.builder;
  Block* hit = builder.newBlock();
  Block* miss = builder.newBlock();
  builder.branch({negate(matches.condition, matches.a->kind), matches.a, matches.b}, miss, hit);
  builder.block = hit;
  const Operand result = directCall();
  if (!frame.context.isInDeadEnd()) results.arrive(result);
  builder.block = miss;
}

Operand finishGuards(Frame& frame, Merge& results, bool isGuarded, const GeneralCall& general) {
  if (!isGuarded) return general();
  frame.context.builder.block->isCold = true;
  results.arrive(general());
  return results.join();
}

// A delegate of another type may have had the code, with parameters that only reflection takes for the same.
bool takesArgumentsOf(types::Method& target, types::Method& invoke) {
  const types::Signature& own = target.signature();
  const types::Signature& given = invoke.signature();
  const auto travelsAlike = [](types::Type* a, types::Type* b) {
    return a == b || (a->isReferenceType() && b->isReferenceType());
  };
  return own.hasThis && target.kind() == types::MethodKind::Defined && !target.owner().isValueType() &&
         travelsAlike(own.returnType, given.returnType) &&
         std::equal(own.parameters.begin(), own.parameters.end(), given.parameters.begin(), given.parameters.end(),
                    travelsAlike);
}

}  // namespace

Operand guardVirtualCall(Frame& frame, types::Method& declared, std::span<const Operand> arguments,
                         const GeneralCall& general) {
  Context& context = frame.context;
  if (frame.prefixes.isTail || arguments[0].isExact) return general();
  Value* object = arguments[0].value();
  sampleReceiver(frame, object);

  Merge results(context);
  bool isGuarded = false;
  for (types::Type* type : likelyReceivers(frame)) {
    if (!types::isCompatibleWith(*type, declared.owner())) continue;  // it claims the interface at run time
    std::vector<Operand> known(arguments.begin(), arguments.end());
    known[0] = Operand::reference(object, type, true);

    isGuarded = true;
    frame.prefixes = {};
    addGuard(frame, results, {Condition::Eq, loadTypeOf(context, object), typeSymbol(context, *type)},
             [&] { return importVirtualCall(frame, declared, std::move(known)); });
  }
  return finishGuards(frame, results, isGuarded, general);
}

Operand guardDelegateCall(Frame& frame, types::Method& invoke, Value* code, std::span<const Operand> arguments,
                          const GeneralCall& general) {
  if (frame.prefixes.isTail) return general();
  sampleTarget(frame, code);

  Merge results(frame.context);
  bool isGuarded = false;
  for (types::Method* target : likelyTargets(frame)) {
    if (!takesArgumentsOf(*target, invoke) || target->owner().isDelegate()) continue;
    isGuarded = true;
    addGuard(frame, results, {Condition::Eq, code, entrySymbol(frame.context, *target)}, [&] {
      return callLibrary(frame, *target, {arguments.begin(), arguments.end()});
    });
  }
  return finishGuards(frame, results, isGuarded, general);
}

}  // namespace cilbridge::jit
