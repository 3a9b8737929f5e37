#include "jit/import/vectors/x86_table.h"

namespace cilbridge::jit::vectors {

namespace {

using enum X86Method::Trait;

constexpr Mnemonics kCompareScalar = ofFloats(kIdVcmpss, kIdVcmpsd);
constexpr Mnemonics kTest = ofFloats(kIdVtestps, kIdVtestpd) | ofAll(kIdVptest);
constexpr Mnemonics kMoveScalar = ofIntegers(0, 0, kIdVmovd, kIdVmovq) | ofFloats(kIdVmovss, kIdVmovsd);
constexpr Mnemonics kMaskedMove =
    ofIntegers(0, 0, kIdVpmaskmovd, kIdVpmaskmovq) | ofFloats(kIdVmaskmovps, kIdVmaskmovpd);

constexpr X86Method kX86Methods[] = {
    // Arithmetic.
    {"Abs", kAbsolute},
    {"Add", kAdd},
    {"AddSaturate", kAddSaturate},
    {"AddScalar", ofFloats(kIdVaddss, kIdVaddsd)},
    {"AddSubtract", ofFloats(kIdVaddsubps, kIdVaddsubpd)},
    {"Average", ofUnsigned(kIdVpavgb, kIdVpavgw)},
    {"Divide", kDivide},
    {"DivideScalar", ofFloats(kIdVdivss, kIdVdivsd)},
    {"DotProduct", ofFloats(kIdVdpps, kIdVdppd)},
    {"HorizontalAdd", ofSigned(0, kIdVphaddw, kIdVphaddd) | ofFloats(kIdVhaddps, kIdVhaddpd)},
    {"HorizontalAddSaturate", ofSigned(0, kIdVphaddsw)},
    {"HorizontalSubtract", ofSigned(0, kIdVphsubw, kIdVphsubd) | ofFloats(kIdVhsubps, kIdVhsubpd)},
    {"HorizontalSubtractSaturate", ofSigned(0, kIdVphsubsw)},
    {"Max", kMaximum},
    {"MaxScalar", ofFloats(kIdVmaxss, kIdVmaxsd)},
    {"Min", kMinimum},
    {"MinHorizontal", ofUnsigned(0, kIdVphminposuw)},
    {"MinScalar", ofFloats(kIdVminss, kIdVminsd)},
    {"MultipleSumAbsoluteDifferences", ofUnsigned(kIdVmpsadbw)},
    {"Multiply", ofSigned(0, 0, kIdVpmuldq) | ofUnsigned(0, 0, kIdVpmuludq) | ofFloats(kIdVmulps, kIdVmulpd)},
    {"MultiplyAddAdjacent", ofUnsigned(kIdVpmaddubsw) | ofSigned(0, kIdVpmaddwd)},
    {"MultiplyHigh", ofSigned(0, kIdVpmulhw) | ofUnsigned(0, kIdVpmulhuw)},
    {"MultiplyHighRoundScale", ofSigned(0, kIdVpmulhrsw)},
    {"MultiplyLow", kMultiplyLow},
    {"MultiplyScalar", ofFloats(kIdVmulss, kIdVmulsd)},
    {"Reciprocal", ofFloats(kIdVrcpps)},
    {"ReciprocalScalar", ofFloats(kIdVrcpss), kRepeats},
    {"ReciprocalSqrt", ofFloats(kIdVrsqrtps)},
    {"ReciprocalSqrtScalar", ofFloats(kIdVrsqrtss), kRepeats},
    {"Sign", ofSigned(kIdVpsignb, kIdVpsignw, kIdVpsignd)},
    {"Sqrt", kSquareRoot},
    {"SqrtScalar", ofFloats(kIdVsqrtss, kIdVsqrtsd), kRepeats},
    {"Subtract", kSubtract},
    {"SubtractSaturate", kSubtractSaturate},
    {"SubtractScalar", ofFloats(kIdVsubss, kIdVsubsd)},
    {"SumAbsoluteDifferences", ofUnsigned(kIdVpsadbw)},

    // Fma.
    {"MultiplyAdd", kMultiplyAdd, kInPlace},
    {"MultiplyAddNegated", ofFloats(kIdVfnmadd213ps, kIdVfnmadd213pd), kInPlace},
    {"MultiplyAddNegatedScalar", ofFloats(kIdVfnmadd213ss, kIdVfnmadd213sd), kInPlace},
    {"MultiplyAddScalar", ofFloats(kIdVfmadd213ss, kIdVfmadd213sd), kInPlace},
    {"MultiplyAddSubtract", ofFloats(kIdVfmaddsub213ps, kIdVfmaddsub213pd), kInPlace},
    {"MultiplySubtract", ofFloats(kIdVfmsub213ps, kIdVfmsub213pd), kInPlace},
    {"MultiplySubtractAdd", ofFloats(kIdVfmsubadd213ps, kIdVfmsubadd213pd), kInPlace},
    {"MultiplySubtractNegated", ofFloats(kIdVfnmsub213ps, kIdVfnmsub213pd), kInPlace},
    {"MultiplySubtractNegatedScalar", ofFloats(kIdVfnmsub213ss, kIdVfnmsub213sd), kInPlace},
    {"MultiplySubtractScalar", ofFloats(kIdVfmsub213ss, kIdVfmsub213sd), kInPlace},

    // Rounding.
    {"Ceiling", kRound, 0, kUpwards},
    {"CeilingScalar", kRoundScalar, kRepeats, kUpwards},
    {"Floor", kRound, 0, kDownwards},
    {"FloorScalar", kRoundScalar, kRepeats, kDownwards},
    {"RoundCurrentDirection", kRound, 0, kCurrentDirection},
    {"RoundCurrentDirectionScalar", kRoundScalar, kRepeats, kCurrentDirection},
    {"RoundToNearestInteger", kRound, 0, kToNearest},
    {"RoundToNearestIntegerScalar", kRoundScalar, kRepeats, kToNearest},
    {"RoundToNegativeInfinity", kRound, 0, kDownwards},
    {"RoundToNegativeInfinityScalar", kRoundScalar, kRepeats, kDownwards},
    {"RoundToPositiveInfinity", kRound, 0, kUpwards},
    {"RoundToPositiveInfinityScalar", kRoundScalar, kRepeats, kUpwards},
    {"RoundToZero", kRound, 0, kTowardsZero},
    {"RoundToZeroScalar", kRoundScalar, kRepeats, kTowardsZero},

    // Bits.
    {"And", kAnd},
    {"AndNot", kNotAnd},
    {"Or", kOr},
    {"Xor", kXor},
    {"ShiftLeftLogical", kShiftLeft, kInRegisters},
    {"ShiftLeftLogical128BitLane", ofAll(kIdVpslldq)},
    {"ShiftLeftLogicalVariable", kShiftLeftEach},
    {"ShiftRightArithmetic", kShiftRightArithmetic, kInRegisters},
    {"ShiftRightArithmeticVariable", ofSigned(0, 0, kIdVpsravd)},
    {"ShiftRightLogical", kShiftRightLogical, kInRegisters},
    {"ShiftRightLogical128BitLane", ofAll(kIdVpsrldq)},
    {"ShiftRightLogicalVariable", ofIntegers(0, 0, kIdVpsrlvd, kIdVpsrlvq)},

    // Comparisons.
    {"Compare", kCompare},
    {"CompareScalar", kCompareScalar},
    {"CompareEqual", kEqual},
    {"CompareGreaterThan", kSignedGreater},
    {"CompareLessThan", kSignedGreater, kSwapped},
    {"CompareEqual", kCompare, 0, kIsEqual},
    {"CompareScalarEqual", kCompareScalar, 0, kIsEqual},
    {"CompareGreaterThan", kCompare, 0, kIsGreater},
    {"CompareScalarGreaterThan", kCompareScalar, 0, kIsGreater},
    {"CompareGreaterThanOrEqual", kCompare, 0, kIsGreaterOrEqual},
    {"CompareScalarGreaterThanOrEqual", kCompareScalar, 0, kIsGreaterOrEqual},
    {"CompareLessThan", kCompare, 0, kIsLess},
    {"CompareScalarLessThan", kCompareScalar, 0, kIsLess},
    {"CompareLessThanOrEqual", kCompare, 0, kIsLessOrEqual},
    {"CompareScalarLessThanOrEqual", kCompareScalar, 0, kIsLessOrEqual},
    {"CompareNotEqual", kCompare, 0, kIsNotEqual},
    {"CompareScalarNotEqual", kCompareScalar, 0, kIsNotEqual},
    {"CompareNotGreaterThan", kCompare, 0, kIsNotGreater},
    {"CompareScalarNotGreaterThan", kCompareScalar, 0, kIsNotGreater},
    {"CompareNotGreaterThanOrEqual", kCompare, 0, kIsNotGreaterOrEqual},
    {"CompareScalarNotGreaterThanOrEqual", kCompareScalar, 0, kIsNotGreaterOrEqual},
    {"CompareNotLessThan", kCompare, 0, kIsNotLess},
    {"CompareScalarNotLessThan", kCompareScalar, 0, kIsNotLess},
    {"CompareNotLessThanOrEqual", kCompare, 0, kIsNotLessOrEqual},
    {"CompareScalarNotLessThanOrEqual", kCompareScalar, 0, kIsNotLessOrEqual},
    {"CompareOrdered", kCompare, 0, kIsOrdered},
    {"CompareScalarOrdered", kCompareScalar, 0, kIsOrdered},
    {"CompareUnordered", kCompare, 0, kIsUnordered},
    {"CompareScalarUnordered", kCompareScalar, 0, kIsUnordered},
    {"MoveMask", kSignBits},
    {"TestC", kTest},
    {"TestNotZAndNotC", kTest},
    {"TestZ", kTest},

    // Conversions.
    {"ConvertScalarToVector128Double", ofIntegers(0, 0, kIdVcvtsi2sd, kIdVcvtsi2sd) | ofFloats(kIdVcvtss2sd), kByLast},
    {"ConvertScalarToVector128Int32", kMoveScalar},
    {"ConvertScalarToVector128Int64", kMoveScalar},
    {"ConvertScalarToVector128Single", ofIntegers(0, 0, kIdVcvtsi2ss, kIdVcvtsi2ss) | ofFloats(0, kIdVcvtsd2ss),
     kByLast},
    {"ConvertScalarToVector128UInt32", kMoveScalar},
    {"ConvertScalarToVector128UInt64", kMoveScalar},
    {"ConvertToInt32", ofFloats(kIdVcvtss2si, kIdVcvtsd2si) | kMoveScalar, kOfLowerHalf},
    {"ConvertToInt32WithTruncation", ofFloats(kIdVcvttss2si, kIdVcvttsd2si)},
    {"ConvertToInt64", ofFloats(kIdVcvtss2si, kIdVcvtsd2si) | kMoveScalar},
    {"ConvertToInt64WithTruncation", ofFloats(kIdVcvttss2si, kIdVcvttsd2si)},
    {"ConvertToUInt32", kMoveScalar, kOfLowerHalf},
    {"ConvertToUInt64", kMoveScalar},
    {"ConvertToVector128Double", ofSigned(0, 0, kIdVcvtdq2pd) | ofFloats(kIdVcvtps2pd)},
    {"ConvertToVector128Int16", ofSigned(kIdVpmovsxbw) | ofUnsigned(kIdVpmovzxbw)},
    {"ConvertToVector128Int32", ofSigned(kIdVpmovsxbd, kIdVpmovsxwd) | ofUnsigned(kIdVpmovzxbd, kIdVpmovzxwd) |
                                    ofFloats(kIdVcvtps2dq, kIdVcvtpd2dq)},
    {"ConvertToVector128Int32WithTruncation", ofFloats(kIdVcvttps2dq, kIdVcvttpd2dq)},
    {"ConvertToVector128Int64",
     ofSigned(kIdVpmovsxbq, kIdVpmovsxwq, kIdVpmovsxdq) | ofUnsigned(kIdVpmovzxbq, kIdVpmovzxwq, kIdVpmovzxdq)},
    {"ConvertToVector128Single", ofSigned(0, 0, kIdVcvtdq2ps) | ofFloats(0, kIdVcvtpd2ps)},
    {"PackSignedSaturate", kPackSigned},
    {"PackUnsignedSaturate", kPackUnsigned},

    // Moving lanes.
    {"AlignRight", ofAll(kIdVpalignr)},
    {"Blend", ofIntegers(0, kIdVpblendw, kIdVpblendd) | ofFloats(kIdVblendps, kIdVblendpd)},
    {"BlendVariable", ofFloats(kIdVblendvps, kIdVblendvpd) | ofAll(kIdVpblendvb)},
    {"BroadcastScalarToVector128", kBroadcast},
    {"BroadcastVector128ToVector128", ofAll(kIdVbroadcastf128)},
    {"DuplicateEvenIndexed", ofFloats(kIdVmovsldup, kIdVmovddup)},
    {"DuplicateOddIndexed", ofFloats(kIdVmovshdup)},
    {"Extract", kExtract | kPermute},
    {"ExtractVector128", ofAll(kIdVextracti128)},
    {"Insert", kInsert | ofFloats(kIdVinsertps), kInRegisters},
    {"InsertVector128", ofAll(kIdVinserti128)},
    {"MoveAndDuplicate", ofFloats(0, kIdVmovddup)},
    {"MoveHighAndDuplicate", ofFloats(kIdVmovshdup)},
    {"MoveHighToLow", ofFloats(kIdVmovhlps), kInRegisters},
    {"MoveLowAndDuplicate", ofFloats(kIdVmovsldup)},
    {"MoveLowToHigh", ofFloats(kIdVmovlhps), kInRegisters},
    {"MoveScalar", kMoveScalar, kInRegisters},
    {"Permute", kPermute},
    {"Permute2x128", ofAll(kIdVperm2i128)},
    {"Permute4x64", ofAll(kIdVpermq)},
    {"PermuteVar", kPermute},
    {"PermuteVar8x32", ofAll(kIdVpermd), kSwapped},
    {"Shuffle", ofIntegers(kIdVpshufb, 0, kIdVpshufd) | ofFloats(kIdVshufps, kIdVshufpd)},
    {"ShuffleHigh", ofAll(kIdVpshufhw)},
    {"ShuffleLow", ofAll(kIdVpshuflw)},
    {"UnpackHigh",
     ofIntegers(kIdVpunpckhbw, kIdVpunpckhwd, kIdVpunpckhdq, kIdVpunpckhqdq) | ofFloats(kIdVunpckhps, kIdVunpckhpd)},
    {"UnpackLow",
     ofIntegers(kIdVpunpcklbw, kIdVpunpcklwd, kIdVpunpckldq, kIdVpunpcklqdq) | ofFloats(kIdVunpcklps, kIdVunpcklpd)},

    // Memory. The plain loads and stores are the IR's own.
    {"LoadAlignedVector128NonTemporal", ofAll(kIdVmovntdqa)},
    {"LoadAndDuplicateToVector128", ofFloats(0, kIdVmovddup)},
    {"LoadFence", ofAll(kIdLfence)},
    {"LoadHigh", ofFloats(kIdVmovhps, kIdVmovhpd)},
    {"LoadLow", ofFloats(kIdVmovlps, kIdVmovlpd)},
    {"LoadScalarVector128", kMoveScalar},
    {"MaskLoad", kMaskedMove, kSwapped},
    {"MaskStore", kMaskedMove},
    {"MemoryFence", ofAll(kIdMfence)},
    {"Pause", ofAll(kIdPause)},
    {"Prefetch0", ofAll(kIdPrefetcht0)},
    {"Prefetch1", ofAll(kIdPrefetcht1)},
    {"Prefetch2", ofAll(kIdPrefetcht2)},
    {"PrefetchNonTemporal", ofAll(kIdPrefetchnta)},
    {"StoreAlignedNonTemporal", ofAll(kIdVmovntps)},
    {"StoreFence", ofAll(kIdSfence)},
    {"StoreHigh", ofFloats(kIdVmovhps, kIdVmovhpd)},
    {"StoreLow", ofFloats(kIdVmovlps, kIdVmovlpd)},
    {"StoreNonTemporal", ofAll(kIdMovnti)},
    {"StoreScalar", kMoveScalar},

    // Aes and Pclmulqdq.
    {"CarrylessMultiply", ofAll(kIdVpclmulqdq)},
    {"Decrypt", ofAll(kIdVaesdec)},
    {"DecryptLast", ofAll(kIdVaesdeclast)},
    {"Encrypt", ofAll(kIdVaesenc)},
    {"EncryptLast", ofAll(kIdVaesenclast)},
    {"InverseMixColumns", ofAll(kIdVaesimc)},
    {"KeygenAssist", ofAll(kIdVaeskeygenassist)},
};

}  // namespace

const X86Method* findX86Method(std::string_view name, Lane ofFirst, Lane ofLast) {
  for (const X86Method& method : kX86Methods) {
    if (method.name == name && method.mnemonics[method.has(kByLast) ? ofLast : ofFirst] != kIdNone) return &method;
  }
  return nullptr;
}

}  // namespace cilbridge::jit::vectors
