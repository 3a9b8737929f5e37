#include "cls-checker/catalog.h"

#include <array>
#include <charconv>

#include "metadata/error.h"
#include "metadata/text.h"

namespace cilbridge::cls {
namespace {

constexpr std::array<RuleText, 48> kRules = {{
    {1, "Only what other assemblies can see is subject to the rules.", "", "",
     "It sets the scope: public and protected items, at every level of nesting, that are not marked "
     "`CLSCompliant(false)`."},
    {2, "Nothing inside a non-compliant type claims compliance.",
     "A language that cannot use the type cannot reach the member, whatever its mark promises.",
     "Remove the mark, or make the type compliant.", ""},
    {3, "Signatures do not use the boxed form of a value type.", "C#, Visual Basic and F# cannot name a boxed type.",
     "Use the value type itself, System.ValueType, System.Enum or object.", ""},
    {4, "Names are Unicode identifiers in form NFC, and differ by more than case.",
     "Some languages cannot write such a name; Visual Basic ignores case, and can use neither of two names that differ "
     "only in it.",
     "Rename it: start with a letter, go on with letters, digits and underscores, and differ by more than case.",
     "Covers namespaces, types and members, also against inherited ones; not parameters. Names that start with `<` are "
     "the compiler's own, and are skipped."},
    {5, "In one scope, a name does not serve two kinds of item.",
     "A language with one table of names cannot tell which is meant.", "Rename one of them.",
     "Hiding an inherited member of another kind is accepted."},
    {6, "Fields and types have unique names; other members differ by more than their result.",
     "Most languages choose by name and arguments alone, so each use is ambiguous.", "Rename one of them.",
     "Conversion operators may differ in their result."},
    {7, "An enum rests on byte, short, int or long, in an `rtspecialname` field called `value__`.",
     "A language that lacks the underlying type, or does not find it, cannot use the enum.",
     "Base it on byte, short, int or long, held in an rtspecialname field value__, or mark it [CLSCompliant(false)].",
     ""},
    {8, "An enum is plain or flags, and may hold values that have no name.", "", "", "It forbids nothing."},
    {9, "The constants of an enum have the enum's type.", "Compilers do not take it for a value of the enum.",
     "Give the constant the enum's type.", ""},
    {10, "An override keeps the accessibility that it inherits.",
     "C# and Visual Basic cannot change accessibility in an override, so they may be unable to override it again.",
     "Give it the accessibility of the method that it overrides.",
     "`protected internal` from another assembly may become `protected`."},
    {11, "Every type in a signature is compliant, type arguments too.",
     "A language need not have that type, and then cannot use the member.",
     "Use a compliant type (long for uint, int for ushort), or mark the member [CLSCompliant(false)] and offer an "
     "alternative.",
     "`sbyte`, `ushort`, `uint`, `ulong` and `nuint` are not compliant, nor is a type from an unmarked assembly. Also "
     "covers the types of properties and array elements."},
    {12, "Whoever can use a member can see every type in its signature.",
     "A consumer can see the member but cannot name what it takes or gives.",
     "Make the type as accessible as the member, or hide the member.", ""},
    {13, "A literal's stored value has exactly the type of its field.",
     "Compilers copy the stored value into their callers, and need not convert it.",
     "Store the value with the field's own type.",
     "Accepts null, and an `int32` for an `nint`, since metadata has no other way to store them."},
    {14, "No typed references.", "Few languages can make a TypedReference.",
     "Take an object or a generic ref parameter, or mark the member [CLSCompliant(false)].", ""},
    {15, "Only the default calling convention, so no vararg.", "Visual Basic and F# cannot make such a call.",
     "Take a params array, or mark the member [CLSCompliant(false)].", ""},
    {16, "Arrays start at zero; overloads do not hinge on rank or on arrays of arrays.",
     "A language may have only zero-based arrays, and may choose overloads by named element types alone.",
     "Start every dimension at zero, and give such overloads different names.",
     "A non-compliant element is reported under rule 11."},
    {17, "No unmanaged pointers.", "Visual Basic has no pointers, and cannot use the member.",
     "Use IntPtr, a ref parameter or a delegate, or mark the member [CLSCompliant(false)].",
     "Function pointers count."},
    {18, "An interface can be implemented without writing a non-compliant method.",
     "A language that cannot write that member cannot implement the interface.",
     "Give the member a default body, move it to another interface, or mark the interface [CLSCompliant(false)].",
     "Reports abstract members marked false, and non-compliant base interfaces. A class may implement such an "
     "interface."},
    {19, "Interfaces have no static methods and no fields.", "A language need not have a way to reach it.",
     "Move it to a static class, or mark it [CLSCompliant(false)].",
     "Static abstract and static virtual members, and default bodies, are accepted."},
    {20, "No class forces its heirs to implement a non-compliant member.",
     "A language that cannot write that member cannot derive from the class.",
     "Make it virtual with a default body, or mark the class [CLSCompliant(false)].", ""},
    {21, "A constructor runs a base constructor before it touches inherited state.",
     "A base class written in another language meets its state used before it has set it up.",
     "Call a base constructor first, on every path.",
     "Follows `this` through the IL. A constructor may set its own fields first."},
    {22, "A constructor runs only to create an object, and only once.",
     "Classes in other languages rely on their constructors running once.",
     "Create a new object, or move the shared work into an ordinary method.",
     "Follows `this` through the IL. Value types are exempt."},
    {23, "A compliant class has a compliant base.",
     "A language that cannot use the base class cannot use what is inherited from it.",
     "Derive from a compliant class, or mark this one [CLSCompliant(false)].", ""},
    {24, "Property accessors are `specialname`.",
     "Compilers may offer the accessor as a plain method, or ignore the property.",
     "Mark the accessor specialname, or mark the property [CLSCompliant(false)].", ""},
    {25, "Withdrawn: it tied the accessibility of accessors to their property.", "", "",
     "The standard no longer has it."},
    {26, "The accessors of a property are all static, all virtual or all neither.",
     "Languages put these modifiers on the whole property, so they cannot use or override this one.",
     "Make the accessors alike.",
     "`virtual final`, as on an accessor that implements an interface, counts as not virtual."},
    {27, "Accessors agree with their property, which takes no index by reference.",
     "Compilers refuse a property whose accessors they cannot call in the usual way.",
     "Take indexes by value; return the property's type from the getter, and take it last in the setter.",
     "Returning by reference is accepted. A non-compliant type is reported under rule 11."},
    {28, "A property has an accessor, called `get_X` or `set_X`.",
     "A language without properties finds accessors by these names.", "Give property X an accessor get_X or set_X.",
     ""},
    {29, "Event accessors are `specialname`.",
     "Compilers may offer the accessor as a plain method, or ignore the event.", "Mark the accessor specialname.", ""},
    {30, "The accessors of an event share one accessibility.",
     "A consumer may be able to subscribe but not to unsubscribe, or the reverse.",
     "Give add and remove the same accessibility.",
     "Compares add and remove only, since Visual Basic makes `raise_X` private."},
    {31, "An event has both add and remove, or neither.", "Compilers refuse an event that lacks one of them.",
     "Add the missing accessor.", ""},
    {32, "Add and remove each take one parameter of the event's type, which is a delegate.",
     "A language's own syntax for events cannot subscribe to it.",
     "Give the event a delegate type, and make add and remove take just that.", ""},
    {33, "Event accessors are called `add_X`, `remove_X` and `raise_X`.",
     "A language without events finds accessors by these names.",
     "Name the accessors of event X add_X, remove_X and raise_X.", ""},
    {34, "Attribute arguments are Type, string, char, bool, compliant integers, floats or compliant enums.",
     "A language need not be able to write or read other arguments.",
     "Use a constructor that takes only Type, string, char, bool, byte, short, int, long, float, double or compliant "
     "enums.",
     "Skips attributes on parameters and those from `System.Runtime.CompilerServices`. An `object` is judged by its "
     "value. An attribute class with visible constructors needs a usable one."},
    {35, "No required modifiers (`modreq`).", "A compiler that does not know the modifier must refuse the member.",
     "Remove the modifier (put a property in front of a volatile field), or mark the member [CLSCompliant(false)].",
     "Accepts those that compilers add for `init`, `in`, `ref readonly` and `unmanaged`. Reports `volatile`."},
    {36, "No global fields or methods.", "C# and Visual Basic cannot name a member that has no type.",
     "Move it into a class.", ""},
    {37, "Only methods and properties are overloaded.", "Languages choose an event by its name alone.",
     "Rename one of them.", "Two fields of one name are reported under rule 6."},
    {38, "Overloads differ in the number or types of parameters, not merely in `ref` or modifiers.",
     "Visual Basic writes both calls alike, so it finds them ambiguous.",
     "Rename one of them, or mark one [CLSCompliant(false)].",
     "Also against inherited members. Generic arity tells overloads apart."},
    {39, "A conversion operator has an equivalent that needs no operator support.", "", "",
     "Any method or constructor might be the equivalent."},
    {40, "Only exceptions are thrown.", "Most languages can catch only what derives from System.Exception.",
     "Throw an exception that carries the value.",
     "Reported only where the IL shows that the operand cannot be an exception."},
    {41, "Attribute classes derive from `System.Attribute`.",
     "Other compilers cannot apply it, and reflection may refuse to read it.",
     "Derive the attribute's class from System.Attribute.", ""},
    {42, "A nested type repeats the type parameters of its enclosing type.",
     "C# and Visual Basic pass the enclosing type's arguments on to it, so they cannot name it.",
     "Redeclare the enclosing type's parameters first, in order.", ""},
    {43, "A generic type's name ends in a backtick and the number of parameters that it adds.",
     "Compilers look generic types up by that suffix, and may not find this one.", "Rename the type as shown.", ""},
    {44, "The constraints of a generic type imply those that its base and interfaces need.",
     "Consumers' compilers accept type arguments that then fail to load.", "Add the constraint.",
     "A constraint that differs only in a variant type argument is taken to be met."},
    {45, "Constraint types are compliant.", "A language that cannot use that type cannot meet the constraint.",
     "Constrain by a compliant type, or mark this [CLSCompliant(false)].", ""},
    {46, "Each instantiation of a generic type has its own protected members.",
     "An heir of one instantiation cannot name the protected types of another.",
     "Use the nested type of the same instantiation, or make it public.", ""},
    {47, "An abstract or virtual generic method has a concrete default somewhere.", "", "",
     "The default may be in another assembly."},
    {48, "Overloads that coincide under some instantiation mean the same.", "", "", "It is about meaning."},
}};

std::string explanationOf(const RuleText& rule) {
  const std::string heading = fmt::format("CLS rule {}: {}\n", rule.number, rule.demand);
  if (!rule.isChecked()) return fmt::format("{}  Never reported. {}\n", heading, rule.treatment);
  const std::string text = fmt::format("{}  Why: {}\n  Fix: {}\n", heading, rule.harm, rule.fix);
  return rule.treatment.empty() ? text : fmt::format("{}  How it is checked: {}\n", text, rule.treatment);
}

}  // namespace

std::span<const RuleText> allRules() { return kRules; }
const RuleText& textOf(Rule rule) { return kRules.at(static_cast<size_t>(rule) - 1); }
std::string codeOf(Rule rule) { return fmt::format("CLS{}", static_cast<int>(rule)); }

std::string explain(std::string_view rule) {
  const std::string word = toLowerAscii(rule);
  if (word == "all") {
    std::string text;
    for (const RuleText& each : kRules) text += explanationOf(each);
    return text;
  }
  if (word == kUnresolvedCode || word == "0") {
    return "unresolved: a referenced assembly or type was not found, so what depends on it was not judged.\n"
           "  Fix: Pass --reference with the assembly, or with a folder or package that holds it.\n";
  }
  const std::string_view digits = std::string_view(word).substr(word.starts_with("cls") ? 3 : 0);
  size_t number = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, number).ptr != end || number < 1 || number > kRules.size()) {
    fail(ErrorKind::Usage, "there is no rule '{}': give a number from 1 to {}, or 'all'", rule, kRules.size());
  }
  return explanationOf(kRules[number - 1]);
}

}  // namespace cilbridge::cls
