#pragma once

#include <ffi.h>

#include <cstdint>
#include <vector>

#include "runtime/types/system_v.h"

namespace cilbridge::ffi {

constexpr uint32_t kEightbyteSize = 8;
constexpr uint32_t kIntegerRegisterCount = 6;
constexpr uint32_t kSseRegisterCount = 8;

// A native call as libffi is told it: a row of integer registers, SSE registers and stack words. libffi never sees a
// struct argument, because it has no unions or packing and misplaces some structs of mixed class.
class CallPlan {
 public:
  explicit CallPlan(const types::NativeCallLayout& layout);
  CallPlan(const CallPlan&) = delete;
  CallPlan& operator=(const CallPlan&) = delete;

  // Layouts with equal keys can share a plan.
  static uint64_t keyOf(const types::NativeCallLayout& layout);

  // A vm::NativeCaller::Invoke.
  static void invoke(const void* plan, const void* target, uint64_t* arguments, uint64_t* result);

  // Positions in libffi's list of arguments. The integer registers come first.
  [[nodiscard]] uint32_t firstSse() const { return integerCount_; }
  [[nodiscard]] uint32_t firstStackWord() const { return integerCount_ + sseCount_; }
  [[nodiscard]] uint32_t count() const { return interface_.nargs; }

  [[nodiscard]] ffi_cif* interface() const { return &interface_; }

 private:
  ffi_type* describeResult(const types::NativeCallLayout& layout);

  uint32_t integerCount_;
  uint32_t sseCount_;
  std::vector<ffi_type*> argumentTypes_;
  std::array<ffi_type*, 3> pairMembers_{};
  ffi_type pair_{};
  mutable ffi_cif interface_{};  // libffi only reads it, but takes no const
};

}  // namespace cilbridge::ffi
