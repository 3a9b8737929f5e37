#include <algorithm>

#include "cls-checker/rules/rules.h"

namespace cilbridge::cls {
namespace {

// ECMA-335 table I.1.
bool isCompliantBuiltIn(ElementType element) {
  using enum ElementType;
  return element != I1 && element != U2 && element != U4 && element != U8 && element != U;
}

// Compilers add these for `init`, `in`, `ref readonly` and `unmanaged`, and every current language copes with them.
bool isAcceptedModifier(const Definition* modifier) {
  if (modifier == nullptr) return false;
  if (modifier->typeNamespace == "System.Runtime.CompilerServices") return modifier->name == "IsExternalInit";
  return modifier->typeNamespace == "System.Runtime.InteropServices" &&
         (modifier->name == "InAttribute" || modifier->name == "UnmanagedType");
}

std::string originOfVerdict(const Definition& type) {
  for (const Definition* level = &type; level != nullptr; level = level->enclosing) {
    if (level->mark) return level == &type ? "marked CLSCompliant(false)" : "in a type marked CLSCompliant(false)";
  }
  return fmt::format("from assembly {}, which {}", type.library->name(),
                     type.library->mark() ? "is marked CLSCompliant(false)" : "has no CLSCompliant mark");
}

// Finds what is wrong with one type that an item mentions.
class TypeInspector {
 public:
  // By rule, the first offending part and its fault: "uint, which is not compliant".
  using Faults = std::map<Rule, std::string>;

  TypeInspector(Context& context, const Item& user) : context_(context), user_(user) {}

  Faults inspect(const Type& type) {
    visit(type);
    return std::exchange(faults_, {});
  }

 private:
  void add(Rule rule, const Type& culprit, std::string_view fault) {
    if (!faults_.contains(rule)) faults_[rule] = fmt::format("{}, {}", spell(culprit, user_), fault);
  }

  void visit(const Type& type) {
    using enum ElementType;
    switch (type.element) {
      case Ptr:
      case FnPtr: return add(Rule::NoPointers, type, "an unmanaged pointer");
      case TypedByRef: return add(Rule::NoTypedReferences, type, "a typed reference");
      case Class:
      case ValueType: visitNamed(type); break;
      case CModReqd:
        if (isAcceptedModifier(type.definition)) break;
        add(Rule::NoRequiredModifiers, type,
            fmt::format("with the required modifier {}",
                        type.definition != nullptr ? dottedName(*type.definition) : "of a constructed type"));
        break;
      default:
        if (type.hasLowerBound) add(Rule::Arrays, type, "with a dimension that does not start at zero");
        if (!isCompliantBuiltIn(type.element)) add(Rule::SignatureTypes, type, "which is not CLS-compliant");
    }
    for (const Type* part : type.parts) visit(*part);
  }

  void visitNamed(const Type& type) {
    const Definition& definition = *type.definition;
    if (!context_.need(definition, user_)) return;
    if (definition.isValueType && type.element == ElementType::Class)
      add(Rule::NoBoxedTypes, type, "in its boxed form");
    if (!definition.isVisible) return add(Rule::VisibleTypes, type, "which other assemblies cannot see");
    if (!definition.isCompliant) add(Rule::SignatureTypes, type, "which is " + originOfVerdict(definition));
    for (const Definition* level = &definition; level->enclosing != nullptr; level = level->enclosing) {
      if (isProtected(level->access)) visitProtected(type, *level->enclosing);
    }
  }

  // Only heirs of `owner` see the type, so the user must be protected, at some level, within an heir of it.
  void visitProtected(const Type& type, const Definition& owner) {
    const TypeList ownerArguments = TypeList(type.plain->parts).first(std::min<size_t>(owner.arity, type.parts.size()));
    const Type& wanted = context_.types().named(owner, ownerArguments);
    bool isHeirOfOtherInstance = false;
    for (const Definition* guard : protectingTypes()) {
      for (const Type* ancestor : context_.types().ancestry(context_.types().ownInstance(*guard))) {
        if (ancestor == &wanted || !context_.need(*ancestor->definition, user_)) return;
        isHeirOfOtherInstance = isHeirOfOtherInstance || ancestor->definition == &owner;
      }
    }
    if (isHeirOfOtherInstance) {
      add(Rule::ProtectedPerInstantiation, type, "which is protected in another instantiation");
    } else {
      add(Rule::VisibleTypes, type, "which is protected, and so hidden from some who can use the member");
    }
  }

  std::vector<const Definition*> protectingTypes() const {
    std::vector<const Definition*> guards;
    if (user_.kind != ItemKind::Type && isProtected(user_.access)) guards.push_back(user_.type);
    for (const Definition* level = user_.type; level->enclosing != nullptr; level = level->enclosing) {
      if (isProtected(level->access)) guards.push_back(level->enclosing);
    }
    return guards;
  }

  Context& context_;
  const Item& user_;
  Faults faults_;
};

// Gathers the faults of one member, so that each rule is reported once.
class SignatureInspector {
 public:
  SignatureInspector(Context& context, const Item& member)
      : context_(context), member_(member), inspector_(context, member) {}

  void inspectWhole() {
    const Type& type = context_.typeOf(member_);
    if (member_.kind == ItemKind::Field || member_.kind == ItemKind::Event) return inspect(type, kWholeType);
    inspectConvention(type);
    inspect(type.result(), member_.kind == ItemKind::Method ? 0 : kWholeType);
    for (uint32_t i = 0; i < type.parameters().size(); ++i) inspect(*type.parameters()[i], i + 1);
  }

  // Its types are the property's or event's, or rule 27 or 32 reports them; its modifiers are its own.
  void inspectAccessor(const Accessor& accessor) {
    const Type& signature = context_.signatureOf(accessor);
    inspectConvention(signature);
    if (&signature == signature.plain) return;
    for (const Type* part : signature.parts) {
      const TypeInspector::Faults faults = inspector_.inspect(*part);
      if (const auto found = faults.find(Rule::NoRequiredModifiers); found != faults.end()) {
        faults_.try_emplace(found->first, fmt::format("Its accessor {} uses {}", accessor.row.name, found->second));
      }
    }
  }

  void report() {
    for (const auto& [rule, fault] : faults_) context_.report(rule, member_, fault);
  }

 private:
  static constexpr uint32_t kWholeType = UINT32_MAX;

  void inspectConvention(const Type& signature) {
    if (!signature.hasOtherConvention) return;
    faults_[Rule::DefaultConvention] =
        signature.isVarArg ? "It takes a variable argument list" : "It has an unmanaged calling convention";
  }

  void inspect(const Type& type, uint32_t sequence) {
    for (const auto& [rule, fault] : inspector_.inspect(type)) {
      std::string& text = faults_[rule];
      text += fmt::format("{} {} uses {}", text.empty() ? "Its" : "; its", placeOf(sequence), fault);
    }
  }

  std::string placeOf(uint32_t sequence) const {
    if (sequence == kWholeType) return "type";
    if (sequence == 0) return "result";
    if (member_.kind != ItemKind::Method) return fmt::format("index {}", sequence);
    for (const Token parameter : context_.image().paramsOf(member_.token)) {
      const metadata::ParamRow row = context_.image().param(parameter);
      if (row.sequence == sequence && !row.name.empty()) return fmt::format("parameter '{}'", row.name);
    }
    return fmt::format("parameter {}", sequence);
  }

  Context& context_;
  const Item& member_;
  TypeInspector inspector_;
  std::map<Rule, std::string> faults_;
};

}  // namespace

void checkSignature(Context& context, const Item& member) {
  SignatureInspector inspector(context, member);
  inspector.inspectWhole();
  for (const Accessor& accessor : member.accessors) {
    if (accessor.isVisible()) inspector.inspectAccessor(accessor);
  }
  inspector.report();
}

std::optional<std::string> whyNotCompliant(Context& context, const Type& type, const Item& user) {
  for (const auto& [rule, fault] : TypeInspector(context, user).inspect(type)) {
    if (rule != Rule::VisibleTypes && rule != Rule::ProtectedPerInstantiation) return fault;
  }
  return std::nullopt;
}

}  // namespace cilbridge::cls
