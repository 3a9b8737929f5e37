// The input is an assembly. It is copied to the heap, where ASan sees a read past its end.

#include "bare_runtime.h"
#include "cls-checker/checker.h"
#include "findings/references.h"
#include "inspector/listing.h"
#include "jit/pipeline.h"
#include "metadata/pe_file.h"
#include "metadata/streams.h"
#include "runtime/types/method.h"
#include "runtime/verifier/verifier.h"
#include "target.h"

namespace cilbridge::fuzz {
namespace {

std::unique_ptr<metadata::Image> imageOf(Blob input) {
  return metadata::Image::fromBytes({input.begin(), input.end()}, "input");
}

types::Assembly& loadAlone(types::TypeSystem& system, Blob input) {
  return system.makeContext("input").loadBytes({input.begin(), input.end()});
}

template <class Visit>
void forEachMethod(types::TypeSystem& system, Blob input, Visit visit) {
  allowingRefusal([&] {
    types::Module& module = loadAlone(system, input).manifestModule();
    for (const metadata::Token row : module.image().rows(metadata::Table::MethodDef)) {
      allowingRefusal([&] { visit(module.resolveMethod(row)); });
    }
  });
}

class AssemblyTarget : public Target {
 public:
  // Compilers put the method bodies before the metadata, and the signatures at its end.
  std::vector<Blob> partsToMutate(Blob input) const override {
    std::vector<Blob> parts{input};
    allowingRefusal([&] {
      const metadata::PeFile file(input, "input");
      const Blob all = file.bytesOf(file.cliHeader().metadata, "the metadata");
      const Blob tables = metadata::Streams(all, "input").tableStream();
      const Blob bodies = input.first(all.data() - input.data());
      const Blob withoutHeaders = bodies.subspan(std::min(bodies.size(), kUsualHeadersSize));
      parts.insert(parts.end(), {withoutHeaders, withoutHeaders, tables, tables, all, all.last(all.size() / 5)});
    });
    return parts;
  }

 private:
  static constexpr size_t kUsualHeadersSize = 0x250;
};

class InspectTarget final : public AssemblyTarget {
 public:
  void run(Blob input) override {
    allowingRefusal([&] { list(*imageOf(input)); });
  }

 private:
  // A part at a time, since the first flaw ends a listing.
  static void list(const metadata::Image& image) {
    const inspector::Selection all{.isWanted = true};
    for (inspector::Listing listing : std::initializer_list<inspector::Listing>{{.wantsManifest = true},
                                                                                {.wantsReferences = true},
                                                                                {.wantsResources = true},
                                                                                {.types = all},
                                                                                {.tables = all},
                                                                                {.il = all}}) {
      inspector::Output output([](std::string_view) {});
      allowingRefusal([&] { inspector::writeListing(image, listing, output); });
      output.flush();
      if (!listing.il.isWanted) allowingRefusal([&] { inspector::listingInJson(image, listing); });
    }
  }
};

struct Framework {
  findings::References references{{}, {}};
  types::TypeSystem system{references.resolver()};
};

class SubjectInMemory final : public findings::Subject {
 public:
  SubjectInMemory(Framework& framework, Blob input) : framework_(framework), image_(imageOf(input)) {}

  const metadata::Image& image() const override { return *image_; }
  std::string directory() const override { return {}; }

  types::Assembly& assembly() override {
    if (assembly_ == nullptr) assembly_ = &loadAlone(framework_.system, image_->bytes());
    return *assembly_;
  }

  const metadata::Image* findReference(const std::string& simpleName, findings::Search /*search*/) override {
    const auto file = framework_.references.findInstalled(simpleName);
    return file ? framework_.references.imageOf(*file) : nullptr;
  }

  void report(findings::Finding /*finding*/) override {}
  void note(const std::string& /*text*/) override {}

 private:
  Framework& framework_;
  std::unique_ptr<metadata::Image> image_;
  types::Assembly* assembly_ = nullptr;
};

class ClsTarget final : public AssemblyTarget {
 public:
  void run(Blob input) override {
    Framework& framework = framework_.next();
    allowingRefusal([&] {
      SubjectInMemory subject(framework, input);
      cls::checkAssembly(subject);
    });
  }

 private:
  Renewed<Framework> framework_;
};

class VerifyTarget final : public AssemblyTarget {
 public:
  void run(Blob input) override {
    types::TypeSystem& system = framework_.next().system;
    verifier::Verifier verifier;
    forEachMethod(system, input, [&](types::Method& method) { verifier.verify(method); });
  }

 private:
  Renewed<Framework> framework_;
};

// Through the passes and the code generator too, since they rely on what the importer lets by. The code never runs.
class ImporterTarget final : public AssemblyTarget {
 public:
  void run(Blob input) override {
    const vm::RuntimeScope scope(bare_.next().runtime);
    vm::Thread& thread = scope.thread();
    forEachMethod(thread.types(), input, [&](types::Method& method) {
      if (!method.hasBody() || method.containsGenericParameters()) return;
      for (const bool optimizes : {false, true}) jit::translate(thread, {method, optimizes}, options_);
    });
  }

 private:
  Renewed<BareRuntime> bare_;
  jit::Options options_{.checkIr = true};
};

}  // namespace

std::unique_ptr<Target> makeInspectTarget() { return std::make_unique<InspectTarget>(); }
std::unique_ptr<Target> makeClsTarget() { return std::make_unique<ClsTarget>(); }
std::unique_ptr<Target> makeVerifyTarget() { return std::make_unique<VerifyTarget>(); }
std::unique_ptr<Target> makeImporterTarget() { return std::make_unique<ImporterTarget>(); }

}  // namespace cilbridge::fuzz
