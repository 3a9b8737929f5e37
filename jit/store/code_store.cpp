#include "jit/store/code_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "jit/pipeline.h"
#include "jit/store/references.h"
#include "jit/store/shelf.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/vm/il_source.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"

namespace cilbridge::jit {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFrameworkFilePrefix = "framework-";

// Each build of cilbridge and each patch of .NET leaves a file behind.
constexpr size_t kMostFrameworkFiles = 8;

// All that decides the code of a method, apart from the assemblies that it mentions.
uint64_t runtimeKeyOf(vm::Runtime& runtime, const OwnImage& own) {
  ByteWriter key;
  key.writeRun(own.buildId);
  key.writeRaw(runtime.types().coreLib().manifestModule().image().mvid());
  const types::CpuFeatures features = runtime.types().cpuFeatures();
  key.writeRaw(blobOf(std::span(&features, 1)));
  return hashOf(key.bytes);
}

// Anyone who wants to see the compiler at work gets to.
bool wantsStore(const Options& options) {
  return !options.storeFolder.empty() && options.setting == Options::Setting::Tiered && !options.checkIr &&
         options.dumpIr.empty() && options.dumpAsm.empty();
}

// Outside CoreLib, the IL that the runtime writes for a method may depend on more than its assemblies.
bool hasSameIlInEveryProcess(vm::Thread& thread, types::Method& method) {
  if (method.owner().isDelegate()) return false;  // its Invoke has no IL at all
  const vm::IlSource::Origin origin = vm::ilSourceOf(thread, method).origin();
  if (origin == vm::IlSource::Origin::Stub) return &method.module()->assembly() == &thread.types().coreLib();
  return origin == vm::IlSource::Origin::Image;
}

void removeOldFrameworkFiles(const fs::path& folder) {
  std::error_code ignored;  // another process may be at the same work
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().native().starts_with(kFrameworkFilePrefix)) {
      files.emplace_back(entry.last_write_time(ignored), entry.path());
    }
  }
  std::sort(files.rbegin(), files.rend());
  for (size_t i = kMostFrameworkFiles; i < files.size(); i++) fs::remove(files[i].second, ignored);
}

}  // namespace

std::string defaultStoreFolder() {
  const auto folderIn = [](const char* variable) {
    const char* value = secure_getenv(variable);
    return std::string(value != nullptr && value[0] == '/' ? value : "");
  };
  if (const std::string cache = folderIn("XDG_CACHE_HOME"); !cache.empty()) return cache + "/cilbridge";
  const std::string home = folderIn("HOME");
  return home.empty() ? home : home + "/.cache/cilbridge";
}

CodeStore::CodeStore(vm::Runtime& runtime, const Options& options) : options_(options) {
  if (!wantsStore(options)) return;
  const OwnImage own = OwnImage::find();
  if (own.buildId.empty()) return;
  const uint64_t key = runtimeKeyOf(runtime, own);
  const fs::path folder = options.storeFolder;
  const auto open = [&](Shelf::Owner owner, const fs::path& path, Shelf::Start start) {
    return std::make_unique<Shelf>(runtime.types(), owner, path, start, key, own);
  };
  const fs::path ofFramework = folder / fmt::format("{}{:016x}.code", kFrameworkFilePrefix, key);
  framework_ = open(Shelf::Owner::Framework, ofFramework, Shelf::Start::FromFile);

  const uint64_t application = hashOf(blobOf<char>(runtime.resolver().applicationPath()));
  const fs::path ofApplication = folder / fmt::format("application-{:016x}.code", application);
  if (std::error_code ignored; options.storesApplication || fs::exists(ofApplication, ignored)) {
    application_ = open(Shelf::Owner::Application, ofApplication,
                        options.storesApplication ? Shelf::Start::Afresh : Shelf::Start::FromFile);
  }
}

CodeStore::~CodeStore() = default;

Shelf* CodeStore::shelfFor(types::Method& method) const {
  if (framework_ == nullptr) return nullptr;
  const std::vector<types::Assembly*> mentioned = assembliesMentionedBy(method);
  if (mentioned.empty()) return nullptr;
  const bool isFrameworks = std::all_of(mentioned.begin(), mentioned.end(), std::mem_fn(&types::Assembly::isFramework));
  return isFrameworks ? framework_.get() : application_.get();
}

MachineCode CodeStore::findOrTranslate(vm::Thread& thread, const ImportRequest& request) {
  Shelf* shelf = shelfFor(request.method);
  if (shelf == nullptr) return translate(thread, request, options_);
  if (std::optional<MachineCode> stored = shelf->find(thread, request)) return std::move(*stored);

  MachineCode code = translate(thread, request, options_);
  if (hasSameIlInEveryProcess(thread, request.method)) shelf->add(request, code);
  return code;
}

size_t CodeStore::saveFramework() const {
  const size_t count = framework_->save();
  removeOldFrameworkFiles(options_.storeFolder);
  return count;
}

std::vector<CodeStore::Saved> CodeStore::save() {
  if (application_ == nullptr) {
    fail(ErrorKind::Usage, "code is stored only with --jit=tiered, and with XDG_CACHE_HOME or HOME set");
  }
  return {{application_->path(), application_->save()}, {framework_->path(), saveFramework()}};
}

void CodeStore::saveIfWorthwhile() {
  try {
    if (framework_ != nullptr && framework_->hasEnoughToSave()) saveFramework();
    if (application_ != nullptr && (options_.storesApplication || application_->hasEnoughToSave())) {
      application_->save();
    }
  } catch (const std::exception&) {
    return;  // the store is a cache, and the program has done its work
  }
}

}  // namespace cilbridge::jit
