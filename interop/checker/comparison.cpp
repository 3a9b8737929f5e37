#include "interop/checker/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace cilbridge::checker {
namespace {

constexpr uint64_t kLargestStructInRegisters = 16;

using OptionalMismatch = std::optional<Mismatch>;

std::string countOf(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string fixFor(std::string_view declaredType, std::string_view nativeType, uint64_t nativeSize) {
  if (declaredType == "System.Boolean" && nativeSize == 1) return "Add [MarshalAs(UnmanagedType.U1)].";
  if (nativeType == "wchar_t") return "wchar_t holds UTF-32 on Linux: pass uint values, or bytes from Encoding.UTF32.";
  if (nativeType == "long" || nativeType == "long int") return "Use CLong, which is as wide as C's long everywhere.";
  if (nativeType == "unsigned long" || nativeType == "long unsigned int") return "Use CULong.";
  return nativeType == "size_t" ? "Use nuint." : "";
}

bool overlap(const Piece& a, const Piece& b) { return a.offset < b.offset + b.size && b.offset < a.offset + a.size; }

// In a union, one member that agrees is enough.
const Piece* findClash(const Piece& declared, const Shape& native) {
  const Piece* clash = nullptr;
  for (const Piece& piece : native.pieces) {
    if (!overlap(declared, piece)) continue;
    const bool agrees = piece.offset == declared.offset && piece.size == declared.size && piece.kind == declared.kind;
    if (agrees || piece.kind == Piece::Kind::Bytes) return nullptr;
    if (clash == nullptr) clash = &piece;
  }
  return clash;
}

OptionalMismatch compareStructs(const std::string& what, const Shape& declared, const Shape& native) {
  if (declared.pieces.empty()) return {};  // an opaque stand-in
  for (const Piece& piece : declared.pieces) {
    const Piece* clash = piece.kind != Piece::Kind::Bytes ? findClash(piece, native) : nullptr;
    if (clash == nullptr) continue;
    return Mismatch{
        "struct-layout",
        fmt::format("{}: field '{}' of {} is a {} of {} at offset {}, but {} has '{}', a {} of {} at offset {}", what,
                    piece.path, declared.typeName, piece.typeName, countOf(piece.size, "byte"), piece.offset,
                    native.typeName, clash->path, clash->typeName, countOf(clash->size, "byte"), clash->offset),
        fixFor(piece.typeName, clash->typeName, clash->size)};
  }
  if (declared.size == native.size || (declared.size < native.size ? declared : native).isOpenEnded) return {};
  return Mismatch{"struct-layout", fmt::format("{}: {} takes {}, but {} takes {}", what, declared.typeName,
                                               countOf(declared.size, "byte"), native.typeName, native.size)};
}

// For a small struct that one side declares and the other passes as a number.
Shape::Kind scalarKindOf(const Shape& shape) {
  if (shape.kind != Shape::Kind::Struct) return shape.kind;
  const auto isFloat = [](const Piece& piece) { return piece.kind == Piece::Kind::Float; };
  return std::all_of(shape.pieces.begin(), shape.pieces.end(), isFloat) ? Shape::Kind::Float : Shape::Kind::Integer;
}

OptionalMismatch compareValues(const std::string& what, const Shape& declared, const Shape& native);

OptionalMismatch comparePointees(const std::string& what, const Shape& declared, const Shape& native) {
  if (declared.kind == Shape::Kind::Void || native.kind == Shape::Kind::Void) return {};
  if (declared.isCharacter) {
    if (native.kind != Shape::Kind::Integer || native.size == declared.size) return {};
    return Mismatch{"width",
                    fmt::format("{} is {} text, but the function's characters are {} of {}", what, declared.typeName,
                                native.typeName, countOf(native.size, "byte")),
                    fixFor(declared.typeName, native.typeName, native.size)};
  }
  const auto isByte = [](const Shape& shape) { return shape.size == 1 && shape.kind == Shape::Kind::Integer; };
  const bool isBuffer = isByte(declared) || (isByte(native) && declared.typeName != "System.Boolean");
  const bool isPunned = (declared.kind == Shape::Kind::Struct) != (native.kind == Shape::Kind::Struct);
  if (isBuffer || isPunned) return {};
  return compareValues(declared.kind == Shape::Kind::Struct ? what : "what " + what + " points to", declared, native);
}

OptionalMismatch compareValues(const std::string& what, const Shape& declared, const Shape& native) {
  if (declared.kind == Shape::Kind::Unknown || native.kind == Shape::Kind::Unknown) return {};
  if (declared.kind == Shape::Kind::Struct && native.kind == Shape::Kind::Struct) {
    return compareStructs(what, declared, native);
  }
  if (declared.size != native.size || scalarKindOf(declared) != scalarKindOf(native)) {
    return Mismatch{declared.size != native.size ? "width" : "type",
                    fmt::format("{} is a {} of {}, but the function has a {} of {}", what, declared.typeName,
                                countOf(declared.size, "byte"), native.typeName, countOf(native.size, "byte")),
                    fixFor(declared.typeName, native.typeName, native.size)};
  }
  return declared.pointee && native.pointee ? comparePointees(what, *declared.pointee, *native.pointee) : std::nullopt;
}

OptionalMismatch compareResults(const Shape& declared, const Shape& native) {
  if (declared.kind == Shape::Kind::Void) {
    if (native.size <= kLargestStructInRegisters) return {};
    return Mismatch{"type",
                    fmt::format("it returns nothing, but the function needs room to return a {}", native.typeName)};
  }
  if (native.kind != Shape::Kind::Void) return compareValues("the return value", declared, native);
  return Mismatch{"type", fmt::format("it returns a {}, but the function returns nothing", declared.typeName)};
}

bool isCutShort(const Shape& declared, const Shape& native) {
  if (declared.pointee && native.pointee) return isCutShort(*declared.pointee, *native.pointee);
  if (declared.pointee) return native.isPartial;
  return native.kind == Shape::Kind::Struct && !declared.pieces.empty() && (declared.isPartial || native.isPartial);
}

}  // namespace

std::vector<Mismatch> compare(const Prototype& declared, const Prototype& native) {
  const size_t given = declared.parameters.size();
  const size_t wanted = native.parameters.size();
  if ((given < wanted && !declared.isVariadic) || (given > wanted && !native.isVariadic)) {
    return {{"argument-count", fmt::format("it passes {}, but the function takes {}{}", countOf(given, "argument"),
                                           native.isVariadic ? "at least " : "", wanted)}};
  }
  std::vector<Mismatch> mismatches;
  const auto add = [&](OptionalMismatch mismatch) {
    if (mismatch) mismatches.push_back(std::move(*mismatch));
  };
  add(compareResults(declared.result, native.result));
  for (size_t index = 0; index < std::min(given, wanted); ++index) {
    add(compareValues(declared.parameters[index].name, declared.parameters[index].shape,
                      native.parameters[index].shape));
  }
  return mismatches;
}

bool isComparedInPart(const Prototype& declared, const Prototype& native) {
  for (size_t index = 0; index < std::min(declared.parameters.size(), native.parameters.size()); ++index) {
    if (isCutShort(declared.parameters[index].shape, native.parameters[index].shape)) return true;
  }
  return isCutShort(declared.result, native.result);
}

}  // namespace cilbridge::checker
