#include "inspector/headings.h"

#include <fmt/core.h>

#include "inspector/literals.h"
#include "inspector/marshal_clause.h"
#include "metadata/attributes.h"

namespace cilbridge::inspector {
namespace {

std::string typeWords(uint32_t flags) {
  using A = metadata::TypeAttributes;
  return flagWords(flags, {{"interface", A::kInterface},
                           {"private", A::kNotPublic, A::kVisibilityMask},
                           {"public", A::kPublic, A::kVisibilityMask},
                           {"nested public", A::kNestedPublic, A::kVisibilityMask},
                           {"nested private", A::kNestedPrivate, A::kVisibilityMask},
                           {"nested family", A::kNestedFamily, A::kVisibilityMask},
                           {"nested assembly", A::kNestedAssembly, A::kVisibilityMask},
                           {"nested famandassem", A::kNestedFamAndAssem, A::kVisibilityMask},
                           {"nested famorassem", A::kNestedFamOrAssem, A::kVisibilityMask},
                           {"auto", A::kAutoLayout, A::kLayoutMask},
                           {"sequential", A::kSequentialLayout, A::kLayoutMask},
                           {"explicit", A::kExplicitLayout, A::kLayoutMask},
                           {"ansi", A::kAnsiClass, A::kStringFormatMask},
                           {"unicode", A::kUnicodeClass, A::kStringFormatMask},
                           {"autochar", A::kAutoClass, A::kStringFormatMask},
                           {"abstract", A::kAbstract},
                           {"sealed", A::kSealed},
                           {"import", A::kImport},
                           {"serializable", A::kSerializable},
                           {"beforefieldinit", A::kBeforeFieldInit},
                           {"specialname", A::kSpecialName},
                           {"rtspecialname", A::kRtSpecialName}});
}

// Fields and methods encode it alike.
std::string accessWord(uint32_t flags) {
  using A = metadata::MethodAttributes;
  return flagWords(flags, {{"privatescope", A::kCompilerControlled, A::kMemberAccessMask},
                           {"private", A::kPrivate, A::kMemberAccessMask},
                           {"famandassem", A::kFamAndAssem, A::kMemberAccessMask},
                           {"assembly", A::kAssembly, A::kMemberAccessMask},
                           {"family", A::kFamily, A::kMemberAccessMask},
                           {"famorassem", A::kFamOrAssem, A::kMemberAccessMask},
                           {"public", A::kPublic, A::kMemberAccessMask}});
}

std::string methodWords(uint32_t flags) {
  using A = metadata::MethodAttributes;
  return accessWord(flags) + flagWords(flags, {{"hidebysig", A::kHideBySig},
                                               {"specialname", A::kSpecialName},
                                               {"rtspecialname", A::kRtSpecialName},
                                               {"static", A::kStatic},
                                               {"newslot", A::kNewSlot},
                                               {"strict", A::kStrict},
                                               {"abstract", A::kAbstract},
                                               {"virtual", A::kVirtual},
                                               {"final", A::kFinal},
                                               {"reqsecobj", A::kRequireSecObject}});
}

std::string implementationWords(uint32_t flags) {
  using A = metadata::MethodImplAttributes;
  std::string words = flagWords(flags, {{"cil", A::kIl, A::kCodeTypeMask},
                                        {"native", A::kNative, A::kCodeTypeMask},
                                        {"optil", A::kOptIl, A::kCodeTypeMask},
                                        {"runtime", A::kRuntime, A::kCodeTypeMask},
                                        {"managed", 0, A::kUnmanaged},
                                        {"unmanaged", A::kUnmanaged},
                                        {"forwardref", A::kForwardRef},
                                        {"preservesig", A::kPreserveSig},
                                        {"internalcall", A::kInternalCall},
                                        {"synchronized", A::kSynchronized},
                                        {"noinlining", A::kNoInlining},
                                        {"nooptimization", A::kNoOptimization},
                                        {"aggressiveinlining", A::kAggressiveInlining},
                                        {"aggressiveoptimization", A::kAggressiveOptimization},
                                        {"async", A::kAsync}});
  words.pop_back();
  return words;
}

std::string importClause(const metadata::Image& image, Token method) {
  using A = metadata::PInvokeAttributes;
  const std::optional<metadata::ImplMapRow> import = image.implMapOf(method);
  if (!import) return {};
  std::string words = flagWords(import->flags, {{"nomangle", A::kNoMangle},
                                                {"ansi", A::kCharSetAnsi, A::kCharSetMask},
                                                {"unicode", A::kCharSetUnicode, A::kCharSetMask},
                                                {"autochar", A::kCharSetAuto, A::kCharSetMask},
                                                {"lasterr", A::kSupportsLastError},
                                                {"winapi", A::kCallConvPlatformApi, A::kCallConvMask},
                                                {"cdecl", A::kCallConvCdecl, A::kCallConvMask},
                                                {"stdcall", A::kCallConvStdcall, A::kCallConvMask},
                                                {"thiscall", A::kCallConvThiscall, A::kCallConvMask},
                                                {"fastcall", A::kCallConvFastcall, A::kCallConvMask},
                                                {"bestfit:on", A::kBestFitEnabled},
                                                {"bestfit:off", A::kBestFitDisabled},
                                                {"charmaperror:on", A::kThrowOnUnmappableCharEnabled},
                                                {"charmaperror:off", A::kThrowOnUnmappableCharDisabled}});
  if (!words.empty()) words.pop_back();
  return fmt::format("pinvokeimpl({} as {} {}) ", quotedText(image.moduleRef(import->importScope).name),
                     quotedText(import->importName), words);
}

std::string genericParameterList(const Names& names, Token owner) {
  using A = metadata::GenericParamAttributes;
  const metadata::Image& image = names.image();
  std::vector<std::string> parameters;
  for (const Token token : image.genericParamsOf(owner)) {
    const metadata::GenericParamRow row = image.genericParam(token);
    std::vector<std::string> constraints;
    for (const Token constraint : image.constraintsOf(token)) {
      constraints.push_back(names.type(image.genericParamConstraint(constraint).constraint));
    }
    std::string text = flagWords(row.flags, {{"+", A::kCovariant},
                                             {"-", A::kContravariant},
                                             {"class", A::kReferenceTypeConstraint},
                                             {"valuetype", A::kNotNullableValueTypeConstraint},
                                             {"byreflike", A::kAllowByRefLike},
                                             {".ctor", A::kDefaultConstructorConstraint}});
    if (!constraints.empty()) text += fmt::format("({}) ", joined(constraints));
    parameters.push_back(text + identifier(row.name));
  }
  return parameters.empty() ? "" : fmt::format("<{}>", joined(parameters));
}

void nameParameters(const metadata::Image& image, Token method, Names::Signature& signature) {
  using A = metadata::ParamAttributes;
  for (const Token token : image.paramsOf(method)) {
    const metadata::ParamRow row = image.param(token);
    if (row.sequence > signature.parameters.size()) continue;
    std::string& text = row.sequence == 0 ? signature.result : signature.parameters[row.sequence - 1];
    if (const std::string marshal = marshalClause(image, token); !marshal.empty()) text.append(" ").append(marshal);
    if (row.sequence == 0) continue;
    text.insert(0, flagWords(row.flags, {{"[in]", A::kIn}, {"[out]", A::kOut}, {"[opt]", A::kOptional}}));
    if (!row.name.empty()) text.append(" ").append(identifier(row.name));
  }
}

// Properties and events encode these alike.
std::string specialWords(uint32_t flags) {
  using A = metadata::PropertyAttributes;
  return flagWords(flags, {{"specialname", A::kSpecialName}, {"rtspecialname", A::kRtSpecialName}});
}

}  // namespace

std::string dataLabel(uint32_t rva) { return fmt::format("D_{:08X}", rva); }

std::string classHeading(const Names& names, Token typeDef) {
  const metadata::Image& image = names.image();
  const metadata::TypeDefRow row = image.typeDef(typeDef);
  std::string text = fmt::format(".class {}{}{}", typeWords(row.flags), names.declaredName(typeDef),
                                 genericParameterList(names, typeDef));
  if (!row.extends.isNil()) text += " extends " + names.type(row.extends);
  std::vector<std::string> interfaces;
  for (const Token token : image.interfaceImplsOf(typeDef))
    interfaces.push_back(names.type(image.interfaceImpl(token).interface));
  return interfaces.empty() ? text : fmt::format("{} implements {}", text, joined(interfaces));
}

std::string fieldHeading(const Names& names, Token field) {
  using A = metadata::FieldAttributes;
  const metadata::Image& image = names.image();
  const metadata::FieldRow row = image.field(field);
  std::string text = ".field ";
  if (const auto offset = image.fieldOffsetOf(field)) text += fmt::format("[{}] ", *offset);
  text += accessWord(row.flags) + flagWords(row.flags, {{"static", A::kStatic},
                                                        {"initonly", A::kInitOnly},
                                                        {"literal", A::kLiteral},
                                                        {"notserialized", A::kNotSerialized},
                                                        {"specialname", A::kSpecialName},
                                                        {"rtspecialname", A::kRtSpecialName}});
  if (const std::string marshal = marshalClause(image, field); !marshal.empty()) text += marshal + ' ';
  text += fmt::format("{} {}", names.fieldType(row.signature), identifier(row.name));
  if (const auto rva = image.fieldRvaOf(field)) text += " at " + dataLabel(*rva);
  if (const auto constant = image.constantOf(field)) text += " = " + constantLiteral(*constant, image.path());
  return text;
}

std::string methodHeading(const Names& names, Token methodDef) {
  const metadata::MethodDefRow row = names.image().methodDef(methodDef);
  Names::Signature signature = names.signature(row.signature);
  nameParameters(names.image(), methodDef, signature);
  return fmt::format(".method {}{}{}{} {}{}({}) {}", methodWords(row.flags), importClause(names.image(), methodDef),
                     signature.convention, signature.result, methodIdentifier(row.name),
                     genericParameterList(names, methodDef), joined(signature.parameters),
                     implementationWords(row.implFlags));
}

std::string propertyHeading(const Names& names, Token property) {
  const metadata::PropertyRow row = names.image().property(property);
  const Names::Signature signature = names.signature(row.signature);
  return fmt::format(".property {}{}{} {}({})", specialWords(row.flags), signature.convention, signature.result,
                     identifier(row.name), joined(signature.parameters));
}

std::string eventHeading(const Names& names, Token event) {
  const metadata::EventRow row = names.image().event(event);
  return fmt::format(".event {}{}{}", specialWords(row.flags),
                     row.eventType.isNil() ? "" : names.type(row.eventType) + ' ', identifier(row.name));
}

}  // namespace cilbridge::inspector
