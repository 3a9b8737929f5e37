#include "host/host.h"

#include <gmock/gmock.h>

#include "metadata/error.h"
#include "registry-free-resolver/framework.h"

namespace cilbridge::host {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string frameworkFile(const std::string& name) {
  return resolver::findFramework(resolver::FrameworkSearch::fromEnvironment()).directory + "/" + name;
}

auto running(const Options& options) {
  return [options] { Host(options).run({}); };
}

TEST(Host, NamesAMissingProgram) {
  EXPECT_THAT(running({.assemblyPath = "/nowhere/App.dll"}), ThrowsMessage<Error>(HasSubstr("/nowhere/App.dll")));
}

TEST(Host, NamesAFileThatIsNoAssembly) {
  EXPECT_THAT(running({.assemblyPath = frameworkFile("libSystem.Native.so")}),
              ThrowsMessage<Error>(HasSubstr("libSystem.Native.so")));
}

TEST(Host, RefusesToRunALibrary) {
  EXPECT_THAT(running({.assemblyPath = frameworkFile("System.Console.dll")}),
              ThrowsMessage<Error>(HasSubstr("has no entry point")));
}

TEST(Host, NamesAFrameworkFolderThatHasNoFramework) {
  EXPECT_THAT(running({.assemblyPath = frameworkFile("System.Console.dll"), .frameworkPath = "/nowhere/dotnet"}),
              ThrowsMessage<Error>(HasSubstr("/nowhere/dotnet")));
}

}  // namespace
}  // namespace cilbridge::host
