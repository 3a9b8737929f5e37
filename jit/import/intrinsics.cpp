#include "jit/import/intrinsics.h"

#include "jit/import/arrays.h"
#include "jit/import/delegates.h"
#include "jit/import/intrinsic_expansions.h"
#include "jit/import/values.h"
#include "jit/import/vectors/vectors.h"

namespace cilbridge::jit {

namespace intrinsics {

namespace {

Result nothing(const Call& /*call*/) { return Operand{}; }
Result zero(const Call& call) { return zeroValue(call.context, *call.method.signature().returnType); }

Result keepAlive(const Call& call) {
  call.builder.emit(Op::KeepAlive, Kind::Void, {call[0]});
  return Operand{};
}

Result poll(const Call& call) {
  call.builder.emit(Op::Poll, Kind::Void, {});
  return Operand{};
}

struct Entry {
  std::string_view type;
  std::string_view method;
  Expansion* expansion;
};

// Sorted by type. No two of CoreLib's top-level types have the same name.
constexpr Entry kTable[] = {
    {"BinaryPrimitives", "ReverseEndianness", reverseBytes},
    {"BitOperations", "LeadingZeroCount", leadingZeroCount},
    {"BitOperations", "Log2", log2},
    {"BitOperations", "PopCount", populationCount},
    {"BitOperations", "RotateLeft", rotateLeft},
    {"BitOperations", "RotateRight", rotateRight},
    {"BitOperations", "TrailingZeroCount", trailingZeroCount},
    {"Double", "ConvertToIntegerNative", convertToInteger},
    {"Double", "MultiplyAddEstimate", multiplyAdd},
    {"GC", "KeepAlive", keepAlive},
    {"Interlocked", "CompareExchange", compareExchange},
    {"Interlocked", "Exchange", exchange},
    {"Interlocked", "ExchangeAdd", exchangeAdd},
    {"Interlocked", "MemoryBarrier", memoryBarrier},
    {"Math", "Abs", absolute},
    {"Math", "Ceiling", roundUp},
    {"Math", "Floor", roundDown},
    {"Math", "FusedMultiplyAdd", fusedMultiplyAdd},
    {"Math", "Max", maximum},
    {"Math", "Min", minimum},
    {"Math", "ReciprocalEstimate", reciprocal},
    {"Math", "ReciprocalSqrtEstimate", reciprocalSquareRoot},
    {"Math", "Round", roundToEven},
    {"Math", "Sqrt", squareRoot},
    {"Math", "Truncate", roundTowardsZero},
    {"MathF", "Abs", absolute},
    {"MathF", "Ceiling", roundUp},
    {"MathF", "Floor", roundDown},
    {"MathF", "FusedMultiplyAdd", fusedMultiplyAdd},
    {"MathF", "ReciprocalEstimate", reciprocal},
    {"MathF", "ReciprocalSqrtEstimate", reciprocalSquareRoot},
    {"MathF", "Round", roundToEven},
    {"MathF", "Sqrt", squareRoot},
    {"MathF", "Truncate", roundTowardsZero},
    {"MemoryMarshal", "GetArrayDataReference", arrayDataReference},
    {"Object", ".ctor", nothing},
    {"ReadOnlySpan`1", "get_Item", spanItem},
    {"RuntimeHelpers", "CreateSpan", createSpan},
    {"RuntimeHelpers", "EnumCompareTo", enumCompareTo},
    {"RuntimeHelpers", "EnumEquals", enumEquals},
    {"RuntimeHelpers", "GetMethodTable", methodTable},
    {"RuntimeHelpers", "InitializeArray", initializeArray},
    {"RuntimeHelpers", "IsBitwiseEquatable", isBitwiseEquatable},
    {"RuntimeHelpers", "IsReferenceOrContainsReferences", containsReferences},
    {"Single", "ConvertToIntegerNative", convertToInteger},
    {"Single", "MultiplyAddEstimate", multiplyAdd},
    {"Span`1", "get_Item", spanItem},
    {"String", "FastAllocateString", allocateString},
    {"String", "get_Chars", stringCharacter},
    {"String", "get_Length", stringLength},
    {"StubHelpers", "NextCallReturnAddress", zero},
    {"Thread", "FastPollGC", poll},
    {"Type", "GetTypeFromHandle", typeFromHandle},
    {"Type", "op_Equality", typeEquality},
    {"Type", "op_Inequality", typeInequality},
    {"Unsafe", "Add", addElements},
    {"Unsafe", "AddByteOffset", addBytes},
    {"Unsafe", "AreSame", areSame},
    {"Unsafe", "As", reinterpretPointer},
    {"Unsafe", "AsPointer", reinterpretPointer},
    {"Unsafe", "AsRef", reinterpretPointer},
    {"Unsafe", "BitCast", bitCast},
    {"Unsafe", "ByteOffset", byteOffset},
    {"Unsafe", "Copy", copyValue},
    {"Unsafe", "CopyBlock", copyBlock},
    {"Unsafe", "CopyBlockUnaligned", copyBlock},
    {"Unsafe", "InitBlock", initBlock},
    {"Unsafe", "InitBlockUnaligned", initBlock},
    {"Unsafe", "IsAddressGreaterThan", isAddressGreater},
    {"Unsafe", "IsAddressLessThan", isAddressLess},
    {"Unsafe", "NullRef", zero},
    {"Unsafe", "ReadUnaligned", readValue},
    {"Unsafe", "SkipInit", nothing},
    {"Unsafe", "Subtract", subtractElements},
    {"Unsafe", "SubtractByteOffset", subtractBytes},
    {"Unsafe", "Unbox", unbox},
    {"Unsafe", "WriteUnaligned", writeValue},
    {"Vector512", "get_IsHardwareAccelerated", zero},
    {"Vector64", "get_IsHardwareAccelerated", zero},
    {"Volatile", "ReadBarrier", compilerBarrier},
    {"Volatile", "WriteBarrier", compilerBarrier},
};

// These see their arguments as they were on the stack, and before any virtual dispatch.
constexpr Entry kTableOnBoxes[] = {
    {"Enum", "HasFlag", hasFlag},
    {"Object", "GetType", getType},
    {"Type", "GetEnumUnderlyingType", enumUnderlyingType},
    {"Type", "IsAssignableFrom", isAssignableFrom},
    {"Type", "IsAssignableTo", isAssignableTo},
    {"Type", "get_IsByRefLike", isByRefLike},
    {"Type", "get_IsEnum", isEnum},
    {"Type", "get_IsPrimitive", isPrimitive},
    {"Type", "get_IsValueType", isValueType},
};

constexpr bool byType(const Entry& a, const Entry& b) { return a.type < b.type; }
static_assert(std::is_sorted(std::begin(kTable), std::end(kTable), byType));
static_assert(std::is_sorted(std::begin(kTableOnBoxes), std::end(kTableOnBoxes), byType));

bool isInCoreLib(const Frame& frame, types::Method& method) {
  return method.kind() == types::MethodKind::Defined &&
         method.module() == &frame.context.types.coreLib().manifestModule();
}

Expansion* findIn(std::span<const Entry> table, types::Method& method) {
  types::Type& owner = method.owner();
  if (owner.nameSpace().empty()) return nullptr;
  const auto [first, last] = std::equal_range(table.begin(), table.end(), Entry{owner.name()}, byType);
  const auto found = std::find_if(first, last, [&](const Entry& entry) { return entry.method == method.name(); });
  return found != last ? found->expansion : nullptr;
}

Expansion* findExpansion(types::Method& method) {
  constexpr std::string_view kVectorClasses[] = {"Vector",   "Vector128",   "Vector256",
                                                 "Vector`1", "Vector128`1", "Vector256`1"};
  types::Type* type = &method.owner();
  if (std::ranges::find(kVectorClasses, type->name()) != std::end(kVectorClasses)) return vectors::expandPortable;
  while (type->nameSpace().empty() && type->enclosingType() != nullptr) type = type->enclosingType();
  if (!type->nameSpace().starts_with("System.Runtime.Intrinsics.")) return findIn(kTable, method);
  if (type->nameSpace().ends_with(".X86")) return vectors::expandX86;
  return method.name() == "get_IsSupported" ? zero : nullptr;
}

Result expand(Expansion* expansion, Frame& frame, types::Method& method, std::span<const Operand> arguments) {
  if (expansion == nullptr) return {};
  return expansion({frame, frame.context, frame.context.builder, method, arguments});
}

}  // namespace

}  // namespace intrinsics

std::optional<Operand> expandBuiltIn(Frame& frame, types::Method& method, std::span<const Operand> arguments,
                                     CallKind kind) {
  using namespace intrinsics;
  if (isArrayAccessor(method)) {
    return expandArrayMethod(frame.context, method, arguments, frame.prefixes.isReadOnly);
  }
  if (isDelegateInvoke(method)) return invokeDelegate(frame, method, arguments, kind);
  if (!isInCoreLib(frame, method)) return {};
  return expand(findExpansion(method), frame, method, arguments);
}

std::optional<Operand> expandOnBoxes(Frame& frame, types::Method& method, std::span<const Operand> arguments) {
  using namespace intrinsics;
  return isInCoreLib(frame, method) ? expand(findIn(kTableOnBoxes, method), frame, method, arguments) : std::nullopt;
}

}  // namespace cilbridge::jit
