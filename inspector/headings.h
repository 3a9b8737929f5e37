#pragma once

#include <string>

#include "inspector/names.h"

// The first line of each declaration, in ILAsm's syntax.
namespace cilbridge::inspector {

std::string classHeading(const Names& names, Token typeDef);
std::string fieldHeading(const Names& names, Token field);
std::string methodHeading(const Names& names, Token methodDef);
std::string propertyHeading(const Names& names, Token property);
std::string eventHeading(const Names& names, Token event);

std::string dataLabel(uint32_t rva);

}  // namespace cilbridge::inspector
