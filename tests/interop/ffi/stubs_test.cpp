// What can be seen of stubs and thunks without compiling them.
#include <gmock/gmock.h>

#include "interop/ffi/binding.h"
#include "interop/ffi/call_stub.h"
#include "interop/ffi/callbacks/callbacks.h"
#include "interop/ffi/ffi.h"
#include "interop/ffi/marshallers/structure.h"
#include "metadata/image.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/vm/collection.h"
#include "runtime/vm/delegates.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::ffi {
namespace {

class Stubs : public testing::Test {
 protected:
  Stubs() { install(runtime); }

  Type& system(std::string_view name) const { return runtime.types().coreType("System", name); }

  std::vector<types::Method*> importsOfCoreLib() const {
    types::Module& module = runtime.types().coreLib().manifestModule();
    std::vector<types::Method*> imports;
    for (const metadata::Token token : module.image().rows(metadata::Table::ImplMap)) {
      const metadata::ImplMapRow row = module.image().implMap(token);
      if (module.image().moduleRef(row.importScope).name == "libSystem.Native") {
        imports.push_back(&module.resolveMethod(row.memberForwarded));
      }
    }
    return imports;
  }

  gc::Object* makeAction() {
    const vm::Root action(thread, vm::allocateObject(thread, system("Action")));
    vm::bindOpenDelegate(thread, action, *system("GC").findMethod("Collect", 0));
    return action;
  }

  vm::Runtime runtime{std::make_unique<resolver::Resolver>(resolver::ResolverOptions{}), {.gcStress = true}};
  vm::RuntimeScope scope{runtime};
  vm::Thread& thread = scope.thread();
};

TEST_F(Stubs, CoreLibsImportsHaveNoHandlersAndBindKeepingErrno) {
  const std::vector<types::Method*> imports = importsOfCoreLib();
  ASSERT_FALSE(imports.empty());
  for (types::Method* import : imports) {
    SCOPED_TRACE(import->displayName());
    const metadata::MethodBody& body = vm::ilSourceOf(thread, *import).body();
    EXPECT_TRUE(body.clauses.empty());
    EXPECT_EQ(body.code.back(), static_cast<uint8_t>(Opcode::Ret));
    EXPECT_EQ(targetCellOf(thread, *import).load(), nullptr);
    errno = EDOM;
    const void* function = bindImport(thread, import);
    EXPECT_EQ(errno, EDOM);
    EXPECT_EQ(targetCellOf(thread, *import).load(), function);
  }
}

TEST_F(Stubs, ARefusalNamesTheParameter) {
  types::Method& keepAlive = *system("GC").findMethod("KeepAlive", 1);
  EXPECT_THAT([&] { const NativeSignature refused(thread, keepAlive, {}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("parameter 'obj' of System.GC::KeepAlive")));
}

TEST_F(Stubs, StructuresTakeTheirNativeSize) {
  EXPECT_TRUE(Structure::of(thread, system("Guid")).isBlittable());
  EXPECT_EQ(Structure::of(thread, system("Guid")).layout().size, 16U);
  EXPECT_FALSE(Structure::of(thread, system("Boolean")).isBlittable());
  EXPECT_EQ(Structure::of(thread, system("Boolean")).layout().size, 4U);
  EXPECT_EQ(Structure::of(thread, system("Char")).layout().size, 1U);
  EXPECT_THROW(Structure::of(thread, system("String")), Error);
}

TEST_F(Stubs, ADelegateKeepsItsFunctionPointerWhenItMoves) {
  const vm::Root action(thread, makeAction());
  const void* function = functionPointerFor(thread, action);
  vm::collect(thread, gc::CollectionKind::Full);
  EXPECT_EQ(functionPointerFor(thread, action), function);
  EXPECT_EQ(delegateFor(thread, function, system("Action")), action.get());
  EXPECT_NE(functionPointerFor(thread, makeAction()), function);
}

TEST_F(Stubs, ADelegateForANativeFunctionGivesThatFunctionBack) {
  const auto* function = reinterpret_cast<const void*>(&tzset);
  EXPECT_EQ(functionPointerFor(thread, delegateFor(thread, function, system("Action"))), function);
}

}  // namespace
}  // namespace cilbridge::ffi
