#pragma once

#include <unordered_map>

#include "interop/remoting/proxies/image_writer.h"
#include "runtime/types/method.h"
#include "runtime/types/module.h"

namespace cilbridge::remoting {

// Names loaded types and signatures in an image that is being written.
class TypeReferences {
 public:
  explicit TypeReferences(ImageWriter& image) : image_(image) {}

  static ImageWriter::Column typeDefOrRef(metadata::Token token);

  metadata::Token tokenOf(types::Type& type);  // a TypeRef, or a TypeSpec for an instantiation

  // A method's signature with its custom modifiers, which overriding must match. With no type arguments !n stays as it
  // is, as a MemberRef has it.
  Bytes signatureOf(types::Method& method, types::TypeList typeArguments);

 private:
  class SignatureCopy;

  metadata::Token assemblyRefOf(types::Assembly& assembly);
  metadata::Token typeRefOf(types::Type& definition);
  void appendType(Bytes& out, types::Type& closedType);

  ImageWriter& image_;
  std::unordered_map<types::Assembly*, metadata::Token> assemblyRefs_;
  std::unordered_map<types::Type*, metadata::Token> typeRefs_;
  std::unordered_map<types::Type*, metadata::Token> typeSpecs_;
};

}  // namespace cilbridge::remoting
