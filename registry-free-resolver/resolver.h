#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "registry-free-resolver/framework.h"

namespace cilbridge::resolver {

constexpr std::string_view kCoreLibName = "System.Private.CoreLib";

using Properties = std::vector<std::pair<std::string, std::string>>;

// A place that was tried, and why it did not serve.
struct Attempt {
  std::string path;
  std::string reason;
};

struct Resolution {
  std::string path;                        // empty on failure
  std::unique_ptr<metadata::Image> image;  // the file, opened to check its identity; the caller may take it
  bool isFramework = false;
  std::vector<Attempt> attempts;                  // what was refused on the way
  std::optional<metadata::Version> redirectedTo;  // by a <bindingRedirect>
  std::string waiver;  // what is wrong with the file, if it was taken only because `dotnet` would take it

  // On failure. The kind is FileNotFound, or BadImage or FileLoad if a candidate was corrupt or unreadable.
  ErrorKind failureKind = ErrorKind::FileNotFound;
  std::string failure;  // who asked, and for what
  std::string wanted;   // the display name

  bool found() const { return !path.empty(); }
  void addAttempt(Attempt attempt);  // unless the path has one
  Error error() const;               // the failure, and a line for each attempt
};

struct ResolverOptions {
  // The main assembly or component. Empty gives a resolver for the framework alone.
  std::string applicationPath;
  FrameworkSearch frameworkSearch = FrameworkSearch::fromEnvironment();
  // Assemblies that the runtime itself supplies, such as Cilbridge.dll. They win over an application's copy.
  std::vector<std::string> runtimeAssemblies;
  // `dotnet` heeds neither public keys nor redirects. So that what runs there runs here, its choice of file is an
  // application's last resort. A component has none.
  bool isComponent = false;
};

// Finds the files of one application from its folder, the configuration files there and the frameworks.
// Immutable, so any thread may use it.
class Resolver {
 public:
  // Throws Error if the application or a framework is missing or unsupported, or a configuration file is malformed.
  explicit Resolver(const ResolverOptions& options);
  Resolver(const Resolver&) = delete;
  Resolver& operator=(const Resolver&) = delete;
  ~Resolver();

  const std::string& applicationPath() const;  // absolute; empty if there is no application
  const Framework& coreFramework() const;
  const std::vector<Framework>& frameworks() const;  // the core framework is last
  std::string coreLibPath() const;
  // What is wrong with App.dll.config, or empty. `dotnet` does not read that file, so only a component is refused.
  const std::string& policyFault() const;

  // Names and cultures are compared without case. A name with a culture is a satellite assembly.
  // `requester` is who needs it, for the message. Failure is reported in the result, not thrown.
  Resolution resolve(const metadata::AssemblyName& wanted, std::string_view requester = {}) const;

  // What to pass to dlopen for [DllImport(name)], in order. `assemblyDirectory` is the folder of the importing
  // assembly, or empty if it is not to be searched. Each is an absolute path, or a bare name for the system's own
  // search, so the current directory is never searched.
  std::vector<std::string> nativeLibraryCandidates(std::string_view name,
                                                   std::string_view assemblyDirectory = {}) const;

  // What AppContext is set up with: TRUSTED_PLATFORM_ASSEMBLIES and its kin, then the configProperties.
  Properties hostProperties() const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

}  // namespace cilbridge::resolver
