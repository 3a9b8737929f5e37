#include "interop/checker/import_checker.h"

#include <set>

#include "interop/checker/comparison.h"
#include "interop/checker/debug_info.h"
#include "interop/checker/declared_shapes.h"
#include "interop/checker/platforms.h"
#include "interop/checker/unpacked_assembly.h"
#include "interop/ffi/ffi.h"
#include "interop/ffi/loading/import_search.h"
#include "interop/ffi/loading/near_names.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::checker {
namespace {

using metadata::Token;

// [LibraryImport] generates "<Name>g____PInvoke|0_0".
std::string writtenNameOf(types::Method& import) {
  const std::string_view name = import.name();
  const size_t end = name.find(">g____PInvoke|");
  if (!name.starts_with('<') || end == std::string_view::npos) return import.displayName();
  return fmt::format("{}::{}", import.owner().displayName(), name.substr(1, end - 1));
}

bool setsImportResolver(const metadata::Image& image) {
  for (const Token token : image.rows(metadata::Table::MemberRef)) {
    if (image.memberRef(token).name == "SetDllImportResolver") return true;
  }
  return false;
}

// A runtime with no compiler, set up as `run` would be, gives the layouts and search paths that a call would use.
class AssemblyCheck final : types::BindingHooks {
 public:
  AssemblyCheck(findings::Subject& subject, Libraries& libraries, const UnpackedAssembly* unpacked)
      : subject_(subject),
        libraries_(libraries),
        unpacked_(unpacked),
        runtime_(resolverFor(subject, unpacked)),
        scope_(runtime_) {
    runtime_.types().defaultContext().setHooks(this);
  }

  void run() {
    const metadata::Image& image = subject_.image();
    types::LoadContext& context = runtime_.types().defaultContext();
    types::Assembly& assembly = subject_.assembly().isFramework()
                                    ? context.bind(metadata::AssemblyName::ofAssembly(image))
                                    : context.loadFile(runtime_.resolver().applicationPath());
    const PlatformMarks platforms(image);
    for (const Token row : image.rows(metadata::Table::ImplMap)) {
      types::Method& import = assembly.manifestModule().resolveMethod(image.implMap(row).memberForwarded);
      if (ffi::importsFromLibrary(scope_.thread(), import) && !platforms.excludesLinux(import.token()))
        checkImport(import);
    }
  }

 private:
  static std::unique_ptr<resolver::Resolver> resolverFor(findings::Subject& subject, const UnpackedAssembly* unpacked) {
    resolver::ResolverOptions options;
    if (!subject.assembly().isFramework()) options.applicationPath = subject.image().path();
    if (unpacked != nullptr) options.applicationPath = unpacked->path();
    options.frameworkSearch.explicitPath =
        subject.assembly().loadContext().system().resolver().coreFramework().directory;
    return std::make_unique<resolver::Resolver>(options);
  }

  types::Assembly* load(types::LoadContext& /*context*/, const metadata::AssemblyName& /*wanted*/) override {
    return nullptr;
  }
  types::Assembly* resolveMissing(types::LoadContext& context, const metadata::AssemblyName& wanted,
                                  types::Assembly* /*requester*/) override {
    const metadata::Image* image = subject_.findReference(wanted.name, findings::Search::Everywhere);
    return image != nullptr ? &context.loadFile(std::string(image->path())) : nullptr;
  }
  void assemblyLoaded(types::Assembly& /*assembly*/) override {}

  [[nodiscard]] std::string shown(const std::string& text) const {
    return unpacked_ != nullptr ? unpacked_->withPackagePaths(text) : text;
  }

  void report(types::Method& import, const Mismatch& mismatch) {
    const std::string method = writtenNameOf(import);
    subject_.report({.code = std::string(mismatch.kind),
                     .level = findings::Level::Error,
                     .subject = method,
                     .message = shown(mismatch.message),
                     .fix = mismatch.fix,
                     .details = {{"method", method}, {"kind", std::string(mismatch.kind)}},
                     .token = import.token()});
  }

  void noteOnce(const std::string& text) {
    if (notes_.insert(text).second) subject_.note(shown(text));
  }

  std::optional<Prototype> declaredPrototypeOf(types::Method& import) {
    try {
      return prototypeOf(ffi::NativeSignature(scope_.thread(), import, ffi::CallOptions::ofImport(import)));
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::MarshalDirective) {
        report(import, {"cannot-marshal", error.what()});
      } else {
        noteOnce(fmt::format("the signature of {} is not checked: {}", writtenNameOf(import), error.what()));
      }
      return {};
    }
  }

  void checkImport(types::Method& import) {
    const std::optional<Prototype> declared = declaredPrototypeOf(import);
    const auto [name, symbol] = ffi::importNameOf(scope_.thread(), import);
    const LibraryScope& scope = libraries_.find(
        name, ffi::exactCandidates(scope_.thread(), import.module()->assembly(), name, ffi::searchPathOf(import)));
    if (!scope.fault.empty()) return report(import, {"broken-library", scope.fault});
    if (scope.libraries.empty()) return reportMissingLibrary(import, name);

    for (Library* library : scope.libraries) {
      const auto found = library->symbols.find(symbol);
      if (found == library->symbols.end()) continue;
      if (library->debugInfo().isEmpty()) noteOnce(library->path + " has no DWARF, so only its symbols are checked");
      const std::optional<Prototype> native = library->debugInfo().prototypeOf(symbol, found->second);
      if (!declared || !native) return;
      for (const Mismatch& mismatch : compare(*declared, *native)) report(import, mismatch);
      if (isComparedInPart(*declared, *native)) {
        noteOnce(fmt::format("the types of {} are checked only to {} fields and {} levels", writtenNameOf(import),
                             Shape::kMaxPieces, Shape::kMaxDepth));
      }
      return;
    }
    const Library& named = *scope.libraries.front();
    report(import, {"missing-symbol", fmt::format("{} has no symbol '{}'.{}", named.path, symbol,
                                                  ffi::suggestSymbols(symbol, named.symbols))});
  }

  void reportMissingLibrary(types::Method& import, const std::string& name) {
    if (name == "libhostpolicy" && import.module()->assembly().isFramework()) return;  // the runtime stands in for it
    if (unpacked_ != nullptr && !unpacked_->hasNativeAssets()) {
      return noteOnce(fmt::format("'{}' is not checked: another package may supply it", name));
    }
    if (!hasResolver_) hasResolver_ = setsImportResolver(subject_.image());
    if (*hasResolver_) return noteOnce(fmt::format("'{}' is not checked: it is left to a DllImportResolver", name));
    report(import, {"missing-library", fmt::format("no library named '{}' was found", name)});
  }

  findings::Subject& subject_;
  Libraries& libraries_;
  const UnpackedAssembly* unpacked_;  // null unless it is in a package
  vm::Runtime runtime_;
  vm::RuntimeScope scope_;
  std::set<std::string> notes_;
  std::optional<bool> hasResolver_;
};

}  // namespace

std::vector<findings::RuleSummary> ImportChecker::rules() {
  return {{"missing-library", "No file has the library's name"},
          {"broken-library", "The library is there, but would not load"},
          {"missing-symbol", "The library lacks the function"},
          {"cannot-marshal", "A parameter has no native form"},
          {"argument-count", "The function takes more or fewer arguments"},
          {"width", "A value or a character has another size in the function"},
          {"type", "A value is of another kind in the function"},
          {"struct-layout", "A struct's fields or size differ from the function's"}};
}

void ImportChecker::check(findings::Subject& subject) {
  if (subject.image().rows(metadata::Table::ImplMap).empty()) return;
  if (!subject.directory().empty()) return AssemblyCheck(subject, libraries_, nullptr).run();
  const std::string path(subject.image().path());
  if (!UnpackedAssembly::runsHere(path)) return;
  const UnpackedAssembly unpacked(path);
  AssemblyCheck(subject, libraries_, &unpacked).run();
}

}  // namespace cilbridge::checker
