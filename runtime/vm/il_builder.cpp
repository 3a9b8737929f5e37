#include "runtime/vm/il_builder.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "metadata/error.h"
#include "metadata/text.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

constexpr uint32_t kUnboundLabel = UINT32_MAX;
constexpr uint32_t kStubMaxStack = UINT16_MAX;

}  // namespace

// A token's row counts from 1 in the list for its kind.
class IlBuilder::Source final : public IlSource {
 public:
  Origin origin() const override { return holdsAddressOfData ? Origin::Process : Origin::Stub; }
  const metadata::MethodBody& body() const override { return header; }
  std::span<const types::Module::Local> locals() const override { return variables; }
  bool checksAccess() const override { return false; }

  types::Type& resolveType(metadata::Token token) const override { return memberAs<types::Type>(token); }
  types::Method& resolveMethod(metadata::Token token) const override { return memberAs<types::Method>(token); }
  types::Field& resolveField(metadata::Token token) const override { return memberAs<types::Field>(token); }
  types::Member resolveMember(metadata::Token token) const override { return members_.at(token.row() - 1); }
  const types::Signature& resolveSignature(metadata::Token token) const override {
    return signatures_.at(token.row() - 1).signature;
  }
  gc::Object* resolveString(Thread& thread, metadata::Token token) const override {
    return internString(thread, strings_.at(token.row() - 1));
  }

  metadata::Token add(metadata::Table table, types::Member member) {
    members_.push_back(member);
    return {table, static_cast<uint32_t>(members_.size())};
  }

  metadata::Token add(const types::Signature& signature) {
    OwnedSignature& owned = signatures_.emplace_back();
    owned.parameters.assign(signature.parameters.begin(), signature.parameters.end());
    owned.signature = signature;
    owned.signature.parameters = owned.parameters;
    return {metadata::Table::StandAloneSig, static_cast<uint32_t>(signatures_.size())};
  }

  metadata::Token add(std::u16string text) {
    strings_.push_back(std::move(text));
    return {metadata::Table::UserString, static_cast<uint32_t>(strings_.size())};
  }

  template <class T>
  void append(T value) {
    code.resize(code.size() + sizeof value);
    std::memcpy(&code[code.size() - sizeof value], &value, sizeof value);
  }

  std::vector<uint8_t> code;
  metadata::MethodBody header{.maxStack = kStubMaxStack, .initLocals = true};
  std::vector<types::Module::Local> variables;
  bool holdsAddressOfData = false;

 private:
  struct OwnedSignature {
    types::Signature signature;
    std::vector<types::Type*> parameters;  // its elements stay put when it is moved
  };

  template <class T>
  T& memberAs(metadata::Token token) const {
    const types::Member member = resolveMember(token);
    CILBRIDGE_CHECK(std::holds_alternative<T*>(member), "a stub's operand is the wrong kind of member");
    return *std::get<T*>(member);
  }

  std::vector<types::Member> members_;
  std::vector<OwnedSignature> signatures_;
  std::vector<std::u16string> strings_;
};

struct IlBuilder::OpenTry {
  metadata::ExceptionClause clause;
  Label end;
};

struct IlBuilder::Branch {
  uint32_t operandOffset;
  uint32_t origin;  // the next instruction
  Label target;
};

IlBuilder::IlBuilder(Thread& thread) : thread_(thread), source_(std::make_unique<Source>()) {}
IlBuilder::~IlBuilder() = default;

types::Type& IlBuilder::core(types::CoreType type) const { return thread_.types().core(type); }
uint32_t IlBuilder::offset() const { return static_cast<uint32_t>(source_->code.size()); }

IlBuilder& IlBuilder::emit(Opcode opcode) {
  const auto encoding = static_cast<uint16_t>(opcode);
  if (encoding > UINT8_MAX) source_->code.push_back(static_cast<uint8_t>(encoding >> UINT8_WIDTH));
  source_->code.push_back(static_cast<uint8_t>(encoding));
  return *this;
}

template <class T>
IlBuilder& IlBuilder::emitWith(Opcode opcode, T operand) {
  emit(opcode).source_->append(operand);
  return *this;
}

IlBuilder& IlBuilder::emit(Opcode opcode, types::Type& type) {
  return emitWith(opcode, source_->add(metadata::Table::TypeDef, &type).value);
}

IlBuilder& IlBuilder::emit(Opcode opcode, types::Method& method) {
  return emitWith(opcode, source_->add(metadata::Table::MethodDef, &method).value);
}

IlBuilder& IlBuilder::emit(Opcode opcode, types::Field& field) {
  return emitWith(opcode, source_->add(metadata::Table::Field, &field).value);
}

IlBuilder& IlBuilder::emit(Opcode opcode, const types::Signature& signature) {
  return emitWith(opcode, source_->add(signature).value);
}

IlBuilder& IlBuilder::emit(Opcode opcode, Label target) {
  CILBRIDGE_CHECK(metadata::operandKind(opcode) == metadata::OperandKind::Branch, "a stub branches in the long form");
  emitWith(opcode, int32_t{0});
  branches_.push_back({offset() - uint32_t{sizeof(int32_t)}, offset(), target});
  return *this;
}

IlBuilder& IlBuilder::emitSwitch(std::span<const Label> targets) {
  emitWith(Opcode::Switch, static_cast<uint32_t>(targets.size()));
  const auto origin = static_cast<uint32_t>(offset() + targets.size() * sizeof(int32_t));
  for (const Label target : targets) {
    branches_.push_back({offset(), origin, target});
    source_->append(int32_t{0});
  }
  return *this;
}

IlBuilder& IlBuilder::loadInt32(int32_t value) { return emitWith(Opcode::LdcI4, value); }
IlBuilder& IlBuilder::loadInt64(int64_t value) { return emitWith(Opcode::LdcI8, value); }
IlBuilder& IlBuilder::loadPointer(const void* pointer) {
  source_->holdsAddressOfData = true;
  return loadInt64(intptr_t(pointer)).emit(Opcode::ConvI);
}
IlBuilder& IlBuilder::loadString(std::string_view utf8) {
  return emitWith(Opcode::Ldstr, source_->add(toUtf16(utf8)).value);
}

IlBuilder& IlBuilder::loadRuntimeType(types::Type& type) {
  types::Method& fromHandle = methodNamed(thread_.types().coreType("System", "Type"), "GetTypeFromHandle", 1);
  return emit(Opcode::Ldtoken, type).emit(Opcode::Call, fromHandle);
}

IlBuilder& IlBuilder::emitVariable(Opcode opcode, size_t index) {
  return emitWith(opcode, static_cast<uint16_t>(index));
}

IlBuilder& IlBuilder::loadArgument(size_t index) { return emitVariable(Opcode::Ldarg, index); }
IlBuilder& IlBuilder::loadArgumentAddress(size_t index) { return emitVariable(Opcode::Ldarga, index); }
IlBuilder& IlBuilder::storeArgument(size_t index) { return emitVariable(Opcode::Starg, index); }

IlBuilder& IlBuilder::loadArguments(size_t first, size_t count) {
  for (size_t i = 0; i < count; ++i) loadArgument(first + i);
  return *this;
}

IlBuilder::Local IlBuilder::addLocal(types::Type& type, bool isPinned) {
  if (source_->variables.size() == UINT16_MAX) fail(ErrorKind::NotSupported, "a stub needs over {} locals", UINT16_MAX);
  source_->variables.push_back({&type, isPinned});
  return Local(source_->variables.size() - 1);
}

IlBuilder& IlBuilder::loadLocal(Local local) { return emitVariable(Opcode::Ldloc, size_t(local)); }
IlBuilder& IlBuilder::loadLocalAddress(Local local) { return emitVariable(Opcode::Ldloca, size_t(local)); }
IlBuilder& IlBuilder::storeLocal(Local local) { return emitVariable(Opcode::Stloc, size_t(local)); }

IlBuilder::Label IlBuilder::makeLabel() {
  labels_.push_back(kUnboundLabel);
  return Label(labels_.size() - 1);
}

IlBuilder& IlBuilder::bind(Label label) {
  CILBRIDGE_CHECK(labels_.at(size_t(label)) == kUnboundLabel, "a label was bound twice");
  labels_[size_t(label)] = offset();
  return *this;
}

IlBuilder& IlBuilder::beginTry() {
  openTries_.push_back({{.tryOffset = offset()}, makeLabel()});
  return *this;
}

IlBuilder& IlBuilder::beginHandler(metadata::ExceptionClause::Kind kind) {
  CILBRIDGE_CHECK(!openTries_.empty() && openTries_.back().clause.handlerOffset == 0,
                  "a handler has no try of its own");
  emit(Opcode::Leave, openTries_.back().end);
  metadata::ExceptionClause& clause = openTries_.back().clause;
  clause.kind = kind;
  clause.tryLength = offset() - clause.tryOffset;
  clause.handlerOffset = offset();
  return *this;
}

IlBuilder& IlBuilder::beginFinally() { return beginHandler(metadata::ExceptionClause::Kind::Finally); }
IlBuilder& IlBuilder::beginFault() { return beginHandler(metadata::ExceptionClause::Kind::Fault); }

IlBuilder& IlBuilder::endTry() {
  CILBRIDGE_CHECK(!openTries_.empty() && openTries_.back().clause.handlerOffset != 0, "a try has no handler");
  OpenTry open = openTries_.back();
  openTries_.pop_back();
  emit(Opcode::Endfinally);
  open.clause.handlerLength = offset() - open.clause.handlerOffset;
  source_->header.clauses.push_back(open.clause);  // inner ones end first, which is the order that II.19 asks for
  return bind(open.end);
}

IlBuilder& IlBuilder::callRuntime(const void* address, types::Type& returnType, types::TypeList parameters) {
  const types::Signature signature{types::Convention::Runtime, false, &returnType, parameters};
  return loadInt64(intptr_t(address)).emit(Opcode::ConvI).emit(Opcode::Calli, signature);
}

IlBuilder& IlBuilder::callRuntimeWith(const void* address, types::CoreType result,
                                      std::initializer_list<types::CoreType> parameters) {
  std::vector<types::Type*> resolved;
  for (const types::CoreType parameter : parameters) resolved.push_back(&core(parameter));
  return callRuntime(address, core(result), resolved);
}

std::unique_ptr<IlSource> IlBuilder::finish() {
  CILBRIDGE_CHECK(source_ && openTries_.empty(), "a stub was finished twice, or inside a try");
  // A stub whose try never completes has no need of code after it, but the leave must still land on an instruction.
  if (std::find(labels_.begin(), labels_.end(), offset()) != labels_.end()) emit(Opcode::Ldnull).emit(Opcode::Throw);
  for (const Branch& branch : branches_) {
    const uint32_t target = labels_.at(size_t(branch.target));
    CILBRIDGE_CHECK(target != kUnboundLabel, "a stub branches to a label that was never bound");
    const auto displacement = static_cast<int32_t>(target - branch.origin);
    std::memcpy(&source_->code[branch.operandOffset], &displacement, sizeof displacement);
  }
  source_->header.code = source_->code;
  return std::move(source_);
}

types::Method& IlBuilder::finishMethod(types::Type& owner, std::string_view name, const types::Signature& signature,
                                       types::LoadContext* context) {
  types::LoadContext& home = context != nullptr ? *context : owner.loadContext();
  types::Method& method = home.makeSyntheticMethod(owner, name, home.keep(signature));
  attachBody(thread_, method, finish());
  return method;
}

}  // namespace cilbridge::vm
