#include "jit/import/importer.h"

#include "jit/import/arrays.h"
#include "jit/import/delegates.h"
#include "jit/import/fields.h"
#include "jit/import/intrinsics.h"
#include "jit/import/managed_convention.h"
#include "jit/import/method_importer.h"
#include "jit/import/values.h"
#include "metadata/error.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/thread.h"

namespace cilbridge::jit {

namespace {

// These are expanded where they are called, and so are compiled only for callers that hold their address.
bool needsNoIl(types::Method& method) { return isArrayAccessor(method) || isDelegateInvoke(method); }

void importFromEntry(Frame& frame, Counters* counters) {
  Context& context = frame.context;
  types::Method& method = frame.method;
  const types::Signature& signature = method.signature();
  std::vector<Operand> arguments =
      receiveArguments(context, signature.hasThis ? &method.thisType() : nullptr, signature);
  if (const std::optional<Operand> result = expandBuiltIn(frame, method, arguments, CallKind::Ordinary)) {
    const bool isVoid = result->form == Operand::Form::None;
    return returnResult(context, *signature.returnType,
                        isVoid ? *result : coerce(context, *result, *signature.returnType));
  }

  // SZArrayHelper's methods are called on arrays.
  const bool isThisDisguised = signature.hasThis && method.owner().name() == "SZArrayHelper";
  const bool needsSlots = !frame.source.body().clauses.empty() || (counters != nullptr && frame.scan.hasLoops);
  for (size_t i = 0; i < arguments.size(); i++) {
    types::Type& type = i == 0 && isThisDisguised ? context.core(types::CoreType::Object) : frame.argumentType(i);
    if (arguments[i].is(Kind::Ref)) arguments[i].type = &type;
    frame.variables.addArgument(type, frame.scan.variables[i], arguments[i], needsSlots);
  }
  const auto zeroing = frame.source.body().initLocals ? Variables::Zeroing::AtEntry : Variables::Zeroing::None;
  for (const types::Module::Local& local : frame.source.locals()) {
    frame.variables.addLocal(*local.type, frame.scan.variables[frame.variables.count()], local.isPinned, zeroing);
  }
  context.builder.emit(Op::Poll, Kind::Void, {});

  std::optional<Counting> counting;
  if (counters != nullptr) counting.emplace(frame, *counters).countCall();
  if (triggersInitializer(method)) initializeType(context, method.owner());
  // A frame that has handed a loop over stays on the stack, which a tail call does not allow.
  importBody(frame, 0, counting && !frame.scan.hasTailCalls ? &*counting : nullptr);
  if (counting) counting->finish();
}

void importFromLoop(Frame& frame, uint32_t loopOffset) {
  Context& context = frame.context;
  Value* table = receiveArguments(context, nullptr, loopEntrySignature(context, frame.method))[0].value();
  Slot* tableSlot = context.graph.newSlot(sizeof(void*));
  context.builder.store(Storage::I8, context.graph.slotAddress(tableSlot), 0, table);
  for (size_t i = 0; i < frame.argumentCount; i++) {
    frame.variables.addFromAddressTable(tableSlot, frame.argumentType(i), frame.scan.variables[i], false);
  }
  for (const types::Module::Local& local : frame.source.locals()) {
    frame.variables.addFromAddressTable(tableSlot, *local.type, frame.scan.variables[frame.variables.count()],
                                        local.isPinned);
  }
  importBody(frame, loopOffset, nullptr);
}

std::unique_ptr<Graph> attemptImport(vm::Thread& thread, const ImportRequest& request, const vm::IlSource& source,
                                     Lessons& lessons) {
  auto graph = std::make_unique<Graph>();
  graph->features = thread.types().cpuFeatures();
  Context context{thread,
                  thread.types(),
                  *graph,
                  Builder(*graph),
                  lessons,
                  request.optimizes,
                  request.recording,
                  request.findProfile};
  context.builder.block = graph->entry = graph->newBlock(vm::kUnprotected);
  try {
    if (request.method.signature().convention == types::Convention::VarArg)
      refuseIl("Vararg calling convention not supported.");
    Frame frame(context, request.method, source, nullptr);
    frame.setPosition(0);
    if (needsNoIl(request.method)) context.builder.position = vm::SourcePosition::kNone;  // not shown in stack traces
    if (request.loopOffset) {
      importFromLoop(frame, *request.loopOffset);
    } else {
      importFromEntry(frame, request.counters);
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::InvalidProgram) throw;
    const size_t position = context.builder.position;
    const uint32_t ilOffset = position < graph->positions.size() ? graph->positions[position].ilOffset : 0;
    fail(error.kind(), "Invalid IL in {} at IL_{:04x}: {}", request.method.displayName(), ilOffset, error.what());
  }
  return graph;
}

}  // namespace

std::unique_ptr<Graph> importMethod(vm::Thread& thread, const ImportRequest& request) {
  const std::unique_ptr<vm::IlSource> placeholder =
      needsNoIl(request.method) ? vm::IlBuilder(thread).emit(metadata::Opcode::Ret).finish() : nullptr;
  const vm::IlSource& source = placeholder != nullptr ? *placeholder : vm::ilSourceOf(thread, request.method);
  for (Lessons lessons;;) {
    try {
      return attemptImport(thread, request, source, lessons);
    } catch (const StartAgain&) {
      continue;
    }
  }
}

}  // namespace cilbridge::jit
