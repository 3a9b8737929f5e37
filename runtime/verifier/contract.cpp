#include "runtime/verifier/contract.h"

#include <algorithm>

#include "metadata/arena.h"
#include "metadata/custom_attribute.h"
#include "runtime/types/constraints.h"
#include "runtime/verifier/inline_arrays.h"

namespace cilbridge::verifier {

using metadata::Token;
using types::TypeKind;

namespace {

constexpr std::string_view kCompilerServices = "System.Runtime.CompilerServices";
constexpr std::string_view kInteropServices = "System.Runtime.InteropServices";

bool isMarked(const metadata::Image& image, Token token, std::string_view attribute) {
  return metadata::hasAttribute(image, token, kCompilerServices, attribute);
}

bool isUnscoped(const metadata::Image& image, Token token) {
  return metadata::hasAttribute(image, token, "System.Diagnostics.CodeAnalysis", "UnscopedRefAttribute");
}

// Their signatures are verifiable, but they read and write wherever they are told to.
bool isUnsafeApi(Method& method) {
  const Type& owner = method.owner();
  if (owner.name() == "Unsafe") return owner.nameSpace() == kCompilerServices;
  if (owner.name() == "MemoryMarshal") return owner.nameSpace() == kInteropServices;
  return owner.name().starts_with("Vector") && method.name().ends_with("Unsafe") &&
         owner.nameSpace().starts_with("System.");
}

// The rules are those of C# 11 if the module says so. Before it, an address could be returned, but not inside a ref
// struct, and `out` was no different from `ref`.
class ContractReader {
 public:
  ContractReader(Method& method, bool hasRefSafetyRules)
      : method_(method), signature_(method.signature()), hasRefSafetyRules_(hasRefSafetyRules) {}

  Contract read(Arena& arena) {
    contract_.result = signature_.returnType;
    contract_.movesAddresses = carriesAddress(*contract_.result);
    contract_.isInitializer = method_.isConstructor();
    contract_.parameters = arena.makeArray<Parameter>(signature_.parameters.size() + (signature_.hasThis ? 1 : 0));
    auto next = contract_.parameters.begin();
    if (signature_.hasThis) *next++ = {&method_.thisType(), Lifetime::Scoped};
    const bool mayReturnAddresses = hasRefSafetyRules_ || contract_.result->kind() == TypeKind::ByRef;
    for (Type* type : signature_.parameters) {
      *next++ = {type, mayReturnAddresses ? Lifetime::Returnable : Lifetime::Scoped};
      contract_.movesAddresses |= carriesAddress(*type);
    }
    if (method_.kind() == types::MethodKind::Defined) readMetadata(method_.module()->image());
    return contract_;
  }

 private:
  void readMetadata(const metadata::Image& image) {
    const bool mayBeInitAccessor = signature_.hasThis && isVoid(*contract_.result) && !method_.isConstructor();
    if (mayBeInitAccessor || contract_.result->kind() == TypeKind::ByRef) readResultModifiers(image);
    if (signature_.hasThis && (method_.owner().isValueType() || method_.owner().isInterface())) readThis(image);
    if (!contract_.movesAddresses) return;
    for (const Token token : image.paramsOf(method_.token())) {
      const metadata::ParamRow row = image.param(token);
      if (row.sequence == 0) {
        if (isMarked(image, token, "IsReadOnlyAttribute")) contract_.resultAccess = Access::ReadOnly;
      } else if (row.sequence <= signature_.parameters.size()) {
        readParameter(image, token, row.flags, contract_.parameters[row.sequence - (signature_.hasThis ? 0 : 1)]);
      }
    }
  }

  void readResultModifiers(const metadata::Image& image) {
    metadata::SignatureReader reader = image.signatureReader(image.methodDef(method_.token()).signature);
    reader.readMethodHeader();
    while (const std::optional<metadata::CustomModifier> modifier = reader.readCustomModifier()) {
      if (modifier->type.table() == metadata::Table::TypeSpec) continue;
      const metadata::TypeName name = image.typeName(modifier->type);
      if (name == metadata::TypeName{kCompilerServices, "IsExternalInit"}) contract_.isInitializer = signature_.hasThis;
      if (name == metadata::TypeName{kInteropServices, "InAttribute"}) contract_.resultAccess = Access::ReadOnly;
    }
  }

  void readThis(const metadata::Image& image) {
    Parameter& self = contract_.parameters.front();
    if (contract_.isInitializer) {
      self.isOut = true;
      self.content = Lifetime::Returnable;
      return;
    }
    const bool isReadOnly = isMarked(image, method_.token(), "IsReadOnlyAttribute") ||
                            isMarked(image, method_.owner().token(), "IsReadOnlyAttribute");
    if (isReadOnly) self.access = Access::ReadOnly;
    const bool mayEscape =
        contract_.movesAddresses && (isUnscoped(image, method_.token()) || isUnscopedAccessor(image));
    if (mayEscape) self.address = Lifetime::Returnable;
  }

  // The attribute may stand on the property.
  bool isUnscopedAccessor(const metadata::Image& image) const {
    if ((method_.attributes() & metadata::MethodAttributes::kSpecialName) == 0) return false;
    for (const Token property : image.propertiesOf(method_.owner().token())) {
      for (const Token semantics : image.semanticsOf(property)) {
        if (image.methodSemantics(semantics).method == method_.token()) return isUnscoped(image, property);
      }
    }
    return false;
  }

  void readParameter(const metadata::Image& image, Token token, uint32_t flags, Parameter& parameter) const {
    using metadata::ParamAttributes;
    if (!carriesAddress(*parameter.type)) return;
    const bool isScoped = isMarked(image, token, "ScopedRefAttribute");
    if (parameter.type->kind() != TypeKind::ByRef) {
      const bool isParams = isMarked(image, token, "ParamCollectionAttribute") && !isUnscoped(image, token);
      if (isScoped || isParams) parameter.content = Lifetime::Scoped;
      return;
    }
    if (isMarked(image, token, "IsReadOnlyAttribute") || isMarked(image, token, "RequiresLocationAttribute")) {
      parameter.access = Access::ReadOnly;
    }
    if (hasRefSafetyRules_) {
      parameter.isOut = (flags & (ParamAttributes::kIn | ParamAttributes::kOut)) == ParamAttributes::kOut;
      if (parameter.isOut) parameter.content = Lifetime::Returnable;
      if (isUnscoped(image, token)) {
        parameter.address = parameter.isOut ? Lifetime::Returnable : Lifetime::Lasting;
      } else if (parameter.isOut) {
        parameter.address = Lifetime::Scoped;
      }
    }
    if (isScoped) parameter.address = Lifetime::Scoped;
  }

  Method& method_;
  const types::Signature& signature_;
  bool hasRefSafetyRules_;
  Contract contract_;
};

bool isWritableRefStruct(const Parameter& parameter) {
  return parameter.type->kind() == TypeKind::ByRef && parameter.access == Access::Writable &&
         mayBeRefStruct(*parameter.type->element());
}

// Where a method could put an address that it is given.
struct Outlets {
  explicit Outlets(const Contract& contract) : hasResult(carriesAddress(*contract.result)) {
    for (const Parameter& parameter : contract.parameters) {
      if (isWritableRefStruct(parameter)) (parameter.isOut ? hasResult : hasReferent) = true;
    }
  }

  bool escapesFurther(Lifetime actual, Lifetime declared) const {
    if (actual >= declared || actual > Lifetime::Returnable) return false;
    return (hasResult && declared > Lifetime::Returnable) || (hasReferent && actual == Lifetime::Lasting);
  }

  bool hasResult;
  bool hasReferent = false;
};

bool parameterHonours(const Parameter& actual, const Parameter& declared, const Outlets& outlets) {
  if (actual.type->kind() != TypeKind::ByRef) {
    return !mayBeRefStruct(*actual.type) || !outlets.escapesFurther(actual.content, declared.content);
  }
  if (actual.access < declared.access || outlets.escapesFurther(actual.address, declared.address)) return false;
  return !mayBeRefStruct(*actual.type->element()) || actual.isOut == declared.isOut;
}

}  // namespace

bool honours(const Contract& actual, const Contract& declared, size_t parameterCount) {
  if (!actual.movesAddresses) return true;
  if (actual.result->kind() == TypeKind::ByRef && actual.resultAccess > declared.resultAccess) return false;
  const Outlets outlets(actual);
  return std::equal(
      actual.parameters.end() - ptrdiff_t(parameterCount), actual.parameters.end(),
      declared.parameters.end() - ptrdiff_t(parameterCount),
      [&](const Parameter& ours, const Parameter& theirs) { return parameterHonours(ours, theirs, outlets); });
}

bool isReadOnlyRefField(Field& field) {
  return isMarked(field.owner().module()->image(), field.token(), "IsReadOnlyAttribute");
}

bool meetsConstraints(Type& type) {
  if (type.element() != nullptr) return meetsConstraints(*type.element());
  const types::TypeList arguments = type.typeArguments();
  return arguments.empty() ||
         (types::satisfiesConstraints(type) &&
          std::all_of(arguments.begin(), arguments.end(), [](Type* argument) { return meetsConstraints(*argument); }));
}

Contract readContract(Method& method, bool hasRefSafetyRules, Arena& arena) {
  Contract contract = ContractReader(method, hasRefSafetyRules).read(arena);
  const types::TypeList arguments = method.methodArguments();
  contract.meetsConstraints =
      meetsConstraints(method.owner()) && types::satisfiesConstraints(method) &&
      std::all_of(arguments.begin(), arguments.end(), [](Type* argument) { return meetsConstraints(*argument); });
  contract.isUnsafeApi = isUnsafeApi(method);
  recognizeInlineArrayHelper(method, contract);
  return contract;
}

bool hasRefSafetyRules(const types::Module& module) {
  return isMarked(module.image(), {metadata::Table::Module, 1}, "RefSafetyRulesAttribute");
}

}  // namespace cilbridge::verifier
