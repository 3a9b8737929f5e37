#include "fixture.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace cilbridge::types {

namespace fs = std::filesystem;

namespace {

resolver::Framework installedFramework() {
  return resolver::findFramework(resolver::FrameworkSearch::fromEnvironment());
}

// The framework is in ROOT/shared/NAME/VERSION.
fs::path dotnetRoot() { return fs::path(installedFramework().directory).parent_path().parent_path().parent_path(); }

fs::path findCompiler() {
  for (const fs::directory_entry& sdk : fs::directory_iterator(dotnetRoot() / "sdk")) {
    if (sdk.path().filename().string().starts_with("10.")) return sdk.path() / "Roslyn/bincore/csc.dll";
  }
  throw std::runtime_error("the tests need the .NET 10 SDK");
}

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(testing::TempDir() + "cilbridge-types-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace

void TypesTest::runDotnet(const std::vector<std::string>& arguments) {
  std::string program = "dotnet";
  std::vector<std::string> copies = arguments;
  std::vector<char*> argv = {program.data()};
  for (std::string& argument : copies) argv.push_back(argument.data());
  argv.push_back(nullptr);
  pid_t child = 0;
  int status = 0;
  if (posix_spawnp(&child, program.c_str(), nullptr, nullptr, argv.data(), environ) != 0 ||
      waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error("dotnet " + arguments.front() + " failed");
  }
}

const std::string& TypesTest::programFolder() {
  static const TemporaryFolder kFolder;
  static const std::string kPath = [] {
    const std::string& out = kFolder.path();
    const std::string sources = fs::path(__FILE__).parent_path() / "programs";
    const auto compile = [](std::vector<std::string> arguments) {
      arguments.insert(arguments.begin(), {findCompiler(), "-nologo", "-noconfig", "-unsafe", "-warn:0"});
      for (const char* name : {"System.Private.CoreLib", "System.Runtime", "System.Linq"}) {
        arguments.push_back("-reference:" + installedFramework().directory + "/" + name + ".dll");
      }
      runDotnet(arguments);
    };
    compile({"-target:library", "-out:" + out + "/Library.dll", sources + "/Library.cs"});
    compile({"-reference:" + out + "/Library.dll", "-out:" + out + "/Samples.dll", sources + "/Samples.cs",
             sources + "/Oracle.cs"});
    fs::create_directory(out + "/stand-ins");
    compile({"-target:library", "-out:" + out + "/stand-ins/Samples.dll", sources + "/StandIns.cs"});
    compile({"-target:library", "-define:SECOND", "-reference:" + out + "/stand-ins/Samples.dll",
             "-out:" + out + "/Library.dll", sources + "/Library.cs"});
    std::ofstream(out + "/Samples.runtimeconfig.json")
        << R"({"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}}})";
    return out;
  }();
  return kPath;
}

TypesTest::TypesTest()
    : resolver(resolver::ResolverOptions{programFolder() + "/Samples.dll"}),
      system(resolver),
      samples(system.defaultContext().loadFile(resolver.applicationPath())) {}

Type& TypesTest::type(std::string_view fullName) {
  Type* found = nullptr;
  if (const size_t plus = fullName.rfind('+'); plus != std::string_view::npos) {
    Type& enclosing = type(fullName.substr(0, plus));
    found = enclosing.module()->findNestedType(enclosing, fullName.substr(plus + 1));
  } else {
    const size_t dot = fullName.rfind('.');
    const std::string_view nameSpace = fullName.substr(0, dot);
    Assembly& home = nameSpace.starts_with("System") ? system.coreLib()
                     : nameSpace == "Library"        ? bind("Library")
                                                     : samples;
    found = home.findType(nameSpace, fullName.substr(dot + 1));
  }
  if (found == nullptr) throw std::runtime_error("there is no type " + std::string(fullName));
  return *found;
}

Type& TypesTest::constructed(std::string_view fieldName) {
  return samples.findType("", "Constructed")->findField(fieldName)->type();
}

}  // namespace cilbridge::types
