#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "metadata/error.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/types/field.h"
#include "runtime/types/method.h"
#include "runtime/types/type_system.h"

namespace cilbridge::types {

// A fresh type system, whose application is programs/Samples.cs beside the second version of programs/Library.cs.
class TypesTest : public testing::Test {
 protected:
  TypesTest();

  // The programs are compiled there once, by the SDK that stands beside the framework.
  static const std::string& programFolder();
  static void runDotnet(const std::vector<std::string>& arguments);

  Assembly& bind(std::string_view name) { return system.defaultContext().bind(metadata::AssemblyName::parse(name)); }
  Type& type(std::string_view fullName);          // of the samples, their library or CoreLib; "Outer+Nested" too
  Type& constructed(std::string_view fieldName);  // the type of a field of the sample class Constructed
  static Type& instantiate(Type& definition, std::vector<Type*> arguments) { return definition.instantiate(arguments); }

  resolver::Resolver resolver;
  TypeSystem system;
  Assembly& samples;
};

// The message of the Error of that kind which `action` throws; otherwise what happened instead.
template <class Action>
std::string failureOf(ErrorKind kind, const Action& action) {
  try {
    action();
    return "(no error)";
  } catch (const Error& error) {
    return error.kind() == kind ? error.what() : "(another kind of error)";
  }
}

}  // namespace cilbridge::types
