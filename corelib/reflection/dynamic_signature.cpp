#include "corelib/reflection/dynamic_signature.h"

#include <utility>

#include "runtime/types/type_system.h"

namespace cilbridge::corelib {
namespace {

using metadata::CallingConvention;
using metadata::ElementType;
using types::Type;

// ECMA-335 II.23.1.16 reserves this element type for use inside a runtime. A type handle follows it.
constexpr auto kInternalElement = static_cast<ElementType>(0x21);

types::Convention conventionOf(CallingConvention convention) {
  switch (convention) {
    case CallingConvention::Default: return types::Convention::Managed;
    case CallingConvention::VarArg: return types::Convention::VarArg;
    default: return types::Convention::Unmanaged;
  }
}

}  // namespace

DynamicSignatureReader::DynamicSignatureReader(types::LoadContext& context, metadata::Blob signature,
                                               TokenResolver resolveToken)
    : context_(context), reader_(signature, "dynamic method"), resolveToken_(std::move(resolveToken)) {}

const types::Signature& DynamicSignatureReader::readMethod(uint32_t depth) {
  const metadata::MethodSignatureHeader header = reader_.readMethodHeader();
  Type& returnType = readType(depth);
  std::vector<Type*> parameters(header.parameterCount);
  for (Type*& parameter : parameters) {
    skip(ElementType::Sentinel);
    parameter = &readType(depth);
  }
  return context_.keep(
      {conventionOf(header.convention), header.hasThis && !header.explicitThis, &returnType, parameters});
}

std::vector<types::Module::Local> DynamicSignatureReader::readLocals() {
  if (reader_.atEnd()) return {};
  reader_.readByte();  // LOCAL_SIG; unlike an image, it may go on to declare no locals
  std::vector<types::Module::Local> locals(reader_.readCount());
  for (types::Module::Local& local : locals) {
    local.isPinned = skip(ElementType::Pinned);
    local.type = &readType(0);
  }
  return locals;
}

Type& DynamicSignatureReader::readType(uint32_t depth) {
  reader_.checkDepth(depth);
  if (skip(kInternalElement)) return readHandle();
  types::TypeSystem& system = context_.system();
  const ElementType element = reader_.readElementType();
  switch (element) {
    case ElementType::CModOpt:
    case ElementType::CModReqd: reader_.readTypeToken(); return readType(depth + 1);
    case ElementType::Class:
    case ElementType::ValueType: return resolveToken_(reader_.readTypeToken());
    case ElementType::Object: return system.core(types::CoreType::Object);
    case ElementType::String: return system.core(types::CoreType::String);
    case ElementType::Ptr: return readType(depth + 1).pointerType();
    case ElementType::ByRef: return readType(depth + 1).byRefType();
    case ElementType::SzArray: return readType(depth + 1).vectorType();
    case ElementType::Array: {
      Type& elements = readType(depth + 1);
      return elements.arrayType(reader_.readArrayShape().rank);
    }
    case ElementType::GenericInst: return readInstantiation(depth + 1);
    case ElementType::FnPtr: return system.functionPointerType(readMethod(depth + 1));
    case ElementType::Var:
    case ElementType::MVar: reader_.reject("a signature mentions a generic parameter");
    case ElementType::End:
    case ElementType::Sentinel:
    case ElementType::Pinned: reader_.reject("a signature has no type where one is expected");
    default: return system.primitive(element);
  }
}

Type& DynamicSignatureReader::readHandle() {
  const auto handle = reader_.read<uintptr_t>();
  if (handle == 0) reader_.reject("a signature holds a null type handle");
  return *Type::fromHandle(handle);
}

Type& DynamicSignatureReader::readInstantiation(uint32_t depth) {
  Type& definition = readType(depth);
  std::vector<Type*> arguments(reader_.readCount());
  if (!definition.isGenericDefinition() || arguments.size() != definition.typeArguments().size()) {
    reader_.reject("a signature gives a type the wrong number of type arguments");
  }
  for (Type*& argument : arguments) argument = &readType(depth);
  return definition.instantiate(arguments);
}

bool DynamicSignatureReader::skip(ElementType element) {
  if (reader_.peekByte() != static_cast<uint8_t>(element)) return false;
  reader_.readByte();
  return true;
}

}  // namespace cilbridge::corelib
