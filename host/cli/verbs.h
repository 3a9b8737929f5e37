#pragma once

#include <array>
#include <string_view>

namespace cilbridge::host {

// The table of commands. The man page and the shell's completion are made from the help that it gives.
// tests/docs_test.py runs the examples.
struct Verb {
  std::string_view name;
  std::string_view description;
  std::string_view example;  // the arguments after the name
  std::string_view remark = {};
};

inline constexpr Verb kRunVerb = {"run", "Run a .NET program; all that follows APP.dll is passed to it",
                                  "--stats App.dll input.txt"};
inline constexpr Verb kPrejitVerb = {"prejit", "Store compiled code for an application, so that it starts sooner",
                                     "--run App.dll input.txt"};
inline constexpr Verb kServeVerb = {"serve", "Serve an instance of a class to other processes",
                                    "Bank.dll --type Bank.Branch --listen unix:bank.sock"};
inline constexpr Verb kCallVerb = {"call", "Call a service's method and print the result as JSON, or list its methods",
                                   R"(unix:bank.sock Open '"Ada"' 10000)"};
inline constexpr Verb kSchemaVerb = {"schema",
                                     "Print a .capnp file with which stock Cap'n Proto clients call a service",
                                     "Bank.dll --type Bank.Branch > bank.capnp"};

// The commands that run no managed code. They live in a second program, so that `run` does not load their libraries.
inline constexpr Verb kClsVerb = {"cls", "Check that every .NET language can use a library",
                                  "--format sarif Orders.dll > cls.sarif"};
inline constexpr Verb kVerifyVerb = {"verify", "Check that IL is valid and type-safe",
                                     "plugins/bank/Bank.dll -r Bank.Contract.dll"};
inline constexpr Verb kPinvokeVerb = {"pinvoke", "Check native imports against the libraries that they name",
                                      "App.dll"};
inline constexpr Verb kInspectVerb = {"inspect", "Show an assembly's manifest, types, tables or IL",
                                      "Orders.dll --il Order::FromCache",
                                      "With no option, it shows the manifest, references, resources and types."};
inline constexpr Verb kDepsVerb = {"deps", "Show what an assembly would load, and what is missing or in conflict",
                                   "--format dot App.dll > deps.dot"};
inline constexpr std::array kToolVerbs = {kClsVerb, kVerifyVerb, kPinvokeVerb, kInspectVerb, kDepsVerb};

}  // namespace cilbridge::host
