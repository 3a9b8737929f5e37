#include "runtime/types/method.h"

#include <algorithm>

#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/method_factory.h"
#include "runtime/types/signature_decoder.h"
#include "runtime/types/store.h"
#include "runtime/types/type_factory.h"
#include "runtime/types/virtual_table.h"

namespace cilbridge::types {

const Signature& Method::readSignature() {
  const metadata::Image& image = module()->image();
  const Signature& found =
      SignatureDecoder(*module(), image.methodDef(token_).signature, genericContext()).readMethodSignature();
  if (found.hasThis == isStatic()) {
    metadata::failBadImage(image.path(),
                           fmt::format("the flags and signature of {} disagree about 'this'", displayName()));
  }
  signature_.store(&found, std::memory_order_release);
  return found;
}

Type& Method::thisType() { return owner_->isValueType() ? owner_->byRefType() : *owner_; }

bool Method::containsGenericParameters() const {
  return owner_->containsGenericParameters() || std::any_of(arguments_.begin(), arguments_.end(), [](const Type* type) {
           return type->containsGenericParameters();
         });
}

Method& Method::instantiate(TypeList arguments) {
  Method& generic = *uninstantiated_;
  checkGenericArguments(*owner_, generic.arguments_, arguments);
  if (std::equal(arguments.begin(), arguments.end(), generic.arguments_.begin())) return generic;
  LoadContext& context = shortestLived(generic.loadContext(), arguments);
  Method* method = nullptr;
  context.system().lock().run([&] {
    method = &context.store().intern<Method>(
        {Store::Family::Instantiation, 0, &generic, arguments},
        [&](TypeList kept) -> Method& { return MethodFactory::instantiation(context, generic, kept); });
  });
  return *method;
}

uint32_t Method::slot() {
  const VirtualTable& table = owner_->virtualTable();
  const VirtualTable::Declared* declared = isVirtual() ? table.find(token_) : nullptr;
  return declared != nullptr ? declared->slot : static_cast<uint32_t>(table.slots.size());
}

}  // namespace cilbridge::types
