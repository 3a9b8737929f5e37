#include "jit/store/prejit.h"

#include <fmt/core.h>

#include <deque>
#include <unordered_set>

#include "jit/import/profile.h"
#include "jit/store/code_store.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/vm/thread.h"

namespace cilbridge::jit {

namespace {

// In calls from the application's own methods. Further on lie mostly the framework's error paths, and generic methods
// that instantiate themselves without end. Whatever a run needs from there is stored when that run ends.
constexpr size_t kFurthestCallee = 3;

class Walk {
 public:
  explicit Walk(vm::Thread& thread) : thread_(thread) {}

  void addAssembly(types::Assembly& assembly) {
    if (assembly.isFramework() || !assemblies_.insert(&assembly).second) return;
    types::Module& module = assembly.manifestModule();
    for (const metadata::Token row : module.image().rows(metadata::Table::MethodDef)) {
      attempt([&] { add(module.resolveMethod(row), 0); });
    }
    for (const metadata::Token row : module.image().rows(metadata::Table::AssemblyRef)) {
      if (types::Assembly* library = findLibrary(module, row)) addAssembly(*library);
    }
  }

  size_t run(const Progress& progress) {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      progress(methods_.size() - waiting_.size(), methods_.size());
      attempt([&] { compile(*waiting_.front().method, waiting_.front().distance); });
    }
    return failures_;
  }

 private:
  struct Waiting {
    types::Method* method;
    size_t distance;
  };

  // An application may well lack a library that it never calls.
  static types::Assembly* findLibrary(types::Module& module, metadata::Token reference) {
    try {
      return &module.resolveAssembly(reference);
    } catch (const Error&) {
      return nullptr;
    }
  }

  template <class Work>
  void attempt(Work work) {
    try {
      work();
    } catch (const Error&) {
      failures_++;
    }
  }

  void add(types::Method& method, size_t distance) {
    if (distance > kFurthestCallee || !method.hasBody() || method.containsGenericParameters()) return;
    if (methods_.insert(&method).second) waiting_.push_back({&method, distance});
  }

  void addOverrides(types::Type& allocated, size_t distance) {
    for (types::Type* type = &allocated; type != nullptr && types_.insert(type).second; type = type->baseType()) {
      for (types::Method* method : type->methods()) {
        if (method->isVirtual()) add(*method, distance);
      }
    }
  }

  void compile(types::Method& method, size_t distance) {
    Counters counters{};
    Profile profile;
    const ImportRequest request{.method = method, .counters = &counters, .recording = &profile};
    const MachineCode code = storeOf(thread_.runtime()).findOrTranslate(thread_, request);
    for (const Relocation& relocation : code.relocations) follow(relocation.symbol, distance + 1);
  }

  void follow(const Symbol& symbol, size_t distance) {
    switch (symbol.role) {
      case Symbol::Role::Entry:
      case Symbol::Role::BoxedEntry: return add(symbol.as<types::Method>(), distance);
      case Symbol::Role::InitializedFlag: return add(*symbol.as<types::Type>().typeInitializer(), distance);
      case Symbol::Role::AllocatedType: return addOverrides(symbol.as<types::Type>(), distance);
      default: return;
    }
  }

  vm::Thread& thread_;
  std::unordered_set<types::Assembly*> assemblies_;
  std::unordered_set<types::Type*> types_;
  std::unordered_set<types::Method*> methods_;
  std::deque<Waiting> waiting_;
  size_t failures_ = 0;
};

}  // namespace

size_t compileAhead(vm::Thread& thread, types::Assembly& application, const Progress& progress) {
  Walk walk(thread);
  walk.addAssembly(application);
  return walk.run(progress);
}

std::vector<std::string> saveStoredCode(vm::Thread& thread) {
  std::vector<std::string> lines;
  for (const CodeStore::Saved& file : storeOf(thread.runtime()).save()) {
    lines.push_back(fmt::format("{} methods in {}", file.methodCount, file.path.string()));
  }
  return lines;
}

}  // namespace cilbridge::jit
