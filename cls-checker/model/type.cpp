#include "cls-checker/model/type.h"

#include <algorithm>

#include "metadata/error.h"

namespace cilbridge::cls {
namespace {

// Substitution can double a type at each step up a hierarchy, and a hierarchy can be a circle.
constexpr size_t kMaxTypeSize = 20000;
constexpr size_t kMaxSupertypes = 2000;

[[noreturn]] void rejectHierarchy(const Definition& type) {
  metadata::failBadImage(type.image().path(), fmt::format("{} derives from itself, or has more than {} supertypes",
                                                          type.name, kMaxSupertypes));
}

class TypeDecoder {
 public:
  TypeDecoder(Types& types, Library& library, metadata::Blob blob, TypeList arguments)
      : types_(types), library_(library), reader_(library.image().signatureReader(blob)), arguments_(arguments) {}

  metadata::SignatureReader& reader() { return reader_; }

  const Type& readType(uint32_t depth = 0) {
    using enum ElementType;
    reader_.checkDepth(depth);
    Type type{reader_.readElementType()};
    switch (type.element) {
      case Class:
      case ValueType: type.definition = &library_.definition(reader_.readTypeToken()); break;
      case GenericInst: return readInstantiation(depth);
      case Var:
        type.number = reader_.readCompressed();
        if (type.number < arguments_.size()) return *arguments_[type.number];
        break;
      case MVar: type.number = reader_.readCompressed(); break;
      case CModReqd:
      case CModOpt:
        if (const Token modifier = reader_.readTypeToken(); modifier.table() != Table::TypeSpec) {
          type.definition = &library_.definition(modifier);
        }
        [[fallthrough]];
      case Ptr:
      case ByRef:
      case SzArray: type.parts = {&readType(depth + 1)}; break;
      case Array: return readArray(depth);
      case FnPtr: return readSignature(reader_.readMethodHeader(), depth + 1);
      case Pinned:
      case Sentinel: return readType(depth + 1);
      default: break;
    }
    return types_.intern(std::move(type));
  }

  const Type& readSignature(const metadata::MethodSignatureHeader& header, uint32_t depth = 0) {
    using metadata::CallingConvention;
    Type type{.element = ElementType::FnPtr, .number = header.genericParameterCount};
    type.isVarArg = header.convention == CallingConvention::VarArg;
    type.hasOtherConvention =
        header.convention != CallingConvention::Default && header.convention != CallingConvention::Property;
    for (uint32_t i = 0; i <= header.parameterCount; ++i) type.parts.push_back(&readType(depth));
    return types_.intern(std::move(type));
  }

 private:
  const Type& readInstantiation(uint32_t depth) {
    const metadata::GenericInstHeader header = reader_.readGenericInstHeader();
    Type type{header.isValueType ? ElementType::ValueType : ElementType::Class,
              &library_.definition(header.genericType)};
    for (uint32_t i = 0; i < header.argumentCount; ++i) type.parts.push_back(&readType(depth + 1));
    return types_.intern(std::move(type));
  }

  const Type& readArray(uint32_t depth) {
    Type type{.element = ElementType::Array, .parts = {&readType(depth + 1)}};
    const metadata::ArrayShape shape = reader_.readArrayShape();
    type.number = shape.rank;
    type.hasLowerBound =
        std::any_of(shape.lowerBounds.begin(), shape.lowerBounds.end(), [](int32_t bound) { return bound != 0; });
    return types_.intern(std::move(type));
  }

  Types& types_;
  Library& library_;
  metadata::SignatureReader reader_;
  TypeList arguments_;
};

}  // namespace

size_t Types::Hash::operator()(const Type& type) const {
  constexpr size_t kPrime = 0x100000001B3;
  size_t hash = (static_cast<size_t>(type.element) * kPrime + type.number) * kPrime;
  hash ^= std::hash<const void*>()(type.definition);
  for (const Type* part : type.parts) hash = hash * kPrime ^ std::hash<const void*>()(part);
  return hash;
}

bool Types::Equal::operator()(const Type& left, const Type& right) const {
  const auto key = [](const Type& t) {
    return std::tie(t.element, t.definition, t.number, t.hasLowerBound, t.isVarArg, t.hasOtherConvention, t.parts);
  };
  return key(left) == key(right);
}

const Type& Types::intern(Type type) {
  if (const auto known = types_.find(type); known != types_.end()) return *known;
  type.size = 1;
  for (const Type* part : type.parts) type.size += part->size;
  if (type.size > kMaxTypeSize) fail(ErrorKind::BadImage, "a signature has more than {} parts", kMaxTypeSize);

  Type plain = type;
  plain.hasLowerBound = false;
  for (const Type*& part : plain.parts) part = part->plain;
  type.plain = type.isModified() ? type.inner().plain : Equal()(plain, type) ? nullptr : &intern(std::move(plain));
  const Type& kept = *types_.insert(std::move(type)).first;
  if (kept.plain == nullptr) const_cast<Type&>(kept).plain = &kept;  // no part of the key
  return kept;
}

const Type& Types::named(const Definition& definition, TypeList arguments) {
  return intern({.element = definition.isValueType ? ElementType::ValueType : ElementType::Class,
                 .definition = &definition,
                 .parts = {arguments.begin(), arguments.end()}});
}

const Type& Types::ownInstance(const Definition& definition) {
  std::vector<const Type*> parameters(definition.arity);
  for (uint32_t i = 0; i < definition.arity; ++i) parameters[i] = &intern({.element = ElementType::Var, .number = i});
  return named(definition, parameters);
}

const Type& Types::ofToken(Library& library, Token type, TypeList arguments) {
  if (type.table() != Table::TypeSpec) return named(library.definition(type));
  return TypeDecoder(*this, library, library.image().typeSpec(type).signature, arguments).readType();
}

const Type& Types::ofField(Library& library, metadata::Blob signature) {
  TypeDecoder decoder(*this, library, signature, {});
  decoder.reader().readFieldHeader();
  return decoder.readType();
}

const Type& Types::ofSignature(Library& library, metadata::Blob signature, TypeList arguments) {
  TypeDecoder decoder(*this, library, signature, arguments);
  metadata::SignatureReader& reader = decoder.reader();
  const bool isProperty = reader.peekConvention() == metadata::CallingConvention::Property;
  return decoder.readSignature(isProperty ? reader.readPropertyHeader() : reader.readMethodHeader());
}

std::vector<const Type*> Types::ofLocals(Library& library, metadata::Blob signature) {
  TypeDecoder decoder(*this, library, signature, {});
  std::vector<const Type*> locals(decoder.reader().readLocalsHeader());
  for (const Type*& local : locals) local = &decoder.readType();
  return locals;
}

const Type* Types::underlyingType(const Definition& enumType) {
  for (const Token field : enumType.image().fieldsOf(enumType.token)) {
    const metadata::FieldRow row = enumType.image().field(field);
    if ((row.flags & metadata::FieldAttributes::kStatic) == 0) return ofField(*enumType.library, row.signature).plain;
  }
  return nullptr;
}

const Type* Types::baseOf(const Type& type) {
  if (!type.isNamed() || type.definition->isMissing()) return nullptr;
  const Token base = type.definition->image().typeDef(type.definition->token).extends;
  return base.isNil() ? nullptr : &ofToken(*type.definition->library, base, type.parts);
}

std::vector<const Type*> Types::ancestry(const Type& type) {
  std::vector<const Type*> chain;
  for (const Type* link = type.plain; link != nullptr && link->plain->isNamed(); link = baseOf(*link->plain)) {
    if (chain.size() == kMaxSupertypes) rejectHierarchy(*chain.front()->definition);
    chain.push_back(link->plain);
  }
  return chain;
}

std::vector<const Type*> Types::directSupertypes(const Type& type) {
  std::vector<const Type*> direct;
  if (!type.isNamed() || type.definition->isMissing()) return direct;
  if (const Type* base = baseOf(type)) direct.push_back(base);
  const metadata::Image& image = type.definition->image();
  for (const Token row : image.interfaceImplsOf(type.definition->token)) {
    direct.push_back(&ofToken(*type.definition->library, image.interfaceImpl(row).interface, type.parts));
  }
  return direct;
}

std::vector<const Type*> Types::supertypes(const Type& type) {
  std::vector<const Type*> all = {type.plain};
  std::unordered_set<const Type*> seen = {type.plain};
  for (size_t next = 0; next < all.size(); ++next) {
    if (next == kMaxSupertypes) rejectHierarchy(*all.front()->definition);
    for (const Type* direct : directSupertypes(*all[next])) {
      if (direct->plain->isNamed() && seen.insert(direct->plain).second) all.push_back(direct->plain);
    }
  }
  return all;
}

}  // namespace cilbridge::cls
