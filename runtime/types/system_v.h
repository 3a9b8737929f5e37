#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/types/signature.h"

namespace cilbridge::types {

enum class EightbyteClass : uint8_t { Integer, Sse };

// How the System V ABI passes a value with this managed layout. No eightbytes means in memory, or void.
struct Classification {
  uint8_t count = 0;
  std::array<EightbyteClass, 2> eightbytes{};
};

Classification classify(Type& type);

// Where one argument of a native call travels.
struct NativeArgument {
  Classification registers;                // none if it goes on the stack, also for want of registers
  std::array<uint8_t, 2> registerIndex{};  // among rdi..r9 or xmm0..xmm7, for each eightbyte
  uint32_t stackOffset = 0;
};

struct NativeCallLayout {
  std::vector<NativeArgument> arguments;
  Classification result;
  bool returnsInMemory = false;  // the result's address takes rdi
  uint8_t integerRegisters = 0;
  uint8_t sseRegisters = 0;
  uint32_t stackSize = 0;  // a multiple of 8
};

NativeCallLayout layOutNativeCall(const Signature& signature);

}  // namespace cilbridge::types
