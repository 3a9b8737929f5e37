#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "runtime/vm/il_source.h"

namespace cilbridge::corelib {

// What stands behind CoreLib's private methods, by name: tokens change with every patch of the framework.
//
// An address is `vm::guarded<&function>` of `R function(vm::Thread&, Args...)`, where Args are the managed parameters,
// `this` first. The call is System V, with structs by value, and the thread stays in managed mode: block only inside a
// NativeScope. A managed `bool` is a C++ `bool`; Interop.BOOL takes four bytes. Names are not copied: pass literals.
//
// A method's name is "Namespace.Type::Name", or "Namespace.Outer+Inner::Name", as its type's definition spells it.
// `parameters` tells overloads apart by their parameter types' simple names, such as "Int32,Object&,Byte*,Char[]". An
// entry without it serves every overload that has none of its own.
class EntryPoints {
 public:
  using BodyBuilder = std::unique_ptr<vm::IlSource> (*)(vm::Thread& thread, types::Method& method);

  enum class Kind : uint8_t { FCall, QCall, Replacement };

  struct Address {
    Address(const void* address) : value(address) {}
    Address(const void* (*guarded)()) : value(guarded()) {}

    const void* value;
  };

  struct Entry {
    Kind kind;
    const char* parameters;  // null for every overload
    const void* address;
    BodyBuilder builder;
  };
  using Table = std::unordered_multimap<std::string_view, Entry>;

  // A method that is flagged InternalCall.
  void fcall(std::string_view method, Address address, const char* parameters = nullptr);
  // A P/Invoke into "QCall", by the name that it imports.
  void qcall(std::string_view entryPoint, Address address);
  // Gives any method of CoreLib, extern or not, an IL body of ours. A builder that returns null leaves it as it is.
  void replace(std::string_view method, BodyBuilder builder, const char* parameters = nullptr);

  [[nodiscard]] const Entry* findMethod(types::Method& method) const;
  [[nodiscard]] const Entry* findQCall(std::string_view entryPoint) const;
  [[nodiscard]] const Table& table() const { return table_; }

 private:
  Table table_;
};

// The method's name and parameters, as the table spells them.
std::string entryNameOf(types::Method& method);
std::string entryParametersOf(types::Method& method);

// The name that a QCall imports. Empty for any other method.
std::string_view qcallNameOf(types::Method& method);

}  // namespace cilbridge::corelib
