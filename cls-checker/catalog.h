#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace cilbridge::cls {

// The rules that can be decided from a binary, by their numbers in ECMA-335 I.11.
enum class Rule : uint8_t {
  NoOptingBackIn = 2,
  NoBoxedTypes = 3,
  Identifiers = 4,
  DistinctKinds = 5,
  DistinctNames = 6,
  EnumShape = 7,
  EnumConstants = 9,
  OverrideAccess = 10,
  SignatureTypes = 11,
  VisibleTypes = 12,
  LiteralTypes = 13,
  NoTypedReferences = 14,
  DefaultConvention = 15,
  Arrays = 16,
  NoPointers = 17,
  ImplementableInterfaces = 18,
  NoInterfaceStatics = 19,
  ImplementableClasses = 20,
  BaseConstructorFirst = 21,
  ConstructOnce = 22,
  CompliantBase = 23,
  PropertySpecialName = 24,
  UniformAccessors = 26,
  PropertySignatures = 27,
  PropertyNames = 28,
  EventSpecialName = 29,
  EventAccess = 30,
  EventPairs = 31,
  EventSignatures = 32,
  EventNames = 33,
  AttributeArguments = 34,
  NoRequiredModifiers = 35,
  NoGlobals = 36,
  OnlyMethodsOverloaded = 37,
  Overloads = 38,
  OnlyExceptionsThrown = 40,
  AttributeBase = 41,
  NestedParameters = 42,
  ArityInNames = 43,
  RedeclaredConstraints = 44,
  ConstraintTypes = 45,
  ProtectedPerInstantiation = 46,
};

// The code of a finding about a reference that cannot be found. Its rule number is 0.
inline constexpr std::string_view kUnresolvedCode = "unresolved";

struct RuleText {
  int number;
  std::string_view demand;
  std::string_view harm;  // for a consumer; empty if the rule cannot be checked
  std::string_view fix;
  std::string_view treatment;  // how it is applied, or why it cannot be

  bool isChecked() const { return !harm.empty(); }
};

std::span<const RuleText> allRules();  // all 48
const RuleText& textOf(Rule rule);
std::string codeOf(Rule rule);  // "CLS11"

// Takes "11", "CLS11" or "all". Throws Usage if there is no such rule.
std::string explain(std::string_view rule);

}  // namespace cilbridge::cls
