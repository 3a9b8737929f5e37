#include "runtime/types/variance.h"

#include <algorithm>

#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/load_errors.h"

namespace cilbridge::types {

using metadata::ElementType;
using metadata::SignatureReader;
using metadata::Table;
using metadata::Token;

namespace {

// Of a parameter, and of a position in a signature.
enum class Variance : uint8_t {
  None = 0,
  Covariant = metadata::GenericParamAttributes::kCovariant,
  Contravariant = metadata::GenericParamAttributes::kContravariant,
};

Variance varianceOf(const Type& parameter) {
  return static_cast<Variance>(parameter.parameterAttributes() & metadata::GenericParamAttributes::kVarianceMask);
}

Variance positionWithin(Variance outer, Variance parameter) {
  if (outer == Variance::None || parameter == Variance::None) return Variance::None;
  return outer == parameter ? Variance::Covariant : Variance::Contravariant;
}

// Works on signatures, so that it loads no type but those that are given a variant argument.
class VarianceCheck {
 public:
  explicit VarianceCheck(Type& definition) : type_(definition), image_(definition.module()->image()) {}

  void run() {
    for (const Token row : image_.interfaceImplsOf(type_.token())) {
      if (!isValid(image_.interfaceImpl(row).interface, Variance::Covariant)) refuse("a base interface");
    }
    for (const Token method : image_.methodsOf(type_.token())) checkMethod(method);
  }

 private:
  void checkMethod(Token method) {
    using Flags = metadata::MethodAttributes;
    const metadata::MethodDefRow row = image_.methodDef(method);
    if ((row.flags & (Flags::kStatic | Flags::kVirtual)) == Flags::kStatic) return;
    SignatureReader reader = image_.signatureReader(row.signature);
    const uint32_t count = reader.readMethodHeader().parameterCount;
    if (!isValid(reader, Variance::Covariant, 0)) refuse(fmt::format("the result of method '{}'", row.name));
    if (!areValid(reader, count, Variance::Contravariant, 0))
      refuse(fmt::format("a parameter of method '{}'", row.name));
    for (const Token parameter : image_.genericParamsOf(method)) {
      for (const Token constraint : image_.constraintsOf(parameter)) {
        if (isValid(image_.genericParamConstraint(constraint).constraint, Variance::Contravariant)) continue;
        refuse(fmt::format("a constraint of method '{}'", row.name));
      }
    }
  }

  bool isValid(Token type, Variance position) {
    if (type.table() != Table::TypeSpec) return true;
    SignatureReader reader = image_.signatureReader(image_.typeSpec(type).signature);
    return isValid(reader, position, 0);
  }

  bool areValid(SignatureReader& reader, uint32_t count, Variance position, uint32_t depth) {
    for (uint32_t i = 0; i < count; ++i) {
      if (!isValid(reader, position, depth)) return false;
    }
    return true;
  }

  bool isValid(SignatureReader& reader, Variance position, uint32_t depth) {
    reader.checkDepth(++depth);
    reader.skipCustomModifiers();
    SignatureReader inside = reader;
    reader.skipType(depth);
    switch (inside.readElementType()) {
      case ElementType::Var: {
        const uint32_t index = inside.readCompressed();
        if (index >= type_.typeArguments().size())
          inside.reject("a signature names a generic parameter that does not exist");
        const Variance variance = varianceOf(*type_.typeArguments()[index]);
        return variance == Variance::None || variance == position;
      }
      case ElementType::SzArray:
      case ElementType::Array: return isValid(inside, position, depth);
      case ElementType::Ptr:
      case ElementType::ByRef: return isValid(inside, Variance::None, depth);
      case ElementType::FnPtr:
        return areValid(inside, inside.readMethodHeader().parameterCount + 1, Variance::None, depth);
      case ElementType::GenericInst: return isValidInstantiation(inside, position, depth);
      default: return true;
    }
  }

  bool isValidInstantiation(SignatureReader& reader, Variance position, uint32_t depth) {
    const metadata::GenericInstHeader header = reader.readGenericInstHeader();
    if (SignatureReader trial = reader; areValid(trial, header.argumentCount, Variance::None, depth)) return true;
    if (position == Variance::None) return false;
    const TypeList parameters = type_.module()->resolveTypeUnchecked(header.genericType).typeArguments();
    return parameters.size() == header.argumentCount &&
           std::all_of(parameters.begin(), parameters.end(), [&](const Type* parameter) {
             return isValid(reader, positionWithin(position, varianceOf(*parameter)), depth);
           });
  }

  [[noreturn]] void refuse(std::string_view place) const {
    failTypeLoad(type_, fmt::format("a covariant or contravariant type parameter appears illegally in {}", place));
  }

  Type& type_;
  const metadata::Image& image_;
};

}  // namespace

void checkVariance(Type& definition) {
  const TypeList parameters = definition.typeArguments();
  const auto isVariant = [](const Type* parameter) { return varianceOf(*parameter) != Variance::None; };
  if (std::none_of(parameters.begin(), parameters.end(), isVariant)) return;
  if (!definition.isInterface() && !definition.isDelegate()) {
    failTypeLoad(definition,
                 "it declares a covariant or contravariant type parameter and is not an interface or delegate");
  }
  VarianceCheck(definition).run();
}

}  // namespace cilbridge::types
