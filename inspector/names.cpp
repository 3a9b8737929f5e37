#include "inspector/names.h"

#include <fmt/core.h>

#include "inspector/literals.h"

namespace cilbridge::inspector {
namespace {

using metadata::CallingConvention;
using metadata::ElementType;

std::string_view builtInName(ElementType element) {
  using enum ElementType;
  switch (element) {
    case Void: return "void";
    case Boolean: return "bool";
    case Char: return "char";
    case I1: return "int8";
    case U1: return "uint8";
    case I2: return "int16";
    case U2: return "uint16";
    case I4: return "int32";
    case U4: return "uint32";
    case I8: return "int64";
    case U8: return "uint64";
    case R4: return "float32";
    case R8: return "float64";
    case I: return "native int";
    case U: return "native unsigned int";
    case String: return "string";
    case Object: return "object";
    case TypedByRef: return "typedref";
    default: return {};
  }
}

std::string_view conventionWords(CallingConvention convention) {
  switch (convention) {
    case CallingConvention::C: return "unmanaged cdecl ";
    case CallingConvention::StdCall: return "unmanaged stdcall ";
    case CallingConvention::ThisCall: return "unmanaged thiscall ";
    case CallingConvention::FastCall: return "unmanaged fastcall ";
    case CallingConvention::Unmanaged: return "unmanaged ";
    case CallingConvention::VarArg: return "vararg ";
    default: return {};
  }
}

// II.14.2.
std::string boundsText(const metadata::ArrayShape& shape) {
  std::string text = "[";
  for (size_t i = 0; i < shape.rank; ++i) {
    if (i != 0) text += ',';
    const int64_t lower = i < shape.lowerBounds.size() ? shape.lowerBounds[i] : 0;
    if (i < shape.sizes.size() && shape.sizes[i] != 0) {
      text += fmt::format("{}...{}", lower, lower + shape.sizes[i] - 1);
    } else if (i < shape.lowerBounds.size()) {
      text += fmt::format("{}...", lower);
    } else if (shape.rank == 1) {
      text += "...";
    }
  }
  return text + ']';
}

std::string dotted(const metadata::TypeName& name) {
  return name.typeNamespace.empty() ? std::string(name.name) : fmt::format("{}.{}", name.typeNamespace, name.name);
}

void checkNesting(const metadata::Image& image, uint32_t depth) {
  if (depth <= metadata::kMaxSignatureDepth) return;
  metadata::failBadImage(
      image.path(), fmt::format("types are nested in a circle, or more than {} deep", metadata::kMaxSignatureDepth));
}

}  // namespace

std::string joined(const std::vector<std::string>& parts) {
  std::string text;
  for (const std::string& part : parts) text.append(text.empty() ? "" : ", ").append(part);
  return text;
}

std::string methodIdentifier(std::string_view name) {
  return name == ".ctor" || name == ".cctor" ? std::string(name) : identifier(name);
}

std::string Names::declaredName(Token type) const { return identifier(dotted(image_.typeName(type))); }

std::string Names::plainName(Token type) const {
  std::string name = dotted(image_.typeName(type));
  for (uint32_t depth = 0;; ++depth) {
    checkNesting(image_, depth);
    const Token enclosing =
        type.table() == Table::TypeDef ? image_.enclosingTypeOf(type) : image_.exportedType(type).implementation;
    if (enclosing.table() != type.table()) return name;
    type = enclosing;
    name.insert(0, dotted(image_.typeName(type)) + '/');
  }
}

std::string Names::className(Token token, uint32_t depth) const {
  checkNesting(image_, depth);
  const Token scope =
      token.table() == Table::TypeRef ? image_.typeRef(token).resolutionScope : image_.enclosingTypeOf(token);
  switch (scope.table()) {
    case Table::TypeDef:
    case Table::TypeRef: return fmt::format("{}/{}", className(scope, depth + 1), declaredName(token));
    case Table::AssemblyRef:
      return fmt::format("[{}]{}", identifier(image_.assemblyRef(scope).name), declaredName(token));
    case Table::ModuleRef:
      return fmt::format("[.module {}]{}", identifier(image_.moduleRef(scope).name), declaredName(token));
    default: return declaredName(token);
  }
}

std::string Names::type(Token token) const {
  if (token.table() != Table::TypeSpec) return className(token, 0);
  metadata::SignatureReader reader = image_.signatureReader(image_.typeSpec(token).signature);
  return readType(reader, 0);
}

std::string Names::readTypeList(metadata::SignatureReader& reader, uint32_t count, uint32_t depth) const {
  std::vector<std::string> types(count);
  for (std::string& each : types) each = readType(reader, depth);
  return joined(types);
}

std::string Names::readType(metadata::SignatureReader& reader, uint32_t depth) const {
  using enum ElementType;
  reader.checkDepth(++depth);
  const ElementType element = reader.readElementType();
  switch (element) {
    case Class: return "class " + className(reader.readTypeToken(), 0);
    case ValueType: return "valuetype " + className(reader.readTypeToken(), 0);
    case Var: return fmt::format("!{}", reader.readCompressed());
    case MVar: return fmt::format("!!{}", reader.readCompressed());
    case Ptr: return readType(reader, depth) + '*';
    case ByRef: return readType(reader, depth) + '&';
    case SzArray: return readType(reader, depth) + "[]";
    case Pinned: return readType(reader, depth) + " pinned";
    case Sentinel: return "..., " + readType(reader, depth);
    case Array: {
      const std::string elementType = readType(reader, depth);
      return elementType + boundsText(reader.readArrayShape());
    }
    case CModReqd:
    case CModOpt: {
      // A TypeSpec here could refer to itself, so it is shown by its token.
      const Token modifier = reader.readTypeToken();
      return fmt::format("{} {}({})", readType(reader, depth), element == CModReqd ? "modreq" : "modopt",
                         modifier.table() == Table::TypeSpec ? fmt::format("mdtoken(0x{:08X})", modifier.value)
                                                             : className(modifier, 0));
    }
    case GenericInst: {
      const metadata::GenericInstHeader header = reader.readGenericInstHeader();
      return fmt::format("{} {}<{}>", header.isValueType ? "valuetype" : "class", className(header.genericType, 0),
                         readTypeList(reader, header.argumentCount, depth));
    }
    case FnPtr: {
      const Signature target = readSignature(reader, depth);
      return fmt::format("method {}{} *({})", target.convention, target.result, joined(target.parameters));
    }
    default:
      if (builtInName(element).empty()) reader.reject("a signature has an element that is no type");
      return std::string(builtInName(element));
  }
}

Names::Signature Names::readSignature(metadata::SignatureReader& reader, uint32_t depth) const {
  const bool isProperty = reader.peekConvention() == CallingConvention::Property;
  const metadata::MethodSignatureHeader header = isProperty ? reader.readPropertyHeader() : reader.readMethodHeader();
  Signature signature{
      .convention = fmt::format("{}{}{}", header.hasThis ? "instance " : "", header.explicitThis ? "explicit " : "",
                                conventionWords(header.convention)),
      .result = readType(reader, depth),
      .genericParameterCount = header.genericParameterCount};
  for (uint32_t i = 0; i < header.parameterCount; ++i) signature.parameters.push_back(readType(reader, depth));
  return signature;
}

Names::Signature Names::signature(metadata::Blob methodOrProperty) const {
  metadata::SignatureReader reader = image_.signatureReader(methodOrProperty);
  return readSignature(reader, 0);
}

std::string Names::fieldType(metadata::Blob signature) const {
  metadata::SignatureReader reader = image_.signatureReader(signature);
  reader.readFieldHeader();
  return readType(reader, 0);
}

std::vector<std::string> Names::locals(Token standAloneSig) const {
  metadata::SignatureReader reader = image_.signatureReader(image_.standAloneSig(standAloneSig).signature);
  std::vector<std::string> types(reader.readLocalsHeader());
  for (std::string& each : types) each = readType(reader, 0);
  return types;
}

std::string Names::memberOwner(Token parent) const {
  if (parent.table() == Table::MethodDef) parent = image_.ownerOf(parent);  // a vararg call site
  if (parent == Token(Table::TypeDef, 1)) return {};
  if (parent.table() == Table::ModuleRef)
    return fmt::format("[.module {}]::", identifier(image_.moduleRef(parent).name));
  return type(parent) + "::";
}

std::string Names::method(Token token) const {
  std::string arguments;
  if (token.table() == Table::MethodSpec) {
    const metadata::MethodSpecRow row = image_.methodSpec(token);
    metadata::SignatureReader reader = image_.signatureReader(row.instantiation);
    arguments = fmt::format("<{}>", readTypeList(reader, reader.readMethodSpecHeader(), 0));
    token = row.method;
  }
  const metadata::MemberRefRow row = token.table() == Table::MethodDef
                                         ? metadata::MemberRefRow{image_.ownerOf(token), image_.methodDef(token).name,
                                                                  image_.methodDef(token).signature}
                                         : image_.memberRef(token);
  const Signature parts = signature(row.signature);
  if (arguments.empty() && parts.genericParameterCount != 0)
    arguments = fmt::format("<[{}]>", parts.genericParameterCount);
  return fmt::format("{}{} {}{}{}({})", parts.convention, parts.result, memberOwner(row.parent),
                     methodIdentifier(row.name), arguments, joined(parts.parameters));
}

std::string Names::field(Token token) const {
  const metadata::MemberRefRow row =
      token.table() == Table::Field
          ? metadata::MemberRefRow{image_.ownerOf(token), image_.field(token).name, image_.field(token).signature}
          : image_.memberRef(token);
  return fmt::format("{} {}{}", fieldType(row.signature), memberOwner(row.parent), identifier(row.name));
}

bool Names::isField(Token token) const {
  if (token.table() != Table::MemberRef) return token.table() == Table::Field;
  return image_.signatureReader(image_.memberRef(token).signature).peekConvention() == CallingConvention::Field;
}

}  // namespace cilbridge::inspector
