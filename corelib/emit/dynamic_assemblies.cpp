// The life of a dynamic assembly: it is made empty, and its types come into use one by one.

#include <algorithm>
#include <random>

#include "corelib/emit/builders.h"
#include "corelib/emit/emit.h"
#include "corelib/reflection/assembly_names.h"
#include "corelib/reflection/load_contexts.h"
#include "corelib/reflection/support.h"
#include "runtime/types/load_errors.h"
#include "runtime/vm/lifetimes.h"

namespace cilbridge::corelib {
namespace {

using metadata::Table;
using metadata::Token;

constexpr uint32_t kSha1Algorithm = 0x8004;  // ECMA-335 II.23.1.1

// About what a small type costs in rows and loader structures.
constexpr size_t kBytesPerEmittedType = size_t{4} << 10;

// System.Reflection.Emit.AssemblyBuilderAccess.
enum class BuilderAccess : int32_t { Run = 1, RunAndCollect = 9 };

// AppDomain.TypeResolve gives the program a chance to create the type.
class TypeResolveEvent final : public types::UnfinishedTypeHook {
 public:
  explicit TypeResolveEvent(vm::Runtime& runtime) : runtime_(runtime) {}

  void typeIsNeeded(types::Module& module, Token typeDef) override {
    const vm::RuntimeScope scope(runtime_);
    const metadata::TypeName name = module.image().typeName(typeDef);
    raiseResolveEvent(scope.thread(), "TypeResolve", &module.assembly(),
                      types::qualifiedName(name.typeNamespace, name.name));
  }

 private:
  vm::Runtime& runtime_;
};

metadata::Guid randomGuid() {
  std::random_device source;
  metadata::Guid guid;
  std::generate(guid.begin(), guid.end(), [&] { return static_cast<uint8_t>(source()); });
  return guid;
}

std::unique_ptr<metadata::Image> makeManifest(const AssemblyNameParts& parts, uint32_t hashAlgorithm) {
  const metadata::AssemblyName name = parts.toName();
  const metadata::Version& version = parts.version;
  const metadata::Guid mvid = randomGuid();
  std::unique_ptr<metadata::Image> image = metadata::Image::makeGrowing("<dynamic " + name.name + ">");
  metadata::GrowingTables& tables = *image->growth();
  tables.add(Table::Module, {0U, "RefEmit_InMemoryManifestModule", metadata::Blob(mvid)});
  tables.add(Table::TypeDef, {0U, "<Module>", "", Token()});
  tables.add(Table::Assembly,
             {hashAlgorithm != 0 ? hashAlgorithm : kSha1Algorithm, version.major, version.minor, version.build,
              version.revision, parts.flags, parts.keyOrTokenBytes(), name.name, name.culture});
  return image;
}

void createDynamicAssembly(Thread& thread, ObjectHandleOnStack hostMirror, const AssemblyNameParts* parts,
                           uint32_t hashAlgorithm, BuilderAccess access, ObjectHandleOnStack result) {
  if (parts->name == nullptr || *parts->name == 0) {
    throwFromResource(thread, "System.ArgumentException", "ArgumentNull_AssemblyNameName");
  }
  types::TypeSystem& system = thread.types();
  types::LoadContext& host = hostMirror.get() != nullptr ? contextOfMirror(hostMirror.get()) : system.defaultContext();
  const std::string name = parts->toName().name;
  types::LoadContext& context = access == BuilderAccess::RunAndCollect || host.isCollectible()
                                    ? vm::makeCollectibleContext(thread, name)
                                    : system.makeContext(name);
  const vm::Root anchor(thread, vm::anchorOf(context));
  context.dependOn(host);
  if (access == BuilderAccess::Run) host.dependOn(context);
  managedSideOf(thread, context).hostOfDynamicAssembly = &host;

  types::Assembly& assembly = context.addDynamic(makeManifest(*parts, hashAlgorithm));
  assembly.manifestModule().setHook(thread.runtime().extension<TypeResolveEvent>());
  result.set(vm::runtimeAssemblyOf(thread, assembly));
}

void createType(Thread& thread, QCallModule handle, Token typeDef, ObjectHandleOnStack result) {
  typeDef = typeOrGlobal(typeDef);
  handle.module->finish(typeDef);
  vm::addWeight(thread, handle.module->loadContext(), kBytesPerEmittedType);
  result.set(vm::runtimeTypeOf(thread, handle.module->resolveType(typeDef).load()));
}

}  // namespace

void addEmit(EntryPoints& table) {
  table.qcall("AppDomain_CreateDynamicAssembly", vm::guarded<&createDynamicAssembly>);
  table.qcall("TypeBuilder_TermCreateClass", vm::guarded<&createType>);
  addDefinitions(table);
  addReferences(table);
}

}  // namespace cilbridge::corelib
