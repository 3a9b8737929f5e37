#pragma once

#include <array>
#include <string_view>

namespace cilbridge::host {

struct ToolVerb {
  std::string_view name;
  std::string_view description;
};

// The commands that run no managed code. They live in a second program, so that `run` does not load their libraries.
inline constexpr ToolVerb kClsVerb = {"cls", "Check that every .NET language can use a library"};
inline constexpr ToolVerb kVerifyVerb = {"verify", "Check that IL is valid and type-safe"};
inline constexpr ToolVerb kPinvokeVerb = {"pinvoke", "Check native imports against the libraries that they name"};
inline constexpr ToolVerb kInspectVerb = {"inspect", "Show an assembly's manifest, types, tables or IL"};
inline constexpr ToolVerb kDepsVerb = {"deps", "Show what an assembly would load, and what is missing or in conflict"};
inline constexpr std::array kToolVerbs = {kClsVerb, kVerifyVerb, kPinvokeVerb, kInspectVerb, kDepsVerb};

}  // namespace cilbridge::host
