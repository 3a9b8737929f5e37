#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cilbridge::resolver {

// What to pass to dlopen for a library's name, in dotnet's order: each spelling (name.so, libname.so, name, libname)
// in each of the absolute `directories`, and then alone, for the system's search.
std::vector<std::string> nativeProbingOrder(std::string_view name, const std::vector<std::string>& directories);

}  // namespace cilbridge::resolver
