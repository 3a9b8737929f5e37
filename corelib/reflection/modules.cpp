// RuntimeModule and ModuleHandle: a module's identity, and the meaning of its tokens.

#include <array>
#include <vector>

#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "metadata/image.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using metadata::Table;
using metadata::Token;
using types::Type;

// System.Reflection.PortableExecutableKinds and ImageFileMachine.
constexpr uint32_t kIlOnlyKind = 0x1;
constexpr uint32_t kRequires32BitKind = 0x2;
constexpr uint32_t kPe32PlusKind = 0x4;
constexpr uint32_t kPrefers32BitKind = 0x10;
constexpr uint32_t kAnyCpuMachine = 0x14C;

constexpr int32_t kTableStreamVersion = 0x20000;  // ECMA-335 II.24.2.6

uint32_t getModuleToken(Thread& /*thread*/, QCallModule /*module*/) { return Token(Table::Module, 1).value; }

int32_t getStreamVersion(Thread& /*thread*/, QCallModule /*module*/) { return kTableStreamVersion; }

uint32_t peKindOf(const metadata::Image& image) {
  using Flags = metadata::CliFlags;
  const uint32_t flags = image.cliFlags();
  uint32_t kind = image.isPe32Plus() ? kPe32PlusKind : 0;
  if ((flags & Flags::kIlOnly) != 0) kind |= kIlOnlyKind;
  if ((flags & Flags::kRequires32Bit) != 0)
    kind |= (flags & Flags::kPrefers32Bit) != 0 ? kPrefers32BitKind : kRequires32BitKind;
  return kind;
}

// A ReadyToRun image is described as the IL that it was made from.
void getPEKind(Thread& /*thread*/, QCallModule handle, uint32_t* kind, uint32_t* machine) {
  const metadata::Image& image = handle.module->image();
  *kind = image.isReadyToRun() ? kIlOnlyKind : peKindOf(image);
  *machine = image.isReadyToRun() ? kAnyCpuMachine : image.machine();
}

void getScopeName(Thread& thread, QCallModule handle, StringHandleOnStack result) {
  result.set(vm::makeString(thread, handle.module->image().module().name));
}

void getFullyQualifiedName(Thread& thread, QCallModule handle, StringHandleOnStack result) {
  const std::string_view file = fileOf(*handle.module);
  const std::string_view placeholder = handle.module->isDynamic() ? "<In Memory Module>" : "<Unknown>";
  result.set(vm::makeString(thread, file.empty() ? placeholder : file));
}

void getModuleType(Thread& thread, QCallModule handle, ObjectHandleOnStack result) {
  if (!handle.module->isFinished({Table::TypeDef, 1})) return;
  result.set(vm::runtimeTypeOf(thread, handle.module->globalType()));
}

[[noreturn]] void throwPartialTypeList(Thread& thread, const std::vector<Object*>& mirrors,
                                       const std::vector<Error>& errors) {
  types::TypeSystem& system = thread.types();
  Type& element = system.coreType("System", "Type");
  Type& exception = system.core(types::CoreType::Exception);
  const vm::Root loaded(thread,
                        makeReferenceArray(thread, element, mirrors.size(), [&](size_t i) { return mirrors[i]; }));
  const vm::Root causes(thread, makeReferenceArray(thread, exception, errors.size(), [&](size_t i) {
                          return vm::toManagedException(thread, errors[i]);
                        }));

  Type& type = system.coreType("System.Reflection", "ReflectionTypeLoadException");
  Type& string = system.core(types::CoreType::String);
  types::Method& constructor =
      vm::methodNamed(type, ".ctor", {&element.vectorType(), &exception.vectorType(), &string});
  const vm::Root message(thread, vm::makeString(thread, "Unable to load one or more of the requested types."));
  const vm::Root object(thread, vm::allocateObject(thread, type));
  vm::call(thread, constructor, object, loaded, causes, message);
  vm::throwManaged(thread, object);
}

// All but <Module>, which is the first.
void getDefinedTypes(Thread& thread, QCallModule handle, ObjectHandleOnStack result) {
  std::vector<Object*> mirrors;
  std::vector<Error> errors;
  for (const Token token : handle.module->image().rows(Table::TypeDef)) {
    if (token.row() == 1) continue;
    try {
      mirrors.push_back(vm::runtimeTypeOf(thread, handle.module->resolveType(token)));
    } catch (const Error& error) {
      mirrors.push_back(nullptr);
      errors.push_back(error);
    }
  }
  if (!errors.empty()) throwPartialTypeList(thread, mirrors, errors);
  result.set(makeReferenceArray(thread, thread.types().coreType("System", "Type"), mirrors.size(),
                                [&](size_t i) { return mirrors[i]; }));
}

void resolveTypeToken(Thread& thread, QCallModule handle, Token token, const uintptr_t* ofType, int32_t typeCount,
                      const uintptr_t* ofMethod, int32_t methodCount, ObjectHandleOnStack result) {
  Type& type =
      handle.module->resolveType(token, {typesOfHandles(ofType, typeCount), typesOfHandles(ofMethod, methodCount)});
  result.set(vm::runtimeTypeOf(thread, type));
}

types::Method* resolveMethodToken(Thread& /*thread*/, QCallModule handle, Token token, const uintptr_t* ofType,
                                  int32_t typeCount, const uintptr_t* ofMethod, int32_t methodCount) {
  return &handle.module->resolveMethod(token,
                                       {typesOfHandles(ofType, typeCount), typesOfHandles(ofMethod, methodCount)});
}

void resolveFieldToken(Thread& thread, QCallModule handle, Token token, const uintptr_t* ofType, int32_t typeCount,
                       const uintptr_t* ofMethod, int32_t methodCount, ObjectHandleOnStack result) {
  types::Field& field =
      handle.module->resolveField(token, {typesOfHandles(ofType, typeCount), typesOfHandles(ofMethod, methodCount)});
  // CoreLib catches this, and turns to the metadata.
  if (field.isLiteral()) fail(ErrorKind::MissingField, "{} is a literal, and has no handle.", field.displayName());
  result.set(vm::fieldHandleObjectOf(thread, field));
}

}  // namespace

void addModules(EntryPoints& table) {
  table.qcall("ModuleHandle_GetToken", vm::guarded<&getModuleToken>);
  table.qcall("ModuleHandle_GetMDStreamVersion", vm::guarded<&getStreamVersion>);
  table.qcall("ModuleHandle_GetPEKind", vm::guarded<&getPEKind>);
  table.qcall("ModuleHandle_GetModuleType", vm::guarded<&getModuleType>);
  table.qcall("ModuleHandle_ResolveType", vm::guarded<&resolveTypeToken>);
  table.qcall("ModuleHandle_ResolveMethod", vm::guarded<&resolveMethodToken>);
  table.qcall("ModuleHandle_ResolveField", vm::guarded<&resolveFieldToken>);
  table.qcall("RuntimeModule_GetScopeName", vm::guarded<&getScopeName>);
  table.qcall("RuntimeModule_GetFullyQualifiedName", vm::guarded<&getFullyQualifiedName>);
  table.qcall("RuntimeModule_GetTypes", vm::guarded<&getDefinedTypes>);
}

}  // namespace cilbridge::corelib
