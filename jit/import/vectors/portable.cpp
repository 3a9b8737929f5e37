#include "jit/import/values.h"
#include "jit/import/vectors/lanes.h"
#include "jit/import/vectors/vectors.h"

namespace cilbridge::jit::vectors {

namespace {

using intrinsics::Call;
using intrinsics::Result;

// `lanes` are those of the first vector among the parameters, the result and the owner.
struct VectorCall : Call {
  Lanes lanes;

  types::Type& resultType() const { return *method.signature().returnType; }
  Kind resultKind() const { return kindOfVector(resultType()); }
  bool takesVector(size_t index) const { return isGenericVector(parameter(index)); }
  bool takesScalar(size_t index) const { return laneFor(parameter(index)) == lanes.lane(); }
  Value* asVector(size_t index) const { return takesVector(index) ? (*this)[index] : lanes.broadcast((*this)[index]); }
  Result give(Value* value) const { return operandOf(resultType(), {&value, 1}); }

  std::optional<uint32_t> constantIndex(size_t argument) const {
    const Value* index = (*this)[argument];
    if (!index->isNumber() || index->constant < 0 || index->constant >= lanes.count()) return {};
    return index->constant;
  }
};

template <const Mnemonics& Instructions>
Result lanewise(const VectorCall& call) {
  if (Instructions[call.lanes.lane()] == kIdNone) return {};
  return call.give(call.lanes.apply(Instructions, call[0], call.asVector(1)));
}

template <Value* (Lanes::*Operation)(Value*) const>
Result onOne(const VectorCall& call) {
  return call.give((call.lanes.*Operation)(call[0]));
}

template <Value* (Lanes::*Operation)(Value*, Value*) const>
Result onTwo(const VectorCall& call) {
  return call.give((call.lanes.*Operation)(call[0], call[1]));
}

// For floats, the class library's IL sees to NaNs and the signs of zeros.
template <Value* (Lanes::*Operation)(Value*, Value*) const>
Result onTwoIntegers(const VectorCall& call) {
  return holdsFloats(call.lanes.lane()) ? Result() : onTwo<Operation>(call);
}

Result andNot(const VectorCall& call) { return call.give(call.lanes.apply(kNotAnd, call[1], call[0])); }
Result select(const VectorCall& call) { return call.give(call.lanes.select(call[0], call[1], call[2])); }
Result dotProduct(const VectorCall& call) { return call.give(call.lanes.sum(call.lanes.multiply(call[0], call[1]))); }

Result multiply(const VectorCall& call) {
  Value* left = call.asVector(0);
  return call.give(call.lanes.multiply(left, call.asVector(1)));
}

Result multiplyAdd(const VectorCall& call) {
  const Lanes& lanes = call.lanes;
  if (!holdsFloats(lanes.lane())) return call.give(lanes.apply(kAdd, lanes.multiply(call[0], call[1]), call[2]));
  const Encoding fused{uint16_t(kMultiplyAdd[lanes.lane()]), Encoding::Form::InPlace};
  return call.give(instruction(call.builder, fused, lanes.kind(), {call[0], call[1], call[2]}));
}

Result squareRoot(const VectorCall& call) {
  const Mnemonic mnemonic = kSquareRoot[call.lanes.lane()];
  return mnemonic != kIdNone ? call.give(call.lanes.inRegisters(mnemonic, {call[0]})) : Result();
}

template <Rounding Direction>
Result roundLanes(const VectorCall& call) {
  if (call.arguments.size() != 1) return {};
  const Mnemonic mnemonic = kRound[call.lanes.lane()];
  return call.give(mnemonic != kIdNone ? call.lanes.inRegisters(mnemonic, {call[0]}, Direction) : call[0]);
}

Result shiftLeft(const VectorCall& call) {
  return call.takesVector(1) ? lanewise<kShiftLeftEach>(call) : onTwo<&Lanes::shiftLeft>(call);
}

template <Mnemonic Conversion>
Result convertFourBytes(const VectorCall& call) {
  return call.lanes.lane() != Lane::U4 ? call.give(call.lanes.inRegisters(Conversion, {call[0]})) : Result();
}

// Comparisons.

Result areEqual(const VectorCall& call, bool expected) {
  const Lanes& lanes = call.lanes;
  if (holdsFloats(lanes.lane()))
    return call.give(lanes.isFull(lanes.compare(Condition::Eq, call[0], call[1]), expected));
  return call.give(lanes.isZero(call[1]->isNumber(0) ? call[0] : lanes.apply(kXor, call[0], call[1]), expected));
}

Result equality(const VectorCall& call) { return areEqual(call, true); }
Result inequality(const VectorCall& call) { return areEqual(call, false); }

template <Condition Relation>
Result whereHolds(const VectorCall& call) {
  return call.give(call.lanes.compare(Relation, call[0], call[1]));
}

template <Condition Relation>
Result holdsForAll(const VectorCall& call) {
  return call.give(call.lanes.isFull(call.lanes.compare(Relation, call[0], call[1])));
}

template <Condition Relation>
Result holdsForAny(const VectorCall& call) {
  return call.give(call.lanes.isZero(call.lanes.compare(Relation, call[0], call[1]), false));
}

// Making vectors, and taking them apart.

Result countOfLanes(const VectorCall& call) { return call.give(call.builder.int32(int32_t(call.lanes.count()))); }
Result isSupported(const VectorCall& call) { return call.truth(true); }
Result zeros(const VectorCall& call) { return call.give(call.lanes.zero()); }
Result ones(const VectorCall& call) { return call.give(call.lanes.broadcast(call.lanes.number(1))); }
Result allBits(const VectorCall& call) { return call.give(call.lanes.filledWith(UINT64_MAX)); }

Result indices(const VectorCall& call) {
  std::vector<Value*> numbers;
  while (numbers.size() < call.lanes.count()) numbers.push_back(call.lanes.number(int(numbers.size())));
  return call.give(call.lanes.from(numbers));
}

Result fromScalars(const VectorCall& call) {
  std::vector<Value*> scalars;
  for (const Operand& argument : call.arguments) scalars.push_back(argument.value());
  return call.give(call.lanes.from(scalars));
}

Result create(const VectorCall& call) {
  if (call.takesVector(0)) return call.give(call.lanes.join(call[0], call.arguments.back().value()));
  if (!call.takesScalar(0)) return {};
  return call.arguments.size() == 1 ? call.give(call.lanes.broadcast(call[0])) : fromScalars(call);
}

Result getElement(const VectorCall& call) {
  const std::optional<uint32_t> index = call.constantIndex(1);
  return index ? call.give(call.lanes.element(call[0], *index)) : Result();
}

Result withElement(const VectorCall& call) {
  const std::optional<uint32_t> index = call.constantIndex(1);
  return index ? call.give(call.lanes.withElement(call[0], *index, call[2])) : Result();
}

Result toScalar(const VectorCall& call) { return call.give(call.lanes.element(call[0], 0)); }

template <bool IsUpper>
Result getHalf(const VectorCall& call) {
  return call.lanes.kind() == Kind::V256 ? call.give(call.lanes.half(call[0], IsUpper)) : Result();
}

template <bool IsUpper>
Result withHalf(const VectorCall& call) {
  return call.lanes.kind() == Kind::V256 ? call.give(call.lanes.withHalf(call[0], IsUpper, call[1])) : Result();
}

// The three or two floats of a Vector3 or a Vector2. Those that were just taken from a vector are still in it.
Value* gatherFloats(const VectorCall& call, bool isRestUndefined) {
  const std::span<Value* const> parts = call.arguments[0].all();
  if (!isRestUndefined) return call.lanes.from(parts);
  Value* source = parts[0]->op == Op::Reinterpret ? parts[0]->operand(0) : parts[0];
  Value* vector = call.lanes.startingWith(parts[0]);
  bool isInPlace = source->kind == Kind::V128;
  for (uint32_t i = 1; i < parts.size(); i++) {
    isInPlace &= isInstruction(parts[i], kIdVpermilps) && parts[i]->operand(0) == source &&
                 encodingOf(*parts[i]).immediate == int32_t(i);
    vector = call.lanes.withElement(vector, i, parts[i]);
  }
  return isInPlace ? source : vector;
}

// The same bits as another type, cut short or extended.
template <bool IsRestUndefined>
Result recast(const VectorCall& call) {
  const auto isWhole = [](types::Type& type) { return type.scalarParts().size() == 1; };
  const auto isOfFloats = [](types::Type& type) { return type.name() == "Vector2" || type.name() == "Vector3"; };
  if (isOfFloats(call.parameter(0))) return call.give(gatherFloats(call, IsRestUndefined));
  if (isOfFloats(call.resultType())) {
    std::vector<Value*> parts(call.resultType().scalarParts().size());
    for (uint32_t i = 0; i < parts.size(); i++) parts[i] = call.lanes.element(call[0], i);
    return operandOf(call.resultType(), parts);
  }
  if (!isWhole(call.parameter(0)) || !isWhole(call.resultType())) return {};
  if (IsRestUndefined || call[0]->kind >= call.resultKind()) {
    return call.give(call.builder.reinterpret(call[0], call.resultKind()));
  }
  return call.give(call.lanes.join(call[0], call.lanes.zero()));
}

template <bool IsUpper>
Result widenHalf(const VectorCall& call) {
  return call.give(call.lanes.widen(call[0], IsUpper));
}

Result widenBoth(const VectorCall& call) {
  if (call.arguments.size() != 1) return {};
  const std::array halves = {call.lanes.widen(call[0], false), call.lanes.widen(call[0], true)};
  return operandOf(call.resultType(), halves);
}

Result narrowWithSaturation(const VectorCall& call) {
  const Lanes& lanes = call.lanes;
  const Lane lane = lanes.lane();
  if (bytesIn(lane) == 8) return {};
  if (!isUnsigned(lane)) return call.give(lanes.pack(kPackSigned[lane], call[0], call[1]));
  Value* highest = lanes.filledWith(lane == Lane::U2 ? UINT8_MAX : UINT16_MAX);
  Value* lower = lanes.minimum(call[0], highest);
  return call.give(lanes.pack(kPackUnsigned[lane], lower, lanes.minimum(call[1], highest)));
}

// The class library counts on vpshufb's own treatment of an index out of range.
Result shuffleNatively(const VectorCall& call) {
  const bool isOneInstruction = call.lanes.kind() == Kind::V128 && bytesIn(call.lanes.lane()) == 1;
  return isOneInstruction ? call.give(call.lanes.apply(ofAll(kIdVpshufb), call[0], call[1]))
                          : onTwo<&Lanes::shuffle>(call);
}

// Memory. AVX has no gain from the instructions that insist on alignment.

Value* addressIn(const VectorCall& call, size_t index) {
  if (index + 1 == call.arguments.size()) return call[index];
  return call.builder.indexed(call[index], call[index + 1], bytesIn(call.lanes.lane()), 0);
}

Result loadVector(const VectorCall& call) { return loadValue(call.context, call.resultType(), addressIn(call, 0)); }

Result storeVector(const VectorCall& call) {
  storeValue(call.context, call.parameter(0), addressIn(call, 1), 0, call.arguments[0]);
  return Operand{};
}

Result storePastCache(const VectorCall& call) {
  instruction(call.builder, {kIdVmovntps, Encoding::Form::Memory}, Kind::Void, {call[1], call[0]});
  return Operand{};
}

struct PortableMethod {
  std::string_view name;
  Result (*expand)(const VectorCall&);
};

// Sorted by name. The methods whose names start with "As" are all recasts.
constexpr PortableMethod kPortableMethods[] = {
    {"Abs", onOne<&Lanes::absolute>},
    {"Add", lanewise<kAdd>},
    {"AddSaturate", lanewise<kAddSaturate>},
    {"AndNot", andNot},
    {"BitwiseAnd", lanewise<kAnd>},
    {"BitwiseOr", lanewise<kOr>},
    {"Ceiling", roundLanes<kUpwards>},
    {"ConditionalSelect", select},
    {"ConvertToInt32", onOne<&Lanes::saturateToInt32>},
    {"ConvertToInt32Native", convertFourBytes<kIdVcvttps2dq>},
    {"ConvertToSingle", convertFourBytes<kIdVcvtdq2ps>},
    {"Create", create},
    {"CreateScalar", fromScalars},
    {"CreateScalarUnsafe", onOne<&Lanes::startingWith>},
    {"Divide", lanewise<kDivide>},
    {"Dot", dotProduct},
    {"Equals", whereHolds<Condition::Eq>},
    {"EqualsAll", equality},
    {"EqualsAny", holdsForAny<Condition::Eq>},
    {"ExtractMostSignificantBits", onOne<&Lanes::signBits>},
    {"Floor", roundLanes<kDownwards>},
    {"FusedMultiplyAdd", multiplyAdd},
    {"GetElement", getElement},
    {"GetLower", getHalf<false>},
    {"GetUpper", getHalf<true>},
    {"GreaterThan", whereHolds<Condition::Gt>},
    {"GreaterThanAll", holdsForAll<Condition::Gt>},
    {"GreaterThanAny", holdsForAny<Condition::Gt>},
    {"GreaterThanOrEqual", whereHolds<Condition::Ge>},
    {"GreaterThanOrEqualAll", holdsForAll<Condition::Ge>},
    {"GreaterThanOrEqualAny", holdsForAny<Condition::Ge>},
    {"LessThan", whereHolds<Condition::Lt>},
    {"LessThanAll", holdsForAll<Condition::Lt>},
    {"LessThanAny", holdsForAny<Condition::Lt>},
    {"LessThanOrEqual", whereHolds<Condition::Le>},
    {"LessThanOrEqualAll", holdsForAll<Condition::Le>},
    {"LessThanOrEqualAny", holdsForAny<Condition::Le>},
    {"Load", loadVector},
    {"LoadAligned", loadVector},
    {"LoadAlignedNonTemporal", loadVector},
    {"LoadUnsafe", loadVector},
    {"Max", onTwoIntegers<&Lanes::maximum>},
    {"MaxNative", onTwo<&Lanes::maximum>},
    {"Min", onTwoIntegers<&Lanes::minimum>},
    {"MinNative", onTwo<&Lanes::minimum>},
    {"Multiply", multiply},
    {"MultiplyAddEstimate", multiplyAdd},
    {"Narrow", onTwo<&Lanes::narrow>},
    {"NarrowWithSaturation", narrowWithSaturation},
    {"Negate", onOne<&Lanes::negate>},
    {"OnesComplement", onOne<&Lanes::invert>},
    {"Round", roundLanes<kToNearest>},
    {"ShiftLeft", shiftLeft},
    {"ShiftRightArithmetic", onTwo<&Lanes::shiftRight>},
    {"ShiftRightLogical", onTwo<&Lanes::shiftRightLogical>},
    {"Shuffle", onTwo<&Lanes::shuffle>},
    {"ShuffleNative", shuffleNatively},
    {"Sqrt", squareRoot},
    {"SquareRoot", squareRoot},
    {"Store", storeVector},
    {"StoreAligned", storeVector},
    {"StoreAlignedNonTemporal", storePastCache},
    {"StoreUnsafe", storeVector},
    {"Subtract", lanewise<kSubtract>},
    {"SubtractSaturate", lanewise<kSubtractSaturate>},
    {"Sum", onOne<&Lanes::sum>},
    {"ToScalar", toScalar},
    {"ToVector256", recast<false>},
    {"ToVector256Unsafe", recast<true>},
    {"Truncate", roundLanes<kTowardsZero>},
    {"Widen", widenBoth},
    {"WidenLower", widenHalf<false>},
    {"WidenUpper", widenHalf<true>},
    {"WithElement", withElement},
    {"WithLower", withHalf<false>},
    {"WithUpper", withHalf<true>},
    {"Xor", lanewise<kXor>},
    {"get_AllBitsSet", allBits},
    {"get_Count", countOfLanes},
    {"get_ElementCount", countOfLanes},
    {"get_Indices", indices},
    {"get_IsHardwareAccelerated", isSupported},
    {"get_IsSupported", isSupported},
    {"get_One", ones},
    {"get_Zero", zeros},
    {"op_Addition", lanewise<kAdd>},
    {"op_BitwiseAnd", lanewise<kAnd>},
    {"op_BitwiseOr", lanewise<kOr>},
    {"op_Division", lanewise<kDivide>},
    {"op_Equality", equality},
    {"op_ExclusiveOr", lanewise<kXor>},
    {"op_Explicit", recast<false>},
    {"op_Inequality", inequality},
    {"op_LeftShift", shiftLeft},
    {"op_Multiply", multiply},
    {"op_OnesComplement", onOne<&Lanes::invert>},
    {"op_RightShift", onTwo<&Lanes::shiftRight>},
    {"op_Subtraction", lanewise<kSubtract>},
    {"op_UnaryNegation", onOne<&Lanes::negate>},
    {"op_UnsignedRightShift", onTwo<&Lanes::shiftRightLogical>},
};
static_assert(std::ranges::is_sorted(kPortableMethods, {}, &PortableMethod::name));

// Null if the method names no vector, or one of a type that its IL refuses.
types::Type* leadingVectorOf(types::Method& method) {
  types::Type* first = nullptr;
  bool areAllSupported = true;
  const auto consider = [&](types::Type* type) {
    if (!isGenericVector(*type)) return;
    areAllSupported &= laneFor(*type->typeArguments()[0]).has_value();
    if (first == nullptr) first = type;
  };
  std::ranges::for_each(method.signature().parameters, consider);
  consider(method.signature().returnType);
  consider(&method.owner());
  return areAllSupported ? first : nullptr;
}

}  // namespace

Result expandPortable(const Call& call) {
  // An implementation of ISimdVector's method has the interface's name before its own.
  const std::string_view name = call.method.name().substr(call.method.name().rfind('.') + 1);
  const bool hasVectors = call.context.graph.features.hasVectors;
  if (name == "get_IsHardwareAccelerated" && !call.method.owner().isValueType()) return call.truth(hasVectors);
  types::Type* vector = hasVectors && call.method.isStatic() ? leadingVectorOf(call.method) : nullptr;
  if (vector == nullptr) return {};

  const Lane lane = laneFor(*vector->typeArguments()[0]).value_or(Lane::U1);
  const VectorCall vectorCall{call, Lanes(call.builder, kindOfVector(*vector), lane)};
  if (name.starts_with("As")) return name.ends_with("Unsafe") ? recast<true>(vectorCall) : recast<false>(vectorCall);
  const auto* found = std::ranges::lower_bound(kPortableMethods, name, {}, &PortableMethod::name);
  return found != std::end(kPortableMethods) && found->name == name ? found->expand(vectorCall) : Result();
}

}  // namespace cilbridge::jit::vectors
