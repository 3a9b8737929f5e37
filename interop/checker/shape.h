#pragma once

// A native value as either side of a call sees it, reduced to what both can be compared by.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace cilbridge::checker {

// One scalar inside a struct, or a run of bytes that may be read any way: an array or a bit field.
struct Piece {
  enum class Kind : uint8_t { Integer, Float, Bytes };

  std::string path;  // "origin.x"
  std::string typeName;
  uint64_t offset;
  uint64_t size;
  Kind kind;
};

struct Shape {
  enum class Kind : uint8_t { Unknown, Void, Integer, Float, Struct };  // a pointer is an Integer

  static constexpr size_t kMaxPieces = 4096;
  static constexpr uint32_t kMaxDepth = 32;  // corrupt DWARF can make a type contain itself

  Kind kind = Kind::Unknown;
  std::string typeName;
  uint64_t size = 0;
  std::vector<Piece> pieces;       // of a struct
  bool isOpenEnded = false;        // a struct of which there may be more than is declared
  bool isPartial = false;          // it has fields or a pointee past those limits
  bool isCharacter = false;        // of a string
  std::unique_ptr<Shape> pointee;  // null unless it is a pointer to something known
};

struct Parameter {
  std::string name;
  Shape shape;
};

struct Prototype {
  Shape result;
  std::vector<Parameter> parameters;
  bool isVariadic = false;
};

}  // namespace cilbridge::checker
