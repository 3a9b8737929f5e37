// --trace, and its topic `bind`. The others are printed by interop/.

#include <algorithm>

#include "diagnostics/parts.h"
#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/types/binding_observer.h"
#include "runtime/vm/event_trace.h"

namespace cilbridge::diagnostics {
namespace {

using metadata::AssemblyName;
using types::Assembly;
using types::LoadContext;
using Topic = vm::EventTrace::Topic;

std::string inContext(const LoadContext& context) {
  return context.isDefault() ? "" : fmt::format(" in the context '{}'", context.name());
}

std::string shortNameOf(const AssemblyName& name) {
  return name.version ? fmt::format("{} {}", name.name, metadata::toString(*name.version)) : name.name;
}

const std::string& pathOf(Assembly& assembly) { return assembly.manifestModule().image().path(); }

std::string explanationOf(const resolver::Resolution& resolution) {
  std::string text;
  if (resolution.redirectedTo) text += "\n  redirected to version " + metadata::toString(*resolution.redirectedTo);
  for (const resolver::Attempt& attempt : resolution.attempts) {
    text += fmt::format("\n  passed over {}: {}", attempt.path, attempt.reason);
  }
  if (!resolution.waiver.empty()) text += "\n  taken because dotnet would take it: " + resolution.waiver;
  return text;
}

// Stands in front of the runtime's own hooks.
class BindTrace final : public types::BindingObserver {
 public:
  explicit BindTrace(vm::Runtime& runtime)
      : trace_(runtime.extension<vm::EventTrace>()), hooks_(*runtime.types().defaultContext().hooks()) {}

  void resolved(LoadContext& context, const AssemblyName& wanted, Assembly* requester,
                const resolver::Resolution& resolution) override {
    trace_.print(Topic::Bind, [&] {
      const std::string neededBy = requester != nullptr ? fmt::format(", needed by {},", requester->name().name) : "";
      return fmt::format("{}{} is {}{}{}", shortNameOf(wanted), neededBy, resolution.path, inContext(context),
                         explanationOf(resolution));
    });
  }

  void loadedDirectly(Assembly& assembly) override {
    trace_.print(Topic::Bind, [&] {
      return fmt::format("{} is loaded from {}{}", shortNameOf(assembly.name()), pathOf(assembly),
                         inContext(assembly.loadContext()));
    });
  }

  void failed(LoadContext& context, std::string_view reason) override {
    trace_.print(Topic::Bind, [&] { return fmt::format("failed{}: {}", inContext(context), reason); });
  }

  Assembly* load(LoadContext& context, const AssemblyName& wanted) override {
    return noteChoice("the Load method", context, wanted, hooks_.load(context, wanted));
  }

  Assembly* resolveMissing(LoadContext& context, const AssemblyName& wanted, Assembly* requester) override {
    return noteChoice("a handler", context, wanted, hooks_.resolveMissing(context, wanted, requester));
  }

  void assemblyLoaded(Assembly& assembly) override { hooks_.assemblyLoaded(assembly); }
  void beforeBinding(bool onlyLoadsFramework) override { hooks_.beforeBinding(onlyLoadsFramework); }

 private:
  Assembly* noteChoice(std::string_view chooser, LoadContext& context, const AssemblyName& wanted,
                       Assembly* chosen) const {
    if (chosen == nullptr) return nullptr;
    trace_.print(Topic::Bind, [&] {
      return fmt::format("{} is {}{}, chosen by {}", shortNameOf(wanted), pathOf(*chosen), inContext(context), chooser);
    });
    return chosen;
  }

  const vm::EventTrace& trace_;
  types::BindingHooks& hooks_;
};

Topic topicNamed(const std::string& name) {
  const auto& names = vm::EventTrace::kTopicNames;
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) fail(ErrorKind::Usage, "--trace: '{}' is not bind, pinvoke or remote", name);
  return static_cast<Topic>(found - names.begin());
}

}  // namespace

void trace(vm::Runtime& runtime, const std::vector<std::string>& topics) {
  for (const std::string& name : topics) runtime.extension<vm::EventTrace>().enable(topicNamed(name));
  auto& binding = runtime.extension<BindTrace>();
  LoadContext& context = runtime.types().defaultContext();
  for (Assembly* assembly : context.assemblies()) binding.loadedDirectly(*assembly);
  context.setHooks(&binding);
}

}  // namespace cilbridge::diagnostics
