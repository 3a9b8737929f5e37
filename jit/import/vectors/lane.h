#pragma once

// The types of a vector's elements, and instructions that depend on them.

#include <array>
#include <optional>

#include "jit/ir/encoding.h"

namespace cilbridge::jit::vectors {

using enum asmjit::x86::Inst::Id;

enum class Lane : uint8_t { I1, U1, I2, U2, I4, U4, I8, U8, R4, R8 };

constexpr bool holdsFloats(Lane lane) { return lane >= Lane::R4; }
constexpr bool isUnsigned(Lane lane) { return !holdsFloats(lane) && unsigned(lane) % 2 == 1; }
constexpr uint32_t bytesIn(Lane lane) { return lane == Lane::R4 ? 4 : lane == Lane::R8 ? 8 : 1U << unsigned(lane) / 2; }
constexpr Lane unsignedLike(Lane lane) { return Lane(2 * std::countr_zero(bytesIn(lane)) + 1); }

std::optional<Lane> laneFor(types::Type& number);  // empty for a type that no vector may hold
bool isGenericVector(types::Type& type);           // Vector128<T>, Vector256<T> or Vector<T>
inline Kind kindOfVector(types::Type& type) { return kindOf(type.scalarParts()[0].storage); }

// One operation's instruction for each Lane, or kIdNone.
struct Mnemonics {
  std::array<uint16_t, size_t(Lane::R8) + 1> byLane{};

  constexpr Mnemonic operator[](Lane lane) const { return Mnemonic(byLane[size_t(lane)]); }

  // Takes from `other` what this lacks.
  constexpr Mnemonics operator|(const Mnemonics& other) const {
    Mnemonics both = *this;
    for (size_t i = 0; i < byLane.size(); i++) both.byLane[i] = byLane[i] != kIdNone ? byLane[i] : other.byLane[i];
    return both;
  }
};

// Integers go by size, from bytes up.
constexpr Mnemonics ofSigned(uint16_t b, uint16_t w = 0, uint16_t d = 0, uint16_t q = 0) {
  return {{b, 0, w, 0, d, 0, q, 0}};
}
constexpr Mnemonics ofUnsigned(uint16_t b, uint16_t w = 0, uint16_t d = 0, uint16_t q = 0) {
  return {{0, b, 0, w, 0, d, 0, q}};
}
constexpr Mnemonics ofIntegers(uint16_t b, uint16_t w = 0, uint16_t d = 0, uint16_t q = 0) {
  return {{b, b, w, w, d, d, q, q}};
}
constexpr Mnemonics ofFloats(uint16_t ofSingle, uint16_t ofDouble = 0) {
  return {{0, 0, 0, 0, 0, 0, 0, 0, ofSingle, ofDouble}};
}
constexpr Mnemonics ofAll(uint16_t id) { return ofIntegers(id, id, id, id) | ofFloats(id, id); }

inline constexpr Mnemonics kAdd =
    ofIntegers(kIdVpaddb, kIdVpaddw, kIdVpaddd, kIdVpaddq) | ofFloats(kIdVaddps, kIdVaddpd);
inline constexpr Mnemonics kSubtract =
    ofIntegers(kIdVpsubb, kIdVpsubw, kIdVpsubd, kIdVpsubq) | ofFloats(kIdVsubps, kIdVsubpd);
inline constexpr Mnemonics kAddSaturate = ofSigned(kIdVpaddsb, kIdVpaddsw) | ofUnsigned(kIdVpaddusb, kIdVpaddusw);
inline constexpr Mnemonics kSubtractSaturate = ofSigned(kIdVpsubsb, kIdVpsubsw) | ofUnsigned(kIdVpsubusb, kIdVpsubusw);
inline constexpr Mnemonics kMultiplyLow = ofIntegers(0, kIdVpmullw, kIdVpmulld) | ofFloats(kIdVmulps, kIdVmulpd);
inline constexpr Mnemonics kMultiplyAdd = ofFloats(kIdVfmadd213ps, kIdVfmadd213pd);
inline constexpr Mnemonics kDivide = ofFloats(kIdVdivps, kIdVdivpd);
inline constexpr Mnemonics kSquareRoot = ofFloats(kIdVsqrtps, kIdVsqrtpd);
inline constexpr Mnemonics kRound = ofFloats(kIdVroundps, kIdVroundpd);
inline constexpr Mnemonics kRoundScalar = ofFloats(kIdVroundss, kIdVroundsd);
inline constexpr Mnemonics kAbsolute = ofSigned(kIdVpabsb, kIdVpabsw, kIdVpabsd);
inline constexpr Mnemonics kMinimum = ofSigned(kIdVpminsb, kIdVpminsw, kIdVpminsd) |
                                      ofUnsigned(kIdVpminub, kIdVpminuw, kIdVpminud) | ofFloats(kIdVminps, kIdVminpd);
inline constexpr Mnemonics kMaximum = ofSigned(kIdVpmaxsb, kIdVpmaxsw, kIdVpmaxsd) |
                                      ofUnsigned(kIdVpmaxub, kIdVpmaxuw, kIdVpmaxud) | ofFloats(kIdVmaxps, kIdVmaxpd);
inline constexpr Mnemonics kAnd = ofFloats(kIdVandps, kIdVandps) | ofAll(kIdVpand);
inline constexpr Mnemonics kNotAnd = ofFloats(kIdVandnps, kIdVandnps) | ofAll(kIdVpandn);  // inverts the first operand
inline constexpr Mnemonics kOr = ofFloats(kIdVorps, kIdVorps) | ofAll(kIdVpor);
inline constexpr Mnemonics kXor = ofFloats(kIdVxorps, kIdVxorps) | ofAll(kIdVpxor);
inline constexpr Mnemonics kEqual = ofIntegers(kIdVpcmpeqb, kIdVpcmpeqw, kIdVpcmpeqd, kIdVpcmpeqq);
inline constexpr Mnemonics kSignedGreater = ofIntegers(kIdVpcmpgtb, kIdVpcmpgtw, kIdVpcmpgtd, kIdVpcmpgtq);
inline constexpr Mnemonics kCompare = ofFloats(kIdVcmpps, kIdVcmppd);
inline constexpr Mnemonics kShiftLeft = ofIntegers(0, kIdVpsllw, kIdVpslld, kIdVpsllq);
inline constexpr Mnemonics kShiftLeftEach = ofIntegers(0, 0, kIdVpsllvd, kIdVpsllvq);
inline constexpr Mnemonics kShiftRightLogical = ofIntegers(0, kIdVpsrlw, kIdVpsrld, kIdVpsrlq);
inline constexpr Mnemonics kShiftRightArithmetic = ofIntegers(0, kIdVpsraw, kIdVpsrad);
inline constexpr Mnemonics kBroadcast = ofIntegers(kIdVpbroadcastb, kIdVpbroadcastw, kIdVpbroadcastd, kIdVpbroadcastq) |
                                        ofFloats(kIdVbroadcastss, kIdVpbroadcastq);
inline constexpr Mnemonics kExtract = ofIntegers(kIdVpextrb, kIdVpextrw, kIdVpextrd, kIdVpextrq);
inline constexpr Mnemonics kInsert = ofIntegers(kIdVpinsrb, kIdVpinsrw, kIdVpinsrd, kIdVpinsrq);
inline constexpr Mnemonics kPermute = ofFloats(kIdVpermilps, kIdVpermilpd);
inline constexpr Mnemonics kSignBits =
    ofIntegers(kIdVpmovmskb, 0, kIdVmovmskps, kIdVmovmskpd) | ofFloats(kIdVmovmskps, kIdVmovmskpd);
inline constexpr Mnemonics kPackSigned = ofIntegers(0, kIdVpacksswb, kIdVpackssdw);
inline constexpr Mnemonics kPackUnsigned = ofIntegers(0, kIdVpackuswb, kIdVpackusdw);

// The immediates of kRound, and of kCompare.
enum Rounding : uint8_t { kCurrentDirection = 4, kToNearest = 8, kDownwards = 9, kUpwards = 10, kTowardsZero = 11 };
enum Predicate : uint8_t {
  kIsEqual = 0,
  kIsLess = 1,
  kIsLessOrEqual = 2,
  kIsUnordered = 3,
  kIsNotEqual = 4,
  kIsNotLess = 5,
  kIsNotLessOrEqual = 6,
  kIsOrdered = 7,
  kIsNotGreaterOrEqual = 9,
  kIsNotGreater = 10,
  kIsGreaterOrEqual = 13,
  kIsGreater = 14,
};

}  // namespace cilbridge::jit::vectors
