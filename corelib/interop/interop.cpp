#include "corelib/interop/interop.h"

#include "corelib/entry_points.h"
#include "corelib/interop/any_arrays.h"
#include "corelib/interop/com_wrappers.h"
#include "corelib/interop/hresults.h"
#include "corelib/qcall.h"
#include "interop/ffi/binding.h"
#include "interop/ffi/callbacks/callbacks.h"
#include "interop/ffi/ffi.h"
#include "interop/ffi/marshallers/structure.h"
#include "interop/ffi/string_memory.h"
#include "interop/ffi/structure_stub.h"
#include "metadata/text.h"
#include "runtime/types/field.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

namespace marshal {

int32_t getLastError(vm::Thread& thread) { return thread.lastPInvokeError(); }
void setLastError(vm::Thread& thread, int32_t error) { thread.setLastPInvokeError(error); }

// Structured exceptions exist only on Windows, so there is never one to describe.
intptr_t queryStructuredException(vm::Thread& /*thread*/) { return 0; }

// Marshal reports a type with no native form as a bad argument.
const ffi::Structure& structureOf(vm::Thread& thread, types::Type& type) {
  try {
    return ffi::Structure::of(thread, type);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::MarshalDirective) throw;
    fail(ErrorKind::Argument, "Type '{}' cannot be marshaled as an unmanaged structure: {}.", type.displayName(),
         error.what());
  }
}

int32_t sizeOf(vm::Thread& thread, QCallTypeHandle handle, Bool /*throwIfNotMarshalable*/) {
  types::Type& type = handle.type();
  if (type.kind() == types::TypeKind::Pointer || type.kind() == types::TypeKind::FunctionPointer) return sizeof(void*);
  if (type.storage() == types::Storage::Void) return 1;
  return static_cast<int32_t>(structureOf(thread, type).layout().size);
}

intptr_t offsetOf(vm::Thread& thread, types::Field* field) {
  return structureOf(thread, field->owner()).offsetOf(*field);
}

// CoreLib copies a blittable structure itself, when it is given no stub.
Bool tryGetStructureStub(vm::Thread& thread, uintptr_t handle, const void** stub, size_t* size) {
  types::Type& type = *types::Type::fromHandle(handle);
  const ffi::Structure& structure = structureOf(thread, type);
  *stub = structure.isBlittable() ? nullptr : ffi::structureStubOf(thread, type);
  *size = structure.layout().size;
  return Bool::True;
}

void prelink(vm::Thread& thread, types::Method* method) { ffi::prelink(thread, *method); }

void getExceptionForHResult(vm::Thread& thread, int32_t code, void* /*errorInfo*/, ObjectHandleOnStack result) {
  result.set(exceptionForHResult(thread, static_cast<uint32_t>(code)));
}

void getDelegate(vm::Thread& thread, const void* function, QCallTypeHandle type, ObjectHandleOnStack result) {
  result.set(ffi::delegateFor(thread, function, type.type()));
}

const void* getFunctionPointer(vm::Thread& thread, ObjectHandleOnStack delegate) {
  return ffi::functionPointerFor(thread, delegate.get());
}

// Our stubs and those that [LibraryImport] generates all free a returned string through these methods.
std::unique_ptr<vm::IlSource> freeStringBody(vm::Thread& thread, types::Method& /*method*/) {
  return vm::IlBuilder(thread)
      .loadArgument(0)
      .callRuntime<&ffi::freeStringMemory>()
      .emit(metadata::Opcode::Ret)
      .finish();
}

}  // namespace marshal

namespace native_library {

void* handleOf(const ffi::LibrarySearch& search, std::string_view name, Bool throwOnError) {
  if (search.handle == nullptr && isTrue(throwOnError)) throw search.error(name);
  return search.handle;
}

void* loadFromPath(vm::Thread& thread, const char16_t* text, Bool throwOnError) {
  const std::string path = toUtf8(text);
  // The file "libc.so" is a linker script, so .NET gives the bare name this meaning.
  const std::string file = path == "libc" ? "libc.so.6" : path;
  const vm::NativeScope native(thread);
  return handleOf(ffi::openLibrary({&file, 1}), path, throwOnError);
}

void* loadByName(vm::Thread& thread, const char16_t* text, QCallAssembly assembly, Bool hasSearchPath,
                 uint32_t searchPath, Bool throwOnError) {
  const std::string name = toUtf8(text);
  const ffi::SearchPath given = isTrue(hasSearchPath) ? ffi::SearchPath(searchPath) : std::nullopt;
  return handleOf(ffi::findLibrary(thread, *assembly.assembly, name, given), name, throwOnError);
}

void freeLibrary(vm::Thread& thread, void* handle) {
  const vm::NativeScope native(thread);
  ffi::closeLibrary(handle);
}

void* getSymbol(vm::Thread& thread, void* handle, const char16_t* text, Bool throwOnError) {
  const std::string name = toUtf8(text);
  const vm::NativeScope native(thread);
  void* symbol = ffi::findSymbol(handle, name);
  if (symbol == nullptr && isTrue(throwOnError)) throw ffi::missingSymbol(handle, name);
  return symbol;
}

}  // namespace native_library

}  // namespace

void addInterop(EntryPoints& entryPoints) {
  using vm::guarded;
  entryPoints.fcall("System.Runtime.InteropServices.Marshal::GetLastPInvokeError", guarded<&marshal::getLastError>());
  entryPoints.fcall("System.Runtime.InteropServices.Marshal::SetLastPInvokeError", guarded<&marshal::setLastError>());
  entryPoints.fcall("System.Runtime.InteropServices.Marshal::GetExceptionPointers",
                    guarded<&marshal::queryStructuredException>());
  entryPoints.fcall("System.Runtime.InteropServices.Marshal::GetExceptionCode",
                    guarded<&marshal::queryStructuredException>());
  entryPoints.qcall("MarshalNative_SizeOfHelper", guarded<&marshal::sizeOf>());
  entryPoints.qcall("MarshalNative_OffsetOf", guarded<&marshal::offsetOf>());
  entryPoints.qcall("MarshalNative_TryGetStructMarshalStub", guarded<&marshal::tryGetStructureStub>());
  entryPoints.qcall("MarshalNative_Prelink", guarded<&marshal::prelink>());
  entryPoints.qcall("MarshalNative_GetExceptionForHR", guarded<&marshal::getExceptionForHResult>());
  entryPoints.qcall("MarshalNative_GetDelegateForFunctionPointerInternal", guarded<&marshal::getDelegate>());
  entryPoints.qcall("MarshalNative_GetFunctionPointerForDelegateInternal", guarded<&marshal::getFunctionPointer>());
  entryPoints.replace("System.Runtime.InteropServices.Marshalling.AnsiStringMarshaller::Free",
                      &marshal::freeStringBody);
  entryPoints.replace("System.Runtime.InteropServices.Marshalling.Utf8StringMarshaller::Free",
                      &marshal::freeStringBody);
  entryPoints.replace("System.Runtime.InteropServices.Marshalling.Utf16StringMarshaller::Free",
                      &marshal::freeStringBody);
  addAnyArrays(entryPoints);
  addComWrappers(entryPoints);

  entryPoints.qcall("NativeLibrary_LoadFromPath", guarded<&native_library::loadFromPath>());
  entryPoints.qcall("NativeLibrary_LoadByName", guarded<&native_library::loadByName>());
  entryPoints.qcall("NativeLibrary_FreeLib", guarded<&native_library::freeLibrary>());
  entryPoints.qcall("NativeLibrary_GetSymbol", guarded<&native_library::getSymbol>());
}

}  // namespace cilbridge::corelib
