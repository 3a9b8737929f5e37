#pragma once

#include <string_view>

#include "runtime/types/module.h"
#include "runtime/vm/thread.h"

// Cilbridge.dll, as C++ sees it. What is missing there throws Error.
namespace cilbridge::remoting {

inline constexpr std::string_view kLibraryName = "Cilbridge";

// A type of the namespace Cilbridge, instantiated if there are arguments.
types::Type& libraryType(vm::Thread& thread, std::string_view name, types::TypeList arguments = {});
types::Method& libraryMethod(types::Type& type, std::string_view name);

// The name of a type's definition, as in "System.Collections.Generic.List`1".
std::string definitionNameOf(types::Type& type);
bool isFrameworkType(types::Type& type);
bool isFrameworkType(types::Type& type, std::string_view nameSpace, std::string_view name);
bool isPublic(const types::Method& method);

// A type by its name as Type.ToString() writes it, "Ns.Outer+Inner". Null if there is none; it finds no instantiations.
types::Type* findTypeByName(types::Assembly& assembly, std::string_view name);

}  // namespace cilbridge::remoting
