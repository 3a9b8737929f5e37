#include "runtime/verifier/frame.h"

#include "metadata/image.h"
#include "metadata/invalid_il.h"
#include "runtime/types/accessibility.h"
#include "runtime/types/signature_decoder.h"

namespace cilbridge::verifier {

using metadata::MethodAttributes;

namespace {

constexpr size_t kUsualDepth = 8;
constexpr size_t kUsualBlockLength = 32;

// Module::resolveLocals would keep them for as long as the module lives.
std::vector<Type*> localTypesOf(Method& method, metadata::Token signature) {
  if (signature.isNil()) return {};
  if (signature.table() != metadata::Table::StandAloneSig)
    throw metadata::InvalidIl(0, "the locals' token is not a signature");
  types::Module& module = *method.module();
  types::SignatureDecoder decoder(module, module.image().standAloneSig(signature).signature, method.genericContext());
  std::vector<Type*> locals(decoder.reader().readLocalsHeader());
  for (Type*& type : locals) {
    decoder.reader().skipCustomModifiers();
    decoder.reader().skipIf(metadata::ElementType::Pinned);
    type = &decoder.readType();
  }
  return locals;
}

std::string_view describeOrigin(Lifetime lifetime) {
  switch (lifetime) {
    case Lifetime::Local: return "a reference into this method's frame";
    case Lifetime::Scoped: return "a scoped reference";
    default: return "a reference that may only be returned";
  }
}

bool isOrDerivesFrom(Type& type, Type& definition) {
  if (!type.isGenericParameter()) return type.ancestorDefinedBy(definition) != nullptr;
  for (Type* constraint : type.parameterConstraints()) {
    if (!constraint->isGenericParameter() && isOrDerivesFrom(*constraint, definition)) return true;
  }
  return false;
}

}  // namespace

Frame::Frame(Method& verified, Members& known)
    : method(verified),
      members(known),
      contract(known.contractOf(verified)),
      body(verified.module()->image().methodBody(verified.token())),
      locals(localTypesOf(verified, body.localSignature)),
      scan(metadata::scanIl(body, contract.parameters.size(), locals.size())),
      variables(contract, locals, scan) {
  state.stack.reserve(kUsualDepth);
  trail.reserve(kUsualBlockLength);
}

std::string Frame::explain(fmt::string_view format, fmt::format_args arguments) const {
  const std::string text = fmt::vformat(format, arguments);
  const bool isAtInstruction = instruction.next != 0;
  return isAtInstruction ? fmt::format("{}: {}", opcodeName(instruction.opcode), text) : text;
}

void Frame::throwInvalid(const std::string& message) const { throw metadata::InvalidIl(instruction.offset, message); }

void Frame::mismatch(Fit fit, std::string_view expected, const Value& found) {
  if (fit == Fit::Invalid) invalid("expected {}, found {}", expected, describe(found));
  if (fit == Fit::Unverifiable && !finding) unverifiable("expected {}, found {}", expected, describe(found));
}

void Frame::wrongKind(std::string_view expected, const Value& found) {
  mismatch(found.isGeneric() ? Fit::Unverifiable : Fit::Invalid, expected, found);
}

void Frame::push(const Value& value) {
  if (state.stack.size() >= body.maxStack) invalid("the stack grows past its declared maximum of {}", body.maxStack);
  state.stack.push_back(value);
}

const Value& Frame::peek(size_t depth) const {
  if (depth >= state.stack.size()) invalid("expected a value, found an empty stack");
  return state.stack[state.stack.size() - 1 - depth];
}

Value Frame::popRaw() {
  const Value value = peek();
  state.stack.pop_back();
  return value;
}

Value Frame::pop() {
  Value value = popRaw();
  checkUsable(value);
  if (value.isStackBlock) value = {.kind = Kind::NativeInt};
  return value;
}

void Frame::checkUsable(const Value& value) {
  if (value.isStackBlock) unverifiable("memory from localloc may only be filled and made into a span");
  if (isUnreadyThis(value)) unverifiable("'this' is used before a base constructor has run");
}

void Frame::popIndex() {
  if (const Value index = pop(); !index.isIndex()) wrongKind("int32 or native int", index);
}

Value Frame::popObject() {
  const Value object = pop();
  if (object.isReference()) return object;
  wrongKind("an object reference", object);
  return {.kind = Kind::Null};
}

void Frame::expect(const Value& value, Type& type) {
  const Fit fit = fitOf(value, type);
  if (fit == Fit::Verifiable || (fit == Fit::Unverifiable && finding)) return;
  if (fit == Fit::Unverifiable && isUnmanagedPointer(type)) {
    return unverifiable("{} is used as the unmanaged pointer {}", describe(value), describe(type));
  }
  mismatch(fit, describe(type), value);
}

void Frame::expectAccess(const Value& address, Access allowed) {
  if (address.provenance.access > allowed) mismatch(Fit::Unverifiable, "a writable address", address);
}

void Frame::expectLifetime(Lifetime lifetime, Lifetime limit, std::string_view destination) {
  if (lifetime > limit) unverifiable("{} escapes {}", describeOrigin(lifetime), destination);
}

void Frame::storeAt(const Value& address, Lifetime lifetime, bool replacesAll) {
  if (address.provenance.targets.none()) return;
  expectLifetime(lifetime, variables.limitAt(address), "into a ref struct of the caller's");
  variables.storeAt(address, lifetime, replacesAll, state.cells);
}

types::Member Frame::resolve(metadata::Token token) const { return members.resolve(method, token); }

Instruction Frame::instructionAt(uint32_t offset) const {
  if (offset >= body.code.size()) return {offset, offset};
  return canonical(metadata::decodeInstruction(body.code, offset));
}

Instruction Frame::before(size_t distance) const {
  return distance <= trail.size() ? instructionAt(trail[trail.size() - distance]) : Instruction();
}

Type& Frame::typeOperand() {
  Type& type = method.module()->resolveTypeUnchecked(instruction.token, method.genericContext());
  if (isVoid(type) || type.kind() == types::TypeKind::ByRef) {
    const bool isHarmless = instruction.opcode == Opcode::Sizeof && !isVoid(type);
    if (!isHarmless) unverifiable("{} is not the type of a value", describe(type));
  }
  checkOperand(type);
  return type;
}

Method& Frame::methodOperand() {
  const types::Member member = resolve(instruction.token);
  if (!std::holds_alternative<Method*>(member)) invalid("the token does not name a method");
  Method& target = *std::get<Method*>(member);
  if (target.isGenericDefinition() && instruction.token.table() != metadata::Table::MethodSpec) {
    invalid("{} is generic, but has no type arguments", target.displayName());
  }
  checkOperand(target);
  return target;
}

Field& Frame::fieldOperand() {
  const types::Member member = resolve(instruction.token);
  if (!std::holds_alternative<Field*>(member)) invalid("the token does not name a field");
  Field& field = *std::get<Field*>(member);
  if (field.isLiteral()) invalid("the constant {} has no storage", field.displayName());
  checkOperand(field);
  return field;
}

void Frame::checkOperand(Type& type) {
  if (!types::canAccess(method, type)) unverifiable("the type {} is not accessible", describe(type));
  if (!meetsConstraints(type)) unverifiable("the type arguments of {} break their constraints", describe(type));
}

void Frame::checkOperand(Method& target) {
  if (!members.isAccessible(method, target)) unverifiable("the method {} is not accessible", target.displayName());
}

void Frame::checkOperand(Field& field) {
  if (&field.owner() == &method.owner()) return;
  if (!types::canAccess(method, field)) unverifiable("the field {} is not accessible", field.displayName());
  if (!meetsConstraints(field.owner())) checkOperand(field.owner());
}

// ECMA-335 I.8.5.3.2: a derived class reaches a protected member only through its own instances.
void Frame::checkProtectedAccess(const Value& receiver, Type& owner, uint32_t attributes) {
  const uint32_t access = attributes & MethodAttributes::kMemberAccessMask;
  const bool isProtected = access == MethodAttributes::kFamily || access == MethodAttributes::kFamAndAssem ||
                           access == MethodAttributes::kFamOrAssem;
  if (!isProtected || receiver.kind != Kind::Object || receiver.isThis || owner.isInterface()) return;
  const uint32_t otherwise =
      access == MethodAttributes::kFamOrAssem ? MethodAttributes::kAssembly : MethodAttributes::kPrivate;
  if (types::canAccessMember(method.owner(), owner, otherwise)) return;
  for (Type* scope = &method.owner(); scope != nullptr; scope = scope->enclosingType()) {
    if (isOrDerivesFrom(*scope, owner.definition()) && isOrDerivesFrom(*receiver.type, *scope)) return;
  }
  mismatch(Fit::Unverifiable, fmt::format("{} to reach a protected member", describe(method.owner())), receiver);
}

}  // namespace cilbridge::verifier
