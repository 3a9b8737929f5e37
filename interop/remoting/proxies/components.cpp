// The body of Cilbridge.ComponentNative's one method.

#include "interop/remoting/proxies/components.h"

#include "metadata/assembly_name.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/retention.h"

namespace cilbridge::remoting {
namespace {

gc::Object* nativeDescribePathTo(vm::Thread& thread, void* weakHandle) {
  const std::optional<std::string> path = vm::describePathTo(thread, static_cast<gc::Handle>(weakHandle));
  return path ? vm::makeString(thread, *path) : nullptr;
}

class ComponentBodies final : public vm::BodyProvider {
 public:
  std::unique_ptr<vm::IlSource> bodyFor(vm::Thread& thread, types::Method& method) override {
    if (method.name() != "DescribePathTo" || method.owner().name() != "ComponentNative" ||
        method.module()->assembly().name().name != "Cilbridge") {
      return nullptr;
    }
    vm::IlBuilder il(thread);
    return il.loadArgument(0).callRuntime<nativeDescribePathTo>().emit(metadata::Opcode::Ret).finish();
  }
};

}  // namespace

void installComponents(vm::Runtime& runtime) { runtime.addBodyProvider(std::make_unique<ComponentBodies>()); }

}  // namespace cilbridge::remoting
