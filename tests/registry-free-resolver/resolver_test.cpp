#include "registry-free-resolver/resolver.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "../metadata/test_support.h"
#include "metadata/text.h"
#include "registry-free-resolver/config_file.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/json_text.h"
#include "registry-free-resolver/native_probing.h"

namespace cilbridge::resolver {
namespace {

using metadata::AssemblyName;
using metadata::failsWith;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kCoreFolder = "dotnet/shared/Microsoft.NETCore.App/10.0.3";

// A scratch folder with a small framework in dotnet/ and an application in app/.
class ResolverTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "cilbridge-resolver-XXXXXX";
    ASSERT_NE(::mkdtemp(pattern.data()), nullptr);
    root_ = std::filesystem::canonical(pattern);
    install("dotnet", "10.0.3", 10);
    writeAssembly(kCoreFolder + "/System.Json.dll", 10);
    writeAssembly("app/App.dll", 1);
  }
  void TearDown() override { std::filesystem::remove_all(root_); }

  std::string at(std::string_view path) const { return joinPath(root_, path); }

  void write(std::string_view path, std::string_view content) const {
    std::filesystem::create_directories(parentOf(at(path)));
    std::ofstream(at(path), std::ios::binary) << content;
  }

  void writeAssembly(std::string_view path, uint16_t major, std::string_view culture = "") const {
    metadata::ImageBuilder builder;
    builder.add(metadata::Table::Assembly,
                {0, 0, major, 0, 0, 0, 0, 0, 0, builder.string(stemOf(path)), builder.string(culture)});
    const metadata::Bytes bytes = builder.bytes();
    write(path, std::string(bytes.begin(), bytes.end()));
  }

  void install(const std::string& root, const std::string& version, uint16_t major) const {
    writeAssembly(root + "/shared/Microsoft.NETCore.App/" + version + "/System.Private.CoreLib.dll", major);
  }

  void writeDeps(const std::string& library, const std::string& path = "app/App.deps.json") const {
    write(path, R"({"runtimeTarget": {"name": "t"}, "targets": {"t": {"Lib/1.0": {)" + library + "}}}}");
  }

  void requireFramework(const std::string& name, const std::string& version) const {
    write("app/App.runtimeconfig.json",
          R"({"runtimeOptions": {"frameworks": [{"name": ")" + name + R"(", "version": ")" + version + "\"}]}}");
  }

  void writeBinding(const std::string& elements) const {
    write("app/App.dll.config",
          "<configuration><runtime><assemblyBinding>\n" + elements + "</assemblyBinding></runtime></configuration>");
  }

  void writeRule(const std::string& rule) const {
    writeBinding(R"(<probing privatePath="lib"/><dependentAssembly><assemblyIdentity name="lib" culture="neutral"/>)" +
                 rule + "</dependentAssembly>");
  }

  Resolution resolveForComponent(std::string_view name) const {
    ResolverOptions ofComponent = options();
    ofComponent.isComponent = true;
    return Resolver(ofComponent).resolve(AssemblyName::parse(name));
  }

  ResolverOptions options() const { return {at("app/App.dll"), {.dotnetRoot = at("dotnet")}}; }
  auto opening() const {
    return [this] { const Resolver resolver(options()); };
  }
  Resolution resolve(std::string_view name) const {
    return Resolver(options()).resolve(AssemblyName::parse(name), "Asker.dll");
  }
  std::map<std::string, std::string> properties() const {
    const Properties list = Resolver(options()).hostProperties();
    return {list.begin(), list.end()};
  }

 private:
  std::string root_;
};

TEST_F(ResolverTest, TakesTheNewestCompletePatchOfTheSupportedVersion) {
  for (const char* version : {"10.0.9", "10.0.10", "10.0.10-rc.1"}) install("dotnet", version, 10);
  install("dotnet", "11.0.0", 11);
  write("dotnet/shared/Microsoft.NETCore.App/10.0.11/leftover", "");
  EXPECT_EQ(findFramework(options().frameworkSearch).version, "10.0.10");
}

TEST_F(ResolverTest, SearchesPlacesInOrder) {
  for (const char* root : {"onPath", "usual", "fallback"}) install(root, "10.0.0", 10);
  install("old", "8.0.0", 8);
  write("onPath/dotnet", "");
  std::filesystem::create_symlink(at("onPath/dotnet"), at("app/dotnet"));
  FrameworkSearch search{"", at("dotnet"), ".::" + at("app"), {at("usual")}, at("fallback")};
  EXPECT_EQ(findFramework(search).directory, at(kCoreFolder));
  search.dotnetRoot = at("old");
  EXPECT_THAT(findFramework(search).directory, HasSubstr("/onPath/"));
  search.searchPath.clear();
  EXPECT_THAT(findFramework(search).directory, HasSubstr("/usual/"));
  search.installRoots.clear();
  EXPECT_THAT(findFramework(search).directory, HasSubstr("/fallback/"));
}

TEST_F(ResolverTest, AnExplicitFrameworkIsUsedOrRefused) {
  writeAssembly("renamed/System.Private.CoreLib.dll", 10);
  install("old", "8.0.1", 8);
  const auto find = [this](std::string_view path) { return findFramework({at(path), at("dotnet")}); };
  EXPECT_EQ(find("dotnet").directory, at(kCoreFolder));
  EXPECT_EQ(find(kCoreFolder + "/").version, "10.0.3");
  EXPECT_EQ(find("renamed").version, "10.0.0");
  EXPECT_THAT([&] { find("typo"); }, failsWith(ErrorKind::FileNotFound, "typo (--framework): no such folder"));
  EXPECT_THAT([&] { find("old"); }, failsWith(ErrorKind::NotSupported, "8.0.1 is not supported"));
  EXPECT_THAT([&] { find("old/shared/Microsoft.NETCore.App/8.0.1"); },
              failsWith(ErrorKind::NotSupported, "supported versions are 10.x"));
}

TEST_F(ResolverTest, OlderApplicationsRollForwardAndNewerAreRefused) {
  requireFramework("Microsoft.NETCore.App", "6.0.0");
  EXPECT_EQ(Resolver(options()).coreFramework().version, "10.0.3");
  requireFramework("Microsoft.NETCore.App", "11.0.0-preview.1");
  EXPECT_THAT(opening(), failsWith(ErrorKind::NotSupported, "supported versions are 10.x"));
}

TEST_F(ResolverTest, AddsAFurtherFramework) {
  requireFramework("Microsoft.AspNetCore.App", "10.0.0");
  EXPECT_THAT(opening(), failsWith(ErrorKind::FileNotFound, "Microsoft.AspNetCore.App 10.x is not installed"));
  write("dotnet/shared/Microsoft.AspNetCore.App/10.0.3/Microsoft.AspNetCore.App.deps.json", "{}");
  writeAssembly("dotnet/shared/Microsoft.AspNetCore.App/10.0.3/Web.dll", 10);
  EXPECT_TRUE(resolve("Web").isFramework);
  EXPECT_EQ(Resolver(options()).coreLibPath(), at(kCoreFolder + "/System.Private.CoreLib.dll"));
}

TEST_F(ResolverTest, WithoutAManifestTheFolderIsSearchedIgnoringCase) {
  writeAssembly("app/Geometry.DLL", 2);
  EXPECT_EQ(resolve("GEOMETRY, Version=1.0.0.0").path, at("app/Geometry.DLL"));
  EXPECT_EQ(resolve("system.json").path, at(kCoreFolder + "/System.Json.dll"));
}

TEST_F(ResolverTest, AFailureSaysWhoAskedAndWhyEachPlaceWasRefused) {
  writeAssembly("app/Geometry.dll", 1);
  EXPECT_THAT(resolve("Geometry, Version=2.0.0.0").error().what(),
              testing::AllOf(HasSubstr("needed by Asker.dll"),
                             HasSubstr("app/Geometry.dll: it is version 1.0.0.0, older than 2.0.0.0")));
  EXPECT_THAT(resolve("Absent").error().what(),
              testing::AllOf(HasSubstr("app/Absent.dll: no such file"), HasSubstr("10.0.3/Absent.dll: no such file")));
  std::filesystem::rename(at("app/Geometry.dll"), at("app/Renamed.dll"));
  EXPECT_THAT(resolve("Renamed").error().what(), HasSubstr("it is the assembly Geometry"));
  write("app/Text.dll", "hello");
  EXPECT_EQ(resolve("Text").error().kind(), ErrorKind::BadImage);
}

TEST_F(ResolverTest, AManifestDecidesWhatBelongsToTheApplication) {
  writeDeps(R"("runtime": {"lib/net8.0/listed.dll": {}})");
  writeAssembly("app/Listed.dll", 1);
  writeAssembly("app/Stray.dll", 1);
  EXPECT_EQ(resolve("Listed").path, at("app/Listed.dll"));
  EXPECT_EQ(resolve("App").path, at("app/App.dll"));
  EXPECT_THAT(resolve("Stray").error().what(), HasSubstr("not listed in " + at("app/App.deps.json")));
}

TEST_F(ResolverTest, TheClosestRuntimeIdentifierReplacesPortableAssets) {
  writeDeps(R"("runtime": {"lib/Lib.dll": {}}, "runtimeTargets": {
      "runtimes/win/lib/Lib.dll": {"rid": "win", "assetType": "runtime"},
      "runtimes/unix/lib/Lib.dll": {"rid": "unix", "assetType": "runtime"},
      "runtimes/linux/native/libz.so": {"rid": "linux", "assetType": "native"},
      "runtimes/linux-x64/native/libz.so": {"rid": "linux-x64", "assetType": "native"}})");
  writeAssembly("app/Lib.dll", 1);
  writeAssembly("app/runtimes/unix/lib/Lib.dll", 1);
  EXPECT_EQ(resolve("Lib").path, at("app/runtimes/unix/lib/Lib.dll"));
  EXPECT_EQ(properties()["NATIVE_DLL_SEARCH_DIRECTORIES"],
            at("app/runtimes/linux-x64/native/:") + at(kCoreFolder + "/:"));
}

TEST_F(ResolverTest, AnApplicationsCopyWinsOnlyIfNewer) {
  writeDeps(R"("runtime": {"System.Json.dll": {"fileVersion": "10.0.5.0"}})",
            kCoreFolder + "/Microsoft.NETCore.App.deps.json");
  const auto applicationWins = [this](uint16_t major, const std::string& fileVersion) {
    writeAssembly("app/System.Json.dll", major);
    writeDeps(R"("runtime": {"System.Json.dll": {"fileVersion": ")" + fileVersion + "\"}}");
    return resolve("System.Json").path == at("app/System.Json.dll");
  };
  EXPECT_FALSE(applicationWins(9, "12.0.0.0"));
  EXPECT_FALSE(applicationWins(10, "10.0.5.0"));
  EXPECT_TRUE(applicationWins(10, "10.0.6.0"));
  EXPECT_TRUE(applicationWins(11, "1.0.0.0"));
}

TEST_F(ResolverTest, TheRuntimesOwnAssemblyWins) {
  writeAssembly("app/Cilbridge.dll", 2);
  writeAssembly("lib/Cilbridge.dll", 1);
  ResolverOptions withOwn = options();
  withOwn.runtimeAssemblies = {at("lib/Cilbridge.dll")};
  EXPECT_EQ(Resolver(withOwn).resolve({"Cilbridge"}).path, at("lib/Cilbridge.dll"));
}

TEST_F(ResolverTest, FindsSatellitesByCulture) {
  writeAssembly("app/de-CH/App.resources.dll", 1, "de-CH");
  writeAssembly("app/fr/App.resources.dll", 1, "it");
  EXPECT_EQ(resolve("App.resources, Culture=de-ch").path, at("app/de-CH/App.resources.dll"));
  EXPECT_THAT(resolve("App.resources, Culture=fr").error().what(), HasSubstr("its culture is it"));
  EXPECT_THAT(resolve("App.resources, Culture=../app/fr").error().what(), HasSubstr("no such file"));
}

TEST_F(ResolverTest, AWrongKeyIsWaivedOnlyWhereDotnetWouldRun) {
  writeAssembly("app/Lib.dll", 1);
  const std::string name = "Lib, PublicKeyToken=0123456789abcdef";
  EXPECT_EQ(resolve(name).waiver, "its public key token is null, not 0123456789abcdef");
  EXPECT_FALSE(resolveForComponent(name).found());
  EXPECT_TRUE(resolveForComponent(name + ", Retargetable=Yes").found());
  EXPECT_TRUE(resolveForComponent("System.Json, PublicKeyToken=0123456789abcdef").isFramework);
}

TEST_F(ResolverTest, ARedirectCoversItsRangeAndMayLeadDown) {
  writeAssembly("app/Lib.dll", 5);
  writeAssembly("app/lib/Lib/Lib.dll", 2);
  writeRule(R"(<bindingRedirect oldVersion="1.1 - 3.65535.65535.65535" newVersion="2.0.0.0"/>)");
  EXPECT_EQ(resolve("Lib, Version=1.0.9.9").path, at("app/Lib.dll"));
  EXPECT_EQ(resolve("Lib, Version=1.1.0.0").path, at("app/lib/Lib/Lib.dll"));
  EXPECT_EQ(resolve("Lib, Version=3.9.0.0").path, at("app/lib/Lib/Lib.dll"));
  EXPECT_EQ(resolve("Lib, Version=4.0.0.0").path, at("app/Lib.dll"));
}

TEST_F(ResolverTest, AStaleRedirectStopsOnlyAComponent) {
  writeAssembly("app/Lib.dll", 1);
  writeRule(R"(<bindingRedirect oldVersion="1.0.0.0" newVersion="2.0.0.0"/>)");
  EXPECT_EQ(resolve("Lib, Version=1.0.0.0").waiver, "it is version 1.0.0.0, older than 2.0.0.0");
  EXPECT_THAT(resolveForComponent("Lib, Version=1.0.0.0").failure, HasSubstr("redirected to version 2.0.0.0"));
}

TEST_F(ResolverTest, ACodeBaseComesFirst) {
  writeAssembly("app/Lib.dll", 1);
  writeAssembly("app/far/Lib.dll", 1);
  writeRule(R"(<codeBase version="1.0.0.0" href="Far\lib.dll"/>)");
  EXPECT_EQ(resolve("Lib, Version=1.0.0.0").path, at("app/far/Lib.dll"));
}

TEST_F(ResolverTest, APackageFolderGivesTheClosestVersionForTheBestTarget) {
  for (const char* target : {"net48", "netstandard2.0", "net6.0", "net9.0-windows", "net11.0"}) {
    writeAssembly(fmt::format("app/packages/lib/2.0.10/lib/{}/Lib.dll", target), 2);
  }
  for (const char* version : {"2.0.9", "2.1.0-beta"}) {
    writeAssembly(fmt::format("app/packages/lib/{}/lib/net8.0/Lib.dll", version), 2);
  }
  writeAssembly("app/packages/Lib.1.0.0/lib/net472/Lib.dll", 1);
  writeAssembly("app/packages/Lib.1.0.0/lib/net48/Lib.dll", 1);
  writeAssembly("app/packages/lib/3.0.0/lib/net8.0/Lib.dll", 3);
  writeAssembly("app/packages/lib/3.0.0/runtimes/unix/lib/net6.0/Lib.dll", 3);
  write("app/packages/lib/3.0.0/runtimes/linux-x64/native/libz.so", "");
  EXPECT_EQ(resolve("Lib, Version=1.0.0.0").path, at("app/packages/Lib.1.0.0/lib/net48/Lib.dll"));
  EXPECT_EQ(resolve("Lib, Version=1.5.0.0").path, at("app/packages/lib/2.0.10/lib/net6.0/Lib.dll"));
  const std::string newest = at("app/packages/lib/3.0.0/runtimes/unix/lib/net6.0/Lib.dll");
  EXPECT_EQ(resolve("Lib").path, newest);
  EXPECT_THAT(Resolver(options()).nativeLibraryCandidates("z", parentOf(newest)),
              testing::Contains(at("app/packages/lib/3.0.0/runtimes/linux-x64/native/libz.so")));
  EXPECT_THAT(resolve("Lib, Version=4.0.0.0").error().what(), HasSubstr(newest + ": it is version 3.0.0.0"));
}

TEST_F(ResolverTest, AManifestPinsAPackageThatIsNotDeployed) {
  write("app/App.deps.json", R"({"runtimeTarget": "t", "libraries": {"Some.Id/2.0.0": {"type": "package"}},
      "targets": {"t": {"Some.Id/2.0.0": {"runtime": {"lib/net6.0/Lib.dll": {}}}}}})");
  write("app/App.runtimeconfig.dev.json",
        R"({"runtimeOptions": {"additionalProbingPaths": [")" + at("cache") + "\"]}}");
  writeAssembly("cache/some.id/2.0.0/lib/net6.0/Lib.dll", 2);
  EXPECT_EQ(resolve("Lib").path, at("cache/some.id/2.0.0/lib/net6.0/Lib.dll"));
}

TEST_F(ResolverTest, ReadsXmlAsEditorsSaveIt) {
  writeAssembly("app/€/Lib.dll", 1);
  const auto binding = [](const std::string& folder) {
    return "\r\n<!-- c --><c><a:assemblyBinding><a:probing privatePath=' " + folder + " ;'/></a:assemblyBinding></c>";
  };
  const std::u16string wide = u"\uFEFF" + toUtf16(binding("€"));
  for (const std::string& content :
       {"\xEF\xBB\xBF" + binding("€"), "<?xml version='1.0' encoding='Windows-1252'?>" + binding("\x80"),
        std::string(reinterpret_cast<const char*>(wide.data()), wide.size() * sizeof(char16_t))}) {
    write("app/app.DLL.config", content);
    EXPECT_EQ(resolve("Lib").path, at("app/€/Lib.dll"));
  }
  write("app/app.DLL.config", "\xEF\xBB\xBF\r\n");
  EXPECT_EQ(Resolver(options()).policyFault(), "");
}

TEST_F(ResolverTest, AMalformedPolicyIsNamedWhenItMatters) {
  std::string deep;
  for (size_t i = 0; i < kMaxConfigDepth; ++i) deep += "<a>";
  const std::map<std::string, std::string> causes = {
      {"<open>", "mismatched tag"},
      {deep, "nested more than"},
      {R"(<bindingRedirect oldVersion="1.x" newVersion="2.0"/>)",
       "<bindingRedirect> has \"1.x\" where a version belongs"},
      {"<codeBase/>", "<codeBase> lacks its href"},
  };
  for (const auto& [rule, cause] : causes) {
    writeRule(rule);
    EXPECT_THAT(resolve("Lib").failure, HasSubstr("App.dll.config: line 2: " + cause));
    EXPECT_THAT([&] { resolveForComponent("App"); }, failsWith(ErrorKind::FileLoad, cause));
  }
}

TEST_F(ResolverTest, ReadsJsonAsEditorsSaveIt) {
  write("app/App.runtimeconfig.json",
        "\xEF\xBB\xBF{ // it's \"ours\r\n \"runtimeOptions\": {\"configProperties\": {\r\n"
        R"("text": "a,} \" // b", "flag": true, "count": 4, /* }, */ }, }, })");
  EXPECT_EQ(properties()["text"], "a,} \" // b");
  EXPECT_EQ(properties()["flag"], "true");
  EXPECT_EQ(properties()["count"], "4");

  const std::u16string_view wide = u"\uFEFF{\"runtimeOptions\": {\"configProperties\": {\"text\": \"é\"}}}";
  write("app/App.runtimeconfig.json", {reinterpret_cast<const char*>(wide.data()), wide.size() * sizeof(char16_t)});
  EXPECT_EQ(properties()["text"], "é");
}

TEST_F(ResolverTest, AMalformedManifestIsNamed) {
  const std::map<std::string, std::string> causes = {
      {"", "not valid JSON"},
      {R"({"a": "\)", "not valid JSON"},
      {"[]", "expected an object"},
      {std::string(kMaxJsonDepth + 1, '['), "nested more than"},
      {R"({"runtimeOptions": 3})", "\"runtimeOptions\" has type number"},
      {R"({"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "x"}}})",
       "\"x\" is not a version"},
      {R"({"runtimeOptions": {"configProperties": {"RUNTIME_IDENTIFIER": ""}}})", "the property RUNTIME_IDENTIFIER"},
  };
  for (const auto& [content, cause] : causes) {
    write("app/App.runtimeconfig.json", content);
    EXPECT_THAT(opening(), failsWith(ErrorKind::FileLoad, "App.runtimeconfig.json: " + cause));
  }
}

TEST_F(ResolverTest, HostPropertiesDescribeTheApplication) {
  EXPECT_EQ(properties()["APP_CONTEXT_BASE_DIRECTORY"], at("app/"));
  EXPECT_EQ(properties()["TRUSTED_PLATFORM_ASSEMBLIES"], at("app/App.dll:") + at(kCoreFolder + "/System.Json.dll:") +
                                                             at(kCoreFolder + "/System.Private.CoreLib.dll"));
}

TEST_F(ResolverTest, TheImportingAssemblysFolderIsSearchedAfterTheKnownOnes) {
  std::vector<std::string> candidates = Resolver(options()).nativeLibraryCandidates("z", at("dotnet"));
  candidates.resize(4);
  EXPECT_THAT(candidates, ElementsAre(at("app/z.so"), at(kCoreFolder + "/z.so"), at("dotnet/z.so"), "z.so"));
}

TEST(NativeProbing, TriesDotnetsSpellingsAndNeverTheCurrentDirectory) {
  EXPECT_THAT(nativeProbingOrder("z", {}), ElementsAre("z.so", "libz.so", "z", "libz"));
  EXPECT_THAT(nativeProbingOrder("z.so.1", {}), ElementsAre("z.so.1", "libz.so.1", "z.so.1.so", "libz.so.1.so"));
  EXPECT_THAT(nativeProbingOrder("libc", {}), testing::Contains("libc.so.6"));
  EXPECT_THAT(nativeProbingOrder("sub/z", {"/app"}), ElementsAre("/app/sub/z.so", "/app/sub/z"));
  EXPECT_THAT(nativeProbingOrder("/opt/z", {"/app"}), ElementsAre("/opt/z"));
  EXPECT_THAT(nativeProbingOrder("", {"/app"}), ElementsAre());
}

}  // namespace
}  // namespace cilbridge::resolver
