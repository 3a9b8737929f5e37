#pragma once

#include <cstdint>
#include <vector>

#include "metadata/blob.h"
#include "metadata/element_type.h"
#include "metadata/token.h"

namespace cilbridge::metadata {

// Deeper types are refused, so that recursion over a signature cannot exhaust the stack.
constexpr uint32_t kMaxSignatureDepth = 256;
constexpr uint32_t kMaxArrayRank = 32;

// The low four bits of a signature's first byte (ECMA-335 II.23.2).
enum class CallingConvention : uint8_t {
  Default = 0x0,
  C = 0x1,
  StdCall = 0x2,
  ThisCall = 0x3,
  FastCall = 0x4,
  VarArg = 0x5,
  Field = 0x6,
  LocalSig = 0x7,
  Property = 0x8,
  Unmanaged = 0x9,  // the return type's optional modifiers say which
  GenericInst = 0xA,
};

// What comes before the return type in a method or property signature.
struct MethodSignatureHeader {
  CallingConvention convention = CallingConvention::Default;
  bool hasThis = false;
  bool explicitThis = false;
  uint32_t genericParameterCount = 0;
  uint32_t parameterCount = 0;
};

struct CustomModifier {
  bool required = false;
  Token type;
};

// II.23.2.13.
struct ArrayShape {
  uint32_t rank = 0;
  std::vector<uint32_t> sizes;
  std::vector<int32_t> lowerBounds;
};

struct GenericInstHeader {
  bool isValueType = false;
  Token genericType;
  uint32_t argumentCount = 0;
};

// A cursor over a signature. Read a header, then the types that it announces. A type is readElementType(), then:
//
//   Class, ValueType        readTypeToken()
//   Var, MVar               readCompressed()
//   Ptr, ByRef, SzArray     a type
//   Pinned, Sentinel        a type
//   CModReqd, CModOpt       readTypeToken(), a type
//   Array                   a type, readArrayShape()
//   GenericInst             readGenericInstHeader(), that many types
//   FnPtr                   readMethodHeader(), the return type, the parameters' types
//
// A caller that recurses passes its depth to checkDepth(). Malformed input throws BadImage.
class SignatureReader : public BlobReader {
 public:
  using BlobReader::BlobReader;

  // Tells the kinds of signature apart, as a MemberRef or StandAloneSig needs.
  CallingConvention peekConvention() const;

  MethodSignatureHeader readMethodHeader();    // then the return type and the parameters
  MethodSignatureHeader readPropertyHeader();  // likewise
  void readFieldHeader();                      // then one type
  uint32_t readLocalsHeader();                 // then that many types
  uint32_t readMethodSpecHeader();             // then that many types

  ElementType peekElementType() const;
  ElementType readElementType();
  // Consumes the next element if it is this one. Meant for Sentinel, Pinned and ByRef.
  bool skipIf(ElementType element);
  // A TypeDef, TypeRef or TypeSpec (II.23.2.8).
  Token readTypeToken();
  GenericInstHeader readGenericInstHeader();
  ArrayShape readArrayShape();

  // Nothing if no modifier comes next.
  std::optional<CustomModifier> readCustomModifier();
  void skipCustomModifiers();

  // Skips one type, with any modifiers, Pinned or Sentinel before it, and returns its bytes.
  Blob skipType(uint32_t depth = 0);
  void skipMethodSignature(uint32_t depth = 0);

  void checkDepth(uint32_t depth) const;
};

}  // namespace cilbridge::metadata
