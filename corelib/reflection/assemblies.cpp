// RuntimeAssembly: an assembly's identity, its modules and its types.

#include <string>
#include <vector>

#include "corelib/reflection/assembly_names.h"
#include "corelib/reflection/load_contexts.h"
#include "corelib/reflection/reflection.h"
#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "corelib/reflection/type_name_parser.h"
#include "metadata/image.h"
#include "metadata/text.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using metadata::Table;
using metadata::Token;
using types::Assembly;
using types::Type;

struct EntryAssembly {
  std::atomic<Assembly*> assembly{};
};

const metadata::Image& manifestOf(QCallAssembly handle) { return handle.assembly->manifestModule().image(); }

void getEntryAssembly(Thread& thread, ObjectHandleOnStack result) {
  Assembly* assembly = thread.runtime().extension<EntryAssembly>().assembly.load();
  if (assembly != nullptr) result.set(vm::runtimeAssemblyOf(thread, *assembly));
}

// Code that the host calls directly has CoreLib for its caller.
void getExecutingAssembly(Thread& thread, StackCrawlMarkHandle mark, ObjectHandleOnStack result) {
  const types::Method* method = methodAtMark(thread, mark);
  result.set(
      vm::runtimeAssemblyOf(thread, method != nullptr ? method->module()->assembly() : thread.types().coreLib()));
}

// Identity.

void getFullName(Thread& thread, QCallAssembly handle, StringHandleOnStack result) {
  result.set(vm::makeString(thread, handle.assembly->name().displayName()));
}

void getSimpleName(Thread& thread, QCallAssembly handle, StringHandleOnStack result) {
  result.set(vm::makeString(thread, handle.assembly->name().name));
}

void getVersion(Thread& /*thread*/, QCallAssembly handle, int32_t* major, int32_t* minor, int32_t* build,
                int32_t* revision) {
  const metadata::Version version = manifestOf(handle).assembly().version;
  *major = version.major;
  *minor = version.minor;
  *build = version.build;
  *revision = version.revision;
}

void getLocale(Thread& thread, QCallAssembly handle, StringHandleOnStack result) {
  const std::string& culture = handle.assembly->name().culture;
  if (!culture.empty()) result.set(vm::makeString(thread, culture));
}

void getPublicKey(Thread& thread, QCallAssembly handle, ObjectHandleOnStack result) {
  const metadata::Blob key = manifestOf(handle).assembly().publicKey;
  result.set(makePrimitiveArray(thread, types::CoreType::Byte, key.data(), key.size()));
}

uint32_t getAssemblyFlags(Thread& /*thread*/, QCallAssembly handle) { return manifestOf(handle).assembly().flags; }

uint32_t getHashAlgorithm(Thread& /*thread*/, QCallAssembly handle) {
  return manifestOf(handle).assembly().hashAlgorithm;
}

uint32_t getAssemblyToken(Thread& /*thread*/, Object* /*assembly*/) { return Token(Table::Assembly, 1).value; }

// Origin.

void getLocation(Thread& thread, QCallAssembly handle, StringHandleOnStack result) {
  result.set(vm::makeString(thread, fileOf(handle.assembly->manifestModule())));
}

Bool getCodeBase(Thread& thread, QCallAssembly handle, StringHandleOnStack result) {
  const std::string file(fileOf(handle.assembly->manifestModule()));
  result.set(vm::makeString(thread, file.empty() ? file : "file://" + file));
  return toBool(!isDynamicAssembly(thread, *handle.assembly));
}

void getImageRuntimeVersion(Thread& thread, QCallAssembly handle, StringHandleOnStack result) {
  result.set(vm::makeString(thread, manifestOf(handle).metadataVersion()));
}

bool getIsDynamic(Thread& thread, Assembly* assembly) { return isDynamicAssembly(thread, *assembly); }

Bool isAssemblyCollectible(Thread& /*thread*/, QCallAssembly handle) {
  return toBool(handle.assembly->loadContext().isCollectible());
}

Bool tryGetRawMetadata(Thread& thread, QCallAssembly handle, const uint8_t** bytes, int32_t* length) {
  if (isDynamicAssembly(thread, *handle.assembly)) return Bool::False;
  const metadata::Blob blob = manifestOf(handle).metadataBytes();
  *bytes = blob.data();
  *length = static_cast<int32_t>(blob.size());
  return Bool::True;
}

void getReferencedAssemblies(Thread& thread, QCallAssembly handle, ObjectHandleOnStack result) {
  const metadata::Image& image = manifestOf(handle);
  const metadata::TokenRange references = image.rows(Table::AssemblyRef);
  Type& element = thread.types().coreType("System.Reflection", "AssemblyName");
  result.set(makeReferenceArray(thread, element, references.size(), [&](size_t i) {
    return makeAssemblyNameObject(thread, metadata::AssemblyName::ofReference(image, references[i]));
  }));
}

// Modules.

Object* getManifestModule(Thread& thread, Object* assembly) {
  return vm::runtimeModuleOf(thread, vm::assemblyOfMirror(assembly).manifestModule());
}

void getManifestModuleSlow(Thread& thread, ObjectHandleOnStack assembly, ObjectHandleOnStack result) {
  result.set(getManifestModule(thread, assembly.get()));
}

void getModuleByName(Thread& thread, QCallAssembly handle, const char16_t* name, ObjectHandleOnStack result) {
  if (name == nullptr) vm::throwArgument(thread, "ArgumentNullException", "name");
  if (*name == 0) throwFromResource(thread, "System.ArgumentException", "Argument_EmptyFileName");
  if (types::Module* module = handle.assembly->findModule(toUtf8(name)))
    result.set(vm::runtimeModuleOf(thread, *module));
}

void getModules(Thread& thread, QCallAssembly handle, Bool /*loadIfNotFound*/, Bool /*getResourceModules*/,
                ObjectHandleOnStack result) {
  const std::vector<types::Module*> modules = handle.assembly->modules();
  result.set(makeReferenceArray(thread, thread.types().coreType("System.Reflection", "RuntimeModule"), modules.size(),
                                [&](size_t i) { return vm::runtimeModuleOf(thread, *modules[i]); }));
}

// Contents.

void getEntryPoint(Thread& thread, QCallAssembly handle, ObjectHandleOnStack result) {
  if (types::Method* main = handle.assembly->entryPoint()) result.set(vm::methodHandleObjectOf(thread, *main));
}

std::string utf8Of(const char* text) { return text; }
std::string utf8Of(const char16_t* text) { return toUtf8(text); }

template <class Character, types::LetterCase letterCase>
void findTypeByName(Thread& thread, QCallAssembly handle, const Character* name, const Character* const* nestedNames,
                    int32_t nestedCount, ObjectHandleOnStack result) {
  Type* type = findTopLevelType(*handle.assembly, utf8Of(name), letterCase);
  for (int32_t i = 0; i < nestedCount && type != nullptr; ++i) {
    type = type->module()->findNestedType(*type, utf8Of(nestedNames[i]), letterCase);
  }
  if (type != nullptr) result.set(vm::runtimeTypeOf(thread, *type));
}

// From metadata alone, so that a hidden type which fails to load does no harm.
bool isExported(const metadata::Image& image, Token typeDef) {
  using Flags = metadata::TypeAttributes;
  for (uint32_t depth = 0; depth < types::kMaxTypeDepth && !typeDef.isNil(); ++depth) {
    const uint32_t visibility = image.typeDef(typeDef).flags & Flags::kVisibilityMask;
    if (visibility != Flags::kNestedPublic) return visibility == Flags::kPublic;
    typeDef = image.enclosingTypeOf(typeDef);
  }
  return false;
}

void getExportedTypes(Thread& thread, QCallAssembly handle, ObjectHandleOnStack result) {
  std::vector<Type*> exported;
  for (types::Module* module : handle.assembly->modules()) {
    for (const Token token : module->image().rows(Table::TypeDef)) {
      if (isExported(module->image(), token)) exported.push_back(&module->resolveType(token));
    }
  }
  result.set(makeTypeArray(thread, exported, TypeArray::OfType));
}

// CoreLib finds the nested ones through their enclosing types.
void getForwardedType(Thread& thread, QCallAssembly handle, Token exportedType, ObjectHandleOnStack result) {
  const metadata::ExportedTypeRow row = manifestOf(handle).exportedType(exportedType);
  if (row.implementation.table() != Table::AssemblyRef) return;
  Type* type = handle.assembly->findType(row.typeNamespace, row.name);
  if (type == nullptr) {
    fail(ErrorKind::TypeLoad, "Could not load type '{}.{}' from assembly '{}'.", row.typeNamespace, row.name,
         handle.assembly->name().displayName());
  }
  result.set(vm::runtimeTypeOf(thread, *type));
}

}  // namespace

void setEntryAssembly(vm::Runtime& runtime, Assembly& assembly) {
  runtime.extension<EntryAssembly>().assembly.store(&assembly);
}

void addAssemblies(EntryPoints& table) {
  table.fcall("System.Reflection.RuntimeAssembly::GetIsDynamic", vm::guarded<&getIsDynamic>);
  table.fcall("System.Reflection.RuntimeAssembly::GetTokenInternal", vm::guarded<&getAssemblyToken>);
  table.fcall("System.Reflection.RuntimeAssembly::GetManifestModule", vm::guarded<&getManifestModule>);
  table.qcall("AssemblyHandle_GetManifestModuleSlow", vm::guarded<&getManifestModuleSlow>);
  table.qcall("AssemblyNative_GetEntryAssembly", vm::guarded<&getEntryAssembly>);
  table.qcall("AssemblyNative_GetExecutingAssembly", vm::guarded<&getExecutingAssembly>);
  table.qcall("AssemblyNative_GetFullName", vm::guarded<&getFullName>);
  table.qcall("AssemblyNative_GetSimpleName", vm::guarded<&getSimpleName>);
  table.qcall("AssemblyNative_GetVersion", vm::guarded<&getVersion>);
  table.qcall("AssemblyNative_GetLocale", vm::guarded<&getLocale>);
  table.qcall("AssemblyNative_GetPublicKey", vm::guarded<&getPublicKey>);
  table.qcall("AssemblyNative_GetFlags", vm::guarded<&getAssemblyFlags>);
  table.qcall("AssemblyNative_GetHashAlgorithm", vm::guarded<&getHashAlgorithm>);
  table.qcall("AssemblyNative_GetLocation", vm::guarded<&getLocation>);
  table.qcall("AssemblyNative_GetCodeBase", vm::guarded<&getCodeBase>);
  table.qcall("AssemblyNative_GetImageRuntimeVersion", vm::guarded<&getImageRuntimeVersion>);
  table.qcall("AssemblyNative_GetIsCollectible", vm::guarded<&isAssemblyCollectible>);
  table.qcall("AssemblyNative_InternalTryGetRawMetadata", vm::guarded<&tryGetRawMetadata>);
  table.qcall("AssemblyNative_GetReferencedAssemblies", vm::guarded<&getReferencedAssemblies>);
  table.qcall("AssemblyNative_GetModule", vm::guarded<&getModuleByName>);
  table.qcall("AssemblyNative_GetModules", vm::guarded<&getModules>);
  table.qcall("AssemblyNative_GetEntryPoint", vm::guarded<&getEntryPoint>);
  table.qcall("AssemblyNative_GetTypeCore", vm::guarded<&findTypeByName<char, types::LetterCase::Exact>>);
  table.qcall("AssemblyNative_GetTypeCoreIgnoreCase",
              vm::guarded<&findTypeByName<char16_t, types::LetterCase::Ignored>>);
  table.qcall("AssemblyNative_GetExportedTypes", vm::guarded<&getExportedTypes>);
  table.qcall("AssemblyNative_GetForwardedType", vm::guarded<&getForwardedType>);
}

}  // namespace cilbridge::corelib
