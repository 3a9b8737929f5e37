#include "runtime/types/module.h"

#include <vector>

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/constraints.h"
#include "runtime/types/field.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/member_lookup.h"
#include "runtime/types/method.h"
#include "runtime/types/module_growth.h"
#include "runtime/types/name_index.h"
#include "runtime/types/signature_decoder.h"
#include "runtime/types/store.h"
#include "runtime/types/type_factory.h"

namespace cilbridge::types {

using metadata::Table;
using metadata::Token;

// What a MemberRef came to the first time. If its parent varies with the context, that still settles the definition.
struct Module::ResolvedReference {
  Member member;
  Type* parentDefinition;
  bool usesContext;
};

namespace {

template <class T>
std::span<std::atomic<T*>> makeRowCache(const Module& module, Table table) {
  if (module.isDynamic()) return {};
  return module.loadContext().store().arena().makeArray<std::atomic<T*>>(module.image().rowCount(table));
}

LoaderLock& lockOf(const Module& module) { return module.loadContext().system().lock(); }

// The same member, of `parent` or of the base type of it that declares the member.
Member transplant(const Member& member, Type& parent) {
  if (Method* const* method = std::get_if<Method*>(&member)) {
    return &parent.ancestorDefinedBy((*method)->owner().definition())->methodFor(**method);
  }
  Field& field = *std::get<Field*>(member);
  return &parent.ancestorDefinedBy(field.owner().definition())->fieldFor(field);
}

void checkMemberConstraints(const Member& member) {
  if (Type* const* type = std::get_if<Type*>(&member)) checkConstraints(**type);
  if (Method* const* method = std::get_if<Method*>(&member)) checkConstraints(**method);
  if (Field* const* field = std::get_if<Field*>(&member)) checkConstraints((*field)->owner());
}

}  // namespace

Module::Module(Assembly& assembly, std::unique_ptr<metadata::Image> image)
    : assembly_(assembly),
      image_(std::move(image)),
      growth_(image_->growth() != nullptr ? std::make_unique<Growth>() : nullptr),
      assemblyRefs_(makeRowCache<Assembly>(*this, Table::AssemblyRef)),
      typeDefs_(makeRowCache<Type>(*this, Table::TypeDef)),
      typeRefs_(makeRowCache<Type>(*this, Table::TypeRef)),
      typeSpecs_(makeRowCache<Type>(*this, Table::TypeSpec)),
      memberRefs_(makeRowCache<const ResolvedReference>(*this, Table::MemberRef)),
      methodSpecs_(makeRowCache<Method>(*this, Table::MethodSpec)) {}

Module::~Module() = default;

void Module::rejectToken(Token token, std::string_view expected) const {
  metadata::failBadImage(image_->path(), fmt::format("token 0x{:08X} names no {}", token.value, expected));
}

NameIndex& Module::names() {
  return lockOf(*this).once(names_,
                            [&]() -> NameIndex& { return *loadContext().store().arena().make<NameIndex>(*image_); });
}

Token Module::findName(Table table, Token enclosing, std::optional<std::string_view> nameSpace, std::string_view name,
                       LetterCase letterCase) {
  if (!isDynamic()) return names().find(table, enclosing, nameSpace, name, letterCase);
  Token found;
  lockOf(*this).run([&] { found = names().find(table, enclosing, nameSpace, name, letterCase); });
  return found;
}

Type& Module::globalType() {
  constexpr Token kGlobalType(Table::TypeDef, 1);
  if (isFinished(kGlobalType)) return typeDefinition(kGlobalType);
  return lockOf(*this).once(growth_->emptyGlobalType, [&]() -> Type& {
    // Asked now, it never sees the members that are added later.
    Type& type = TypeFactory::definition(*this, kGlobalType).load();
    type.fields();
    type.methods();
    return type;
  });
}

Type* Module::findType(std::string_view nameSpace, std::string_view name, LetterCase letterCase) {
  const Token token = findName(Table::TypeDef, {}, nameSpace, name, letterCase);
  return token.isNil() ? nullptr : &typeDefinition(token);
}

Type* Module::findNestedType(Type& enclosing, std::string_view name,
                             LetterCase letterCase) {  // NOLINT(readability-convert-member-functions-to-static)
  if (enclosing.token().table() != Table::TypeDef) return nullptr;
  Module& home = *enclosing.module();  // A forwarder may have led elsewhere.
  const Token token = home.findName(Table::TypeDef, enclosing.token(), std::nullopt, name, letterCase);
  return token.isNil() ? nullptr : &home.typeDefinition(token);
}

Assembly& Module::resolveAssembly(Token token) {
  if (token.table() != Table::AssemblyRef) rejectToken(token, "assembly");
  return lockOf(*this).once(entryFor(assemblyRefs_, token), [&]() -> Assembly& {
    return loadContext().bind(metadata::AssemblyName::ofReference(*image_, token), &assembly_);
  });
}

std::vector<Assembly*> Module::boundAssemblies() const {
  std::vector<Assembly*> bound(assemblyRefs_.begin(), assemblyRefs_.end());
  std::erase(bound, nullptr);
  return bound;
}

Module& Module::resolveModule(Token moduleRef) {
  if (isDynamic()) return *this;
  const std::string_view name = image_->moduleRef(moduleRef).name;
  Module* module = assembly_.findModule(name);
  if (module == nullptr)
    fail(ErrorKind::FileNotFound, "{} lists no module '{}'.", assembly_.name().displayName(), name);
  return *module;
}

Type& Module::typeDefinition(Token token) {
  return lockOf(*this).once(entryFor(typeDefs_, token), [&]() -> Type& {
    if (!isFinished(token)) retryWhenFinished(token);
    return TypeFactory::definition(*this, token);
  });
}

Type& Module::findReferencedType(Token token) {
  const metadata::TypeRefRow row = image_->typeRef(token);
  const Token scope = row.resolutionScope;
  if (!scope.isNil() && scope.table() == Table::TypeRef) {
    Type& enclosing = resolveTypeUnchecked(scope);
    Module& home = *enclosing.module();
    const Token nested =
        home.findName(Table::TypeDef, enclosing.token(), row.typeNamespace, row.name, LetterCase::Exact);
    if (nested.isNil()) failMissingType(home.assembly(), row.typeNamespace, row.name);
    return home.typeDefinition(nested);
  }
  Assembly& assembly = !scope.isNil() && scope.table() == Table::AssemblyRef ? resolveAssembly(scope) : assembly_;
  Type* type = nullptr;
  if (!scope.isNil() && scope.table() != Table::AssemblyRef) {
    type = (scope.table() == Table::ModuleRef ? resolveModule(scope) : *this).findType(row.typeNamespace, row.name);
  }
  if (type == nullptr) type = assembly.findType(row.typeNamespace, row.name);
  if (type == nullptr) failMissingType(assembly, row.typeNamespace, row.name);
  return *type;
}

Type& Module::typeSpecification(Token token, const GenericContext& context, bool& usesContext) {
  std::atomic<Type*>& entry = entryFor(typeSpecs_, token);
  if (Type* known = entry.load(std::memory_order_acquire)) return *known;
  SignatureDecoder decoder(*this, image_->typeSpec(token).signature, context);
  Type& type = decoder.readType();
  if (decoder.usedContext()) {
    usesContext = true;
  } else {
    entry.store(&type, std::memory_order_release);
  }
  return type;
}

Type& Module::resolveTypeUnchecked(Token token, const GenericContext& context) {
  switch (token.table()) {
    case Table::TypeDef: return typeDefinition(token);
    case Table::TypeRef:
      return lockOf(*this).once(entryFor(typeRefs_, token), [&]() -> Type& { return findReferencedType(token); });
    case Table::TypeSpec: {
      bool usesContext = false;
      return typeSpecification(token, context, usesContext);
    }
    default: rejectToken(token, "type");
  }
}

Type& Module::parentOfReference(Token parent, const GenericContext& context, bool& usesContext) {
  if (parent.table() == Table::TypeSpec) return typeSpecification(parent, context, usesContext);
  return parent.table() == Table::ModuleRef ? resolveModule(parent).globalType() : resolveTypeUnchecked(parent);
}

Member Module::memberReference(Token token, const GenericContext& context, bool& usesContext) {
  auto& entry = entryFor(memberRefs_, token);
  const ResolvedReference* known = entry.load(std::memory_order_acquire);
  if (known != nullptr && !known->usesContext) return known->member;

  const metadata::MemberRefRow row = image_->memberRef(token);
  if (row.parent.table() == Table::MethodDef) return resolveMemberUnchecked(row.parent);  // a vararg call site
  Type& parent = parentOfReference(row.parent, context, usesContext);
  if (known != nullptr && known->parentDefinition == &parent.definition() && !parent.isArray()) {
    return transplant(known->member, parent);
  }

  const Member member = lookUpMember(parent, row.name, *this, row.signature);
  // The caller's type arguments may be unloaded before this module is.
  if (!usesContext || loadContext().canRelyOn(parent.loadContext())) {
    lockOf(*this).once(entry, [&]() -> const ResolvedReference& {
      return *loadContext().store().arena().make<ResolvedReference>(member, &parent.definition(), usesContext);
    });
  }
  return member;
}

Method& Module::methodSpecification(Token token, const GenericContext& context) {
  std::atomic<Method*>& entry = entryFor(methodSpecs_, token);
  if (Method* known = entry.load(std::memory_order_acquire)) return *known;

  const metadata::MethodSpecRow row = image_->methodSpec(token);
  bool usesContext = false;
  const Member generic = row.method.table() == Table::MemberRef ? memberReference(row.method, context, usesContext)
                                                                : resolveMemberUnchecked(row.method);
  if (!std::holds_alternative<Method*>(generic)) rejectToken(row.method, "method");

  SignatureDecoder decoder(*this, row.instantiation, context);
  std::vector<Type*> arguments(decoder.reader().readMethodSpecHeader());
  for (Type*& argument : arguments) argument = &decoder.readType();
  Method& method = std::get<Method*>(generic)->instantiate(arguments);
  if (!usesContext && !decoder.usedContext()) entry.store(&method, std::memory_order_release);
  return method;
}

Member Module::resolveMemberUnchecked(Token token, const GenericContext& context) {
  switch (token.table()) {
    case Table::TypeDef:
    case Table::TypeRef:
    case Table::TypeSpec: return &resolveTypeUnchecked(token, context);
    case Table::MethodDef: return &typeDefinition(image_->ownerOf(token)).method(token);
    case Table::Field: return &typeDefinition(image_->ownerOf(token)).field(token);
    case Table::MethodSpec: return &methodSpecification(token, context);
    case Table::MemberRef: {
      bool usesContext = false;
      return memberReference(token, context, usesContext);
    }
    default: rejectToken(token, "type or member");
  }
}

Member Module::resolveMember(Token token, const GenericContext& context) {
  const Member member = resolveMemberUnchecked(token, context);
  if (!assembly_.isFramework()) checkMemberConstraints(member);
  return member;
}

Type& Module::resolveType(Token token, const GenericContext& context) {
  Type& type = resolveTypeUnchecked(token, context);
  if (!assembly_.isFramework()) checkConstraints(type);
  return type;
}

Method& Module::resolveMethod(Token token, const GenericContext& context) {
  const Member member = resolveMember(token, context);
  if (!std::holds_alternative<Method*>(member)) rejectToken(token, "method");
  return *std::get<Method*>(member);
}

Field& Module::resolveField(Token token, const GenericContext& context) {
  const Member member = resolveMember(token, context);
  if (!std::holds_alternative<Field*>(member)) rejectToken(token, "field");
  return *std::get<Field*>(member);
}

const Signature& Module::resolveCallSignature(Token token, const GenericContext& context) {
  if (token.table() != Table::StandAloneSig && token.table() != Table::MemberRef) rejectToken(token, "signature");
  const metadata::Blob blob =
      token.table() == Table::MemberRef ? image_->memberRef(token).signature : image_->standAloneSig(token).signature;
  return SignatureDecoder(*this, blob, context).readMethodSignature();
}

std::span<const Module::Local> Module::resolveLocals(Token token, const GenericContext& context) {
  if (token.isNil()) return {};
  if (token.table() != Table::StandAloneSig) rejectToken(token, "signature");
  const metadata::Blob blob = image_->standAloneSig(token).signature;
  SignatureDecoder decoder(*this, blob, context);
  std::vector<Local> locals(decoder.reader().readLocalsHeader());
  std::vector<Type*> types;
  types.reserve(locals.size());
  for (Local& local : locals) {
    decoder.reader().skipCustomModifiers();
    local.isPinned = decoder.reader().skipIf(metadata::ElementType::Pinned);
    local.type = types.emplace_back(&decoder.readType());
  }

  using Locals = std::span<const Local>;
  Store& store = shortestLived(loadContext(), types).store();
  Locals kept;
  lockOf(*this).run([&] {
    kept = store.intern<Locals>({Store::Family::Locals, 0, blob.data(), types}, [&](TypeList /*unused*/) -> Locals& {
      return *store.arena().make<Locals>(store.arena().copy<Local>(locals));
    });
  });
  return kept;
}

}  // namespace cilbridge::types
