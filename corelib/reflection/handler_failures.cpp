#include "corelib/reflection/handler_failures.h"

#include "corelib/reflection/assembly_names.h"
#include "corelib/reflection/support.h"
#include "runtime/types/assignability.h"

namespace cilbridge::corelib {
namespace {

// Null for the exceptions that say nothing about the assembly.
types::Type* loaderExceptionFor(types::Type& thrown) {
  types::TypeSystem& system = thrown.system();
  const auto is = [&](std::string_view nameSpace, std::string_view name) {
    return types::derivesFrom(thrown, system.coreType(nameSpace, name));
  };
  if (is("System", "OutOfMemoryException") || is("System.Threading", "ThreadInterruptedException")) return nullptr;
  if (is("System", "BadImageFormatException")) return &system.coreType("System", "BadImageFormatException");
  const bool isMissing = is("System.IO", "FileNotFoundException") || is("System.IO", "DirectoryNotFoundException");
  return &system.coreType("System.IO", isMissing ? "FileNotFoundException" : "FileLoadException");
}

}  // namespace

void throwAsLoadFailure(Thread& thread, const metadata::AssemblyName& wanted, const vm::ManagedException& failure) {
  types::Type* type = loaderExceptionFor(vm::typeOf(failure.object()));
  if (type == nullptr) vm::throwManaged(thread, failure.object());

  types::TypeSystem& system = thread.types();
  types::Field& hresult = vm::fieldNamed(system.core(types::CoreType::Exception), "_HResult");
  types::Method& constructor =
      vm::methodNamed(*type, ".ctor", {&system.core(types::CoreType::String), &system.core(types::CoreType::Int32)});
  const vm::Root fileName(thread, vm::makeString(thread, fullNameOf(wanted)));
  const vm::Root exception(thread, vm::allocateObject(thread, *type));
  vm::call(thread, constructor, exception, fileName, vm::fieldOf<int32_t>(failure.object(), hresult));
  vm::setReference(thread, exception, "_innerException", failure.object());
  vm::throwManaged(thread, exception);
}

}  // namespace cilbridge::corelib
