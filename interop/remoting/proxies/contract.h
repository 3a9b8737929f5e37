#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "interop/remoting/proxies/struct_layout.h"
#include "runtime/types/method.h"

namespace cilbridge::remoting {

// Primitives, enums, strings, and vectors of any of these or of such vectors.
bool isTransferable(types::Type& type);
Width widthOf(types::Type& transferable);

// Transferable values as the fields of one Cap'n Proto struct.
struct StructPlan {
  static StructPlan of(std::vector<types::Type*> types);

  std::vector<types::Type*> types;
  StructLayout layout;
};

// How one interface method travels. On the wire it is method 0 of a Cap'n Proto interface of its own, so that adding or
// moving a method changes no other.
struct MethodPlan {
  static MethodPlan of(types::Method& method);

  types::Method* method = nullptr;
  std::string name;  // Ns.IName::Method(Parameter,Types)ReturnType
  uint64_t interfaceId = 0;
  std::string obstacle;  // why it cannot be called remotely; if there is one, the struct plans are empty
  StructPlan parameters;
  StructPlan results;
};

// Whether code in any assembly can name it.
bool isPublic(types::Type& type);

// The type if it is an interface, and all that it implements or inherits.
std::vector<types::Type*> interfacesOf(types::Type& type);

// A plan for each public instance method of the interfaces, and for each other one that a class must implement. Throws
// Error if two have the same id.
std::vector<MethodPlan> planMethods(types::TypeList interfaces);

}  // namespace cilbridge::remoting
