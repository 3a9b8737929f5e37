#pragma once

#include <string>

#include "metadata/image.h"

namespace cilbridge::inspector {

using metadata::Table;
using metadata::Token;

// What the tokens and signatures of one image are in ILAsm's syntax (ECMA-335 II.7).
class Names {
 public:
  explicit Names(const metadata::Image& image) : image_(image) {}

  const metadata::Image& image() const { return image_; }

  std::string type(Token token) const;  // a TypeDef, TypeRef or TypeSpec
  std::string method(Token token) const;
  std::string field(Token token) const;
  bool isField(Token token) const;

  // Of a TypeDef or ExportedType: "Ns.Outer/Inner", with no quotes.
  std::string plainName(Token type) const;
  // Without any enclosing type.
  std::string declaredName(Token type) const;

  struct Signature {
    std::string convention;  // empty, or ends with a space
    std::string result;
    std::vector<std::string> parameters;
    uint32_t genericParameterCount = 0;
  };
  Signature signature(metadata::Blob methodOrProperty) const;
  std::string fieldType(metadata::Blob signature) const;
  std::vector<std::string> locals(Token standAloneSig) const;

 private:
  std::string className(Token token, uint32_t depth) const;
  std::string memberOwner(Token parent) const;
  Signature readSignature(metadata::SignatureReader& reader, uint32_t depth) const;
  std::string readType(metadata::SignatureReader& reader, uint32_t depth) const;
  std::string readTypeList(metadata::SignatureReader& reader, uint32_t count, uint32_t depth) const;

  const metadata::Image& image_;
};

std::string joined(const std::vector<std::string>& parts);  // with commas
std::string methodIdentifier(std::string_view name);

}  // namespace cilbridge::inspector
