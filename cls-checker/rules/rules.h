#pragma once

#include "cls-checker/rules/context.h"

// A file each. They are given only what is visible and compliant.
namespace cilbridge::cls {

// names.cpp: rules 4 to 6 and 37.
void checkTopLevelNames(Context& context, const std::vector<const Definition*>& types);
void checkMemberNames(Context& context, const Definition& type);

// overloads.cpp: rules 6, 16 and 38.
void checkOverloads(Context& context, const Definition& type);

// signatures.cpp: rules 3, 11, 12, 14 to 17, 35 and 46.
void checkSignature(Context& context, const Item& member);
// For a base type or constraint: the part that is not compliant, and why. Nothing if all is well.
std::optional<std::string> whyNotCompliant(Context& context, const Type& type, const Item& user);

// constants.cpp: rules 7, 9 and 13.
void checkEnum(Context& context, const Definition& type);
void checkLiteral(Context& context, const Item& field);

// inheritance.cpp: rules 10, 18, 19, 20 and 23.
void checkSupertypes(Context& context, const Definition& type);
void checkOverrides(Context& context, const Definition& type);
void checkBurdenOnImplementers(Context& context, const Item& member);  // which may be marked false

// accessors.cpp: rules 24 and 26 to 33.
void checkProperty(Context& context, const Item& property);
void checkEvent(Context& context, const Item& event);

// attributes.cpp: rules 34 and 41.
void checkAttributeClass(Context& context, const Definition& type);
void checkAppliedAttributes(Context& context, const Item& item);

// generics.cpp: rules 42 to 45.
void checkGenericType(Context& context, const Definition& type);
void checkConstraintTypes(Context& context, const Item& typeOrMethod);

// bodies.cpp: rules 21, 22 and 40.
void checkBodies(Context& context, const Item& member);

// The types that a consumer inherits members from, nearest first, without the type itself.
std::vector<const Type*> inheritedScopes(Context& context, const Definition& type);

}  // namespace cilbridge::cls
