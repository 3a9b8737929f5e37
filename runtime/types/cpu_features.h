#pragma once

namespace cilbridge::types {

// What compiled code may use beyond x86-64 itself. Code and layouts made for one value are no good for another.
struct CpuFeatures {
  // The level x86-64-v3: SSE3 to AVX2, FMA, BMI1, BMI2, LZCNT and POPCNT. Vectors then live in registers, and
  // Vector<T> has 32 bytes.
  bool hasVectors = false;
  bool hasAes = false;  // these two only with vectors
  bool hasCarrylessMultiply = false;

  static CpuFeatures ofThisMachine();

  bool operator==(const CpuFeatures&) const = default;
};

}  // namespace cilbridge::types
