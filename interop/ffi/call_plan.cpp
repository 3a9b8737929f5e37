#include "interop/ffi/call_plan.h"

#include <alloca.h>

#include "metadata/error.h"

namespace cilbridge::ffi {
namespace {

ffi_type* eightbyteType(types::EightbyteClass eightbyte) {
  return eightbyte == types::EightbyteClass::Sse ? &ffi_type_double : &ffi_type_uint64;
}

}  // namespace

// Stack words are passed as integers, which reach the stack only once every integer register is taken.
CallPlan::CallPlan(const types::NativeCallLayout& layout)
    : integerCount_(layout.stackSize != 0 ? kIntegerRegisterCount : layout.integerRegisters),
      sseCount_(layout.sseRegisters) {
  argumentTypes_.assign(integerCount_, &ffi_type_uint64);
  argumentTypes_.insert(argumentTypes_.end(), sseCount_, &ffi_type_double);
  argumentTypes_.insert(argumentTypes_.end(), layout.stackSize / kEightbyteSize, &ffi_type_uint64);
  const ffi_status status =
      ffi_prep_cif(&interface_, FFI_UNIX64, argumentTypes_.size(), describeResult(layout), argumentTypes_.data());
  CILBRIDGE_CHECK(status == FFI_OK, "libffi refused a row of eightbytes");
}

ffi_type* CallPlan::describeResult(const types::NativeCallLayout& layout) {
  if (layout.returnsInMemory) return &ffi_type_uint64;  // the buffer's address comes back in rax
  const types::Classification& result = layout.result;
  if (result.count == 0) return &ffi_type_void;
  if (result.count == 1) return eightbyteType(result.eightbytes[0]);
  pairMembers_ = {eightbyteType(result.eightbytes[0]), eightbyteType(result.eightbytes[1]), nullptr};
  pair_.type = FFI_TYPE_STRUCT;
  pair_.elements = pairMembers_.data();
  return &pair_;
}

uint64_t CallPlan::keyOf(const types::NativeCallLayout& layout) {
  constexpr unsigned kDigitBits = 4;
  const auto digits = {unsigned{layout.integerRegisters},
                       unsigned{layout.sseRegisters},
                       static_cast<unsigned>(layout.returnsInMemory),
                       unsigned{layout.result.count},
                       static_cast<unsigned>(layout.result.eightbytes[0]),
                       static_cast<unsigned>(layout.result.eightbytes[1])};
  uint64_t key = layout.stackSize;
  for (const unsigned digit : digits) key = key << kDigitBits | digit;
  return key;
}

void CallPlan::invoke(const void* plan, const void* target, uint64_t* arguments, uint64_t* result) {
  const auto& self = *static_cast<const CallPlan*>(plan);
  uint64_t* sse = arguments + kIntegerRegisterCount;
  uint64_t* stack = sse + kSseRegisterCount;
  auto** values = static_cast<void**>(alloca(self.count() * sizeof(void*)));
  uint32_t index = 0;
  while (index < self.firstSse()) values[index++] = arguments++;
  while (index < self.firstStackWord()) values[index++] = sse++;
  while (index < self.count()) values[index++] = stack++;
  ffi_call(self.interface(), reinterpret_cast<void (*)()>(const_cast<void*>(target)), result, values);
}

}  // namespace cilbridge::ffi
