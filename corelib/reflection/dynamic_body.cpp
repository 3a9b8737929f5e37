#include "corelib/reflection/dynamic_body.h"

#include <string>
#include <unordered_map>
#include <variant>

#include "corelib/reflection/clause_flags.h"
#include "corelib/reflection/dynamic_signature.h"
#include "corelib/reflection/support.h"
#include "metadata/il.h"
#include "runtime/vm/dispatch.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using metadata::OperandKind;
using metadata::Token;
using types::Field;
using types::Member;
using types::Method;
using types::Type;

[[noreturn]] void rejectDynamicToken(Token token) {
  fail(ErrorKind::InvalidProgram, "A dynamic method's token 0x{:08x} does not stand for what its use requires.",
       token.value);
}

template <class T>
T& memberAs(const Member& member, Token token) {
  if (!std::holds_alternative<T*>(member)) rejectDynamicToken(token);
  return *std::get<T*>(member);
}

types::LoadContext& contextOwning(const Type& type) { return type.loadContext(); }
types::LoadContext& contextOwning(const Method& method) { return method.loadContext(); }
types::LoadContext& contextOwning(const Field& field) { return field.owner().loadContext(); }

// Calls on a System.Resolver.
class ManagedResolver {
 public:
  ManagedResolver(Thread& thread, Object* resolver) : thread_(thread), resolver_(thread, resolver) {}

  template <class Result = Object*, class... Arguments>
  Result call(std::string_view name, const Arguments&... arguments) {
    Method& declared = vm::methodNamed(thread_.types().coreType("System", "Resolver"), name, sizeof...(Arguments));
    Method& method = vm::resolveVirtual(thread_, resolver_, declared);
    return vm::call<Result>(thread_, method, resolver_, arguments...);
  }

  // Null gives no bytes.
  template <class... Arguments>
  std::vector<uint8_t> callForBytes(std::string_view name, const Arguments&... arguments) {
    Object* array = call(name, arguments...);
    if (array == nullptr) return {};
    const std::span<uint8_t> bytes = vm::ArrayView(array).elements<uint8_t>();
    return {bytes.begin(), bytes.end()};
  }

  // A member's owner comes with it, but its handle is exact already.
  Member resolveToken(Token token) {
    uintptr_t type = 0;
    Method* method = nullptr;
    Field* field = nullptr;
    call<void>("ResolveToken", token.value, &type, &method, &field);
    if (method != nullptr) return method;
    if (field != nullptr) return field;
    if (type == 0) rejectDynamicToken(token);
    return Type::fromHandle(type);
  }

  DynamicSignatureReader signatureReader(types::LoadContext& context, metadata::Blob signature) {
    return {context, signature, [this](Token token) -> Type& { return memberAs<Type>(resolveToken(token), token); }};
  }

 private:
  Thread& thread_;
  vm::Root resolver_;
};

// Resolver.CORINFO_EH_CLAUSE.
struct ResolverClause {
  ClauseFlags flags;
  uint32_t tryOffset;
  uint32_t tryLength;
  uint32_t handlerOffset;
  uint32_t handlerLength;
  uint32_t tokenOrFilter;
};

class DynamicSource final : public vm::IlSource {
 public:
  DynamicSource(ManagedResolver& resolver, types::LoadContext& context) : home_(context) {
    int32_t initLocals = 0;
    int32_t clauseCount = 0;
    code_ = resolver.callForBytes("GetCodeInfo", &body_.maxStack, &initLocals, &clauseCount);
    body_.code = code_;
    body_.initLocals = initLocals != 0;
    if (clauseCount > 0) readClauses(resolver, clauseCount);
    const std::vector<uint8_t> locals = resolver.callForBytes("GetLocalsSignature");
    locals_ = resolver.signatureReader(context, locals).readLocals();
    for (const types::Module::Local& local : locals_) context.dependOn(local.type->loadContext());
    for (uint32_t offset = 0; offset < code_.size();) {
      const metadata::Instruction instruction = metadata::decodeInstruction(code_, offset);
      resolveOperand(resolver, context, instruction);
      offset = instruction.next;
    }
  }

  [[nodiscard]] std::vector<Method*> callees() const {
    std::vector<Method*> methods;
    for (const auto& [token, member] : members_) {
      if (Method* const* method = std::get_if<Method*>(&member)) methods.push_back(*method);
    }
    return methods;
  }

  Origin origin() const override { return Origin::Process; }
  const metadata::MethodBody& body() const override { return body_; }
  std::span<const types::Module::Local> locals() const override { return locals_; }
  // As under CoreCLR, whatever skipVisibility says. The framework's own dynamic methods rely on it.
  bool checksAccess() const override { return false; }

  Type& resolveType(Token token) const override { return memberAs<Type>(resolveMember(token), token); }
  Method& resolveMethod(Token token) const override { return memberAs<Method>(resolveMember(token), token); }
  Field& resolveField(Token token) const override { return memberAs<Field>(resolveMember(token), token); }
  Member resolveMember(Token token) const override { return lookUp(members_, token); }
  const types::Signature& resolveSignature(Token token) const override { return *lookUp(signatures_, token); }
  Object* resolveString(Thread& thread, Token token) const override {
    return vm::internLiteral(thread, home_, lookUp(strings_, token));
  }

 private:
  template <class T>
  using ByToken = std::unordered_map<uint32_t, T>;

  template <class T>
  static const T& lookUp(const ByToken<T>& table, Token token) {
    const auto found = table.find(token.value);
    if (found == table.end()) rejectDynamicToken(token);
    return found->second;
  }

  static metadata::ExceptionClause readClause(ManagedResolver& resolver, int32_t index) {
    ResolverClause given{};
    resolver.call<void>("GetEHInfo", index, &given);
    metadata::ExceptionClause clause{kindOfClause(given.flags), given.tryOffset, given.tryLength, given.handlerOffset,
                                     given.handlerLength};
    if (given.flags == ClauseFlags::Catch) clause.catchType = Token(given.tokenOrFilter);
    if (given.flags == ClauseFlags::Filter) clause.filterOffset = given.tokenOrFilter;
    return clause;
  }

  // DynamicILInfo gives them as an image would, and ILGenerator one by one.
  void readClauses(ManagedResolver& resolver, int32_t count) {
    const std::vector<uint8_t> section = resolver.callForBytes("GetRawEHInfo");
    if (section.empty()) {
      for (int32_t i = 0; i < count; ++i) body_.clauses.push_back(readClause(resolver, i));
    } else {
      metadata::readExceptionSections(section, body_, "dynamic method");
    }
    for (const metadata::ExceptionClause& clause : body_.clauses) {
      if (clause.kind != metadata::ExceptionClause::Kind::Catch) continue;
      addMember(resolver, clause.catchType);
    }
  }

  void addMember(ManagedResolver& resolver, Token token) {
    const Member member = members_[token.value] = resolver.resolveToken(token);
    home_.dependOn(std::visit([](auto* each) -> types::LoadContext& { return contextOwning(*each); }, member));
  }

  void resolveOperand(ManagedResolver& resolver, types::LoadContext& context,
                      const metadata::Instruction& instruction) {
    const Token token = instruction.token;
    switch (metadata::operandKind(instruction.opcode)) {
      case OperandKind::Method:
      case OperandKind::Field:
      case OperandKind::Type:
      case OperandKind::Token: addMember(resolver, token); break;
      case OperandKind::String: {
        Object* text = resolver.call("GetStringLiteral", token.value);
        if (text == nullptr) rejectDynamicToken(token);
        strings_[token.value] = vm::StringView(text).text();
        break;
      }
      case OperandKind::Signature: {
        const std::vector<uint8_t> signature = resolver.callForBytes("ResolveSignature", token.value, 0);
        signatures_[token.value] = &resolver.signatureReader(context, signature).readMethod();
        break;
      }
      default: break;
    }
  }

  types::LoadContext& home_;
  std::vector<uint8_t> code_;
  metadata::MethodBody body_;
  std::vector<types::Module::Local> locals_;
  ByToken<Member> members_;
  ByToken<const types::Signature*> signatures_;
  ByToken<std::u16string> strings_;
};

}  // namespace

Type* readDynamicOwner(Thread& thread, Object* resolver) {
  ManagedResolver managed(thread, resolver);
  int32_t securityFlags = 0;
  Object* owner = managed.call("GetJitContext", &securityFlags);
  return owner != nullptr ? &vm::typeOfMirror(thread, owner) : nullptr;
}

const types::Signature& readDynamicSignature(Thread& thread, Object* resolver, types::LoadContext& context,
                                             metadata::Blob signature) {
  ManagedResolver managed(thread, resolver);
  return managed.signatureReader(context, signature).readMethod();
}

DynamicBody readDynamicBody(Thread& thread, Object* resolver, types::LoadContext& context) {
  ManagedResolver managed(thread, resolver);
  auto source = std::make_unique<DynamicSource>(managed, context);
  std::vector<Method*> callees = source->callees();
  return {std::move(source), std::move(callees)};
}

}  // namespace cilbridge::corelib
