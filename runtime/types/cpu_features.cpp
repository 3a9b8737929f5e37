#include "runtime/types/cpu_features.h"

// glibc has asked CPUID and XGETBV already, each of which traps in a virtual machine. Its header is written in C.
#define _Bool bool  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
#include <sys/platform/x86.h>
#undef _Bool

namespace cilbridge::types {

CpuFeatures CpuFeatures::ofThisMachine() {
  const bool hasSse4 =
      CPU_FEATURE_ACTIVE(SSE3) && CPU_FEATURE_ACTIVE(SSSE3) && CPU_FEATURE_ACTIVE(SSE4_1) && CPU_FEATURE_ACTIVE(SSE4_2);
  const bool hasAvx2 = CPU_FEATURE_ACTIVE(AVX) && CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA);
  const bool hasBitInstructions =
      CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(LZCNT) && CPU_FEATURE_ACTIVE(POPCNT);
  if (!hasSse4 || !hasAvx2 || !hasBitInstructions) return {};
  return {.hasVectors = true, .hasAes = CPU_FEATURE_ACTIVE(AES), .hasCarrylessMultiply = CPU_FEATURE_ACTIVE(PCLMULQDQ)};
}

}  // namespace cilbridge::types
