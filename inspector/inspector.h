#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "inspector/output.h"
#include "metadata/image.h"

// Listings of one image. Each throws BadImage when it meets what is malformed.
namespace cilbridge::inspector {

void writeManifest(const metadata::Image& image, Output& output);
void writeReferences(const metadata::Image& image, Output& output);
void writeResources(const metadata::Image& image, Output& output);

// An empty name stands for everything; see Outline::select for the others. These return whether anything has it.

// A line for each type and member.
bool writeTypes(const metadata::Image& image, std::string_view name, Output& output);
// ILAsm source. A method whose IL is malformed ends in a comment that says so, and the rest is still written.
bool writeIl(const metadata::Image& image, std::string_view name, Output& output);
// The rows of ECMA-335 II.22. The name is a table's, in any case.
bool writeTables(const metadata::Image& image, std::string_view name, Output& output);

// What the listing in JSON shares with these.
std::string entryPointText(const metadata::Image& image);
std::vector<std::string> manifestAttributes(const metadata::Image& image);
std::string homeOf(const metadata::Image& image, metadata::Token fileOrAssemblyRef);
std::vector<metadata::Table> selectTables(const metadata::Tables& tables, std::string_view name);
std::vector<std::string_view> columnNamesOf(metadata::Table table);

}  // namespace cilbridge::inspector
