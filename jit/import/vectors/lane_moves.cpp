#include <algorithm>
#include <cstring>

#include "jit/import/vectors/lanes.h"

namespace cilbridge::jit::vectors {

namespace {

constexpr uint32_t kHalfBytes = 16;
constexpr uint8_t kPickZero = 0x80;  // in the control of vpshufb

template <class ByteAt>
Value* constantOf(Graph& graph, Kind kind, ByteAt byteAt) {
  VectorBytes bytes{};
  for (uint32_t i = 0; i < bytes.size(); i++) bytes[i] = uint8_t(byteAt(i));
  return graph.constantFrom(kind, bytes.data());
}

}  // namespace

Kind Lanes::scalarKind() const {
  if (holdsFloats(lane_)) return lane_ == Lane::R4 ? Kind::F32 : Kind::F64;
  return bytesIn(lane_) == 8 ? Kind::I64 : Kind::I32;
}

Value* Lanes::filledWith(uint64_t bits) const {
  return constantOf(builder_.graph, kind_, [&](uint32_t i) { return bits >> (8 * (i % bytesIn(lane_))); });
}

Value* Lanes::number(int value) const {
  Graph& graph = builder_.graph;
  return holdsFloats(lane_) ? graph.floatConstant(scalarKind(), value) : graph.constant(scalarKind(), value);
}

Value* Lanes::broadcast(Value* scalar) const {
  if (scalar->isNumber()) return filledWith(scalar->constant);
  return inRegisters(kBroadcast[lane_], {holdsFloats(lane_) ? scalar : halved().startingWith(scalar)});
}

Value* Lanes::startingWith(Value* scalar) const {
  if (scalar->isNumber()) return from({&scalar, 1});
  if (holdsFloats(lane_)) return builder_.reinterpret(scalar, kind_);
  return builder_.reinterpret(halved().inRegisters(isWide(scalar->kind) ? kIdVmovq : kIdVmovd, {scalar}), kind_);
}

Value* Lanes::from(std::span<Value* const> scalars) const {
  if (kind_ == Kind::V256) {
    const size_t lowerCount = std::min<size_t>(scalars.size(), count() / 2);
    Value* lower = halved().from(scalars.first(lowerCount));
    return join(lower, halved().from(scalars.subspan(lowerCount)));
  }
  VectorBytes known{};
  uint32_t unknownCount = 0;
  for (size_t i = 0; i < scalars.size(); i++) {
    if (scalars[i]->isNumber()) {
      std::memcpy(&known[i * bytesIn(lane_)], &scalars[i]->constant, bytesIn(lane_));
    } else {
      unknownCount++;
    }
  }
  // vmovd and vmovq clear the rest.
  const bool clearsRest = !holdsFloats(lane_) && bytesIn(lane_) >= 4 && known == VectorBytes{};
  const bool startsFromFirst = unknownCount == count() || (unknownCount != 0 && !scalars[0]->isNumber() && clearsRest);
  Value* vector = startsFromFirst ? startingWith(scalars[0]) : builder_.graph.constantFrom(kind_, known.data());
  for (uint32_t i = startsFromFirst ? 1 : 0; i < scalars.size(); i++) {
    if (!scalars[i]->isNumber()) vector = withElement(vector, i, scalars[i]);
  }
  return vector;
}

Value* Lanes::element(Value* a, uint32_t index) const {
  if (kind_ == Kind::V256) return halved().element(half(a, index >= count() / 2), index % (count() / 2));
  if (holdsFloats(lane_) && index == 0) return builder_.reinterpret(a, scalarKind());
  Encoding encoding{.mnemonic = uint16_t((kPermute | kExtract)[lane_]), .immediate = int32_t(index)};
  if (index == 0 && bytesIn(lane_) >= 4) encoding = {uint16_t(bytesIn(lane_) == 8 ? kIdVmovq : kIdVmovd)};
  Value* scalar = instruction(builder_, encoding, scalarKind(), {a});
  return builder_.narrow(scalar, lane_ == Lane::I1 ? Storage::I1 : lane_ == Lane::I2 ? Storage::I2 : Storage::I4);
}

Value* Lanes::withElement(Value* a, uint32_t index, Value* scalar) const {
  if (kind_ == Kind::V256) {
    const bool isUpper = index >= count() / 2;
    return withHalf(a, isUpper, halved().withElement(half(a, isUpper), index % (count() / 2), scalar));
  }
  if (lane_ == Lane::R4) return inRegisters(kIdVinsertps, {a, scalar}, int32_t(index << 4));
  if (lane_ == Lane::R8) return inRegisters(index == 0 ? kIdVmovsd : kIdVunpcklpd, {a, scalar});
  return inRegisters(kInsert[lane_], {a, scalar}, int32_t(index));
}

Value* Lanes::half(Value* a, bool isUpper) const {
  if (!isUpper) return builder_.reinterpret(a, Kind::V128);
  if (a->isNumber()) return builder_.graph.constantFrom(Kind::V128, &bytesOf(*a)[kHalfBytes]);
  return halved().inRegisters(kIdVextracti128, {a}, 1);
}

Value* Lanes::withHalf(Value* a, bool isUpper, Value* half) const {
  if (!a->isNumber() || !half->isNumber()) return inRegisters(kIdVinserti128, {a, half}, isUpper ? 1 : 0);
  VectorBytes bytes = bytesOf(*a);
  std::memcpy(&bytes[isUpper ? kHalfBytes : 0], bytesOf(*half).data(), kHalfBytes);
  return builder_.graph.constantFrom(kind_, bytes.data());
}

Value* Lanes::join(Value* lower, Value* upper) const {
  return Lanes(builder_, Kind::V256, lane_).withHalf(builder_.reinterpret(lower, Kind::V256), true, upper);
}

Value* Lanes::widen(Value* a, bool isUpper) const {
  constexpr Mnemonics kWiden = ofSigned(kIdVpmovsxbw, kIdVpmovsxwd, kIdVpmovsxdq) |
                               ofUnsigned(kIdVpmovzxbw, kIdVpmovzxwd, kIdVpmovzxdq) | ofFloats(kIdVcvtps2pd);
  if (kind_ == Kind::V256) return inRegisters(kWiden[lane_], {half(a, isUpper)});
  return inRegisters(kWiden[lane_], {isUpper ? inRegisters(kIdVpsrldq, {a}, kHalfBytes / 2) : a});
}

// These instructions work on each half of a V256 apart, which leaves its middle quarters exchanged.
Value* Lanes::pack(Mnemonic mnemonic, Value* lower, Value* upper, int32_t immediate) const {
  Value* packed = inRegisters(mnemonic, {lower, upper}, immediate);
  return kind_ == Kind::V256 ? inRegisters(kIdVpermq, {packed}, 0b11'01'10'00) : packed;
}

Value* Lanes::narrow(Value* lower, Value* upper) const {
  if (lane_ == Lane::R8) {
    lower = halved().inRegisters(kIdVcvtpd2ps, {lower});
    upper = halved().inRegisters(kIdVcvtpd2ps, {upper});
    return kind_ == Kind::V256 ? join(lower, upper) : inRegisters(kIdVmovlhps, {lower, upper});
  }
  if (bytesIn(lane_) == 8) return pack(kIdVshufps, lower, upper, 0b10'00'10'00);
  Value* kept = filledWith(bytesIn(lane_) == 2 ? UINT8_MAX : UINT16_MAX);
  lower = apply(kAnd, lower, kept);
  return pack(kPackUnsigned[lane_], lower, apply(kAnd, upper, kept));
}

// Each byte of `control` is an index into all of `a`, or has kPickZero. vpshufb itself keeps to one half.
Value* Lanes::pickBytes(Value* a, Value* control) const {
  constexpr Mnemonics kPick = ofAll(kIdVpshufb);
  if (kind_ == Kind::V128) return apply(kPick, a, control);
  Value* fromLower = apply(kPick, inRegisters(kIdVpermq, {a}, 0b01'00'01'00), control);
  Value* fromUpper = apply(kPick, inRegisters(kIdVpermq, {a}, 0b11'10'11'10), control);
  return inRegisters(kIdVpblendvb, {fromLower, fromUpper, inRegisters(kIdVpsllw, {control}, 3)});
}

Value* Lanes::shuffleByConstant(Value* a, Value* indices) const {
  const VectorBytes bytes = bytesOf(*indices);
  const uint32_t size = bytesIn(lane_);
  bool picksZero = false;
  bool crossesHalves = false;
  Value* control = constantOf(builder_.graph, kind_, [&](uint32_t i) -> uint64_t {
    uint64_t index = 0;
    std::memcpy(&index, &bytes[i - i % size], size);
    picksZero |= index >= count();
    if (index >= count()) return kPickZero;
    crossesHalves |= kind_ == Kind::V256 && index * size / kHalfBytes != i / kHalfBytes;
    return index * size + i % size;
  });
  if (!crossesHalves) return apply(ofAll(kIdVpshufb), a, control);
  return size == 4 && !picksZero ? inRegisters(kIdVpermd, {indices, a}) : pickBytes(a, control);
}

Value* Lanes::shuffle(Value* a, Value* indices) const {
  const uint32_t size = bytesIn(lane_);
  if (indices->isNumber()) return shuffleByConstant(a, indices);
  const Lanes bytes = as(Lane::U1);
  if (size == 1) return pickBytes(a, bytes.apply(kAddSaturate, indices, bytes.filledWith(kPickZero - count())));

  const Lanes numbers = as(unsignedLike(lane_));
  Value* isInRange =
      numbers.compare(Condition::Eq, numbers.apply(kAnd, indices, numbers.filledWith(~uint64_t{count() - 1})), zero());
  if (size == 4) {
    Value* picked =
        kind_ == Kind::V256 ? inRegisters(kIdVpermd, {indices, a}) : inRegisters(kIdVpermilps, {a, indices});
    return apply(kAnd, picked, isInRange);
  }
  Graph& graph = builder_.graph;
  Value* firstBytes = numbers.shiftLeft(indices, builder_.int32(std::countr_zero(size)));
  Value* spread =
      apply(ofAll(kIdVpshufb), firstBytes, constantOf(graph, kind_, [&](uint32_t i) { return i - i % size; }));
  Value* control = bytes.apply(kAdd, spread, constantOf(graph, kind_, [&](uint32_t i) { return i % size; }));
  return apply(kAnd, pickBytes(a, control), isInRange);
}

}  // namespace cilbridge::jit::vectors
