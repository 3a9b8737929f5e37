#include "interop/checker/declared_shapes.h"

#include <algorithm>

#include "interop/ffi/marshallers/structure.h"
#include "runtime/types/field.h"

namespace cilbridge::checker {
namespace {

using types::Storage;
using types::Type;

Shape scalarShape(std::string typeName, uint64_t size, Storage storage = Storage::I8) {
  const bool isFloat = storage == Storage::R4 || storage == Storage::R8;
  return {isFloat ? Shape::Kind::Float : Shape::Kind::Integer, std::move(typeName), size};
}

Shape pointerTo(std::string typeName, Shape pointee) {
  Shape pointer = scalarShape(std::move(typeName), sizeof(void*));
  pointer.pointee = std::make_unique<Shape>(std::move(pointee));
  return pointer;
}

// Returns whether another field may be added. If not, the shape is marked as partial.
bool admitField(Shape& whole) {
  if (whole.pieces.size() >= Shape::kMaxPieces) whole.isPartial = true;
  return !whole.isPartial;
}

void addDeclaredField(Shape& whole, std::string_view name, uint64_t offset, const Shape& field) {
  whole.isPartial = field.isPartial;
  if (field.kind != Shape::Kind::Struct) {
    Piece::Kind kind = field.kind == Shape::Kind::Float ? Piece::Kind::Float : Piece::Kind::Integer;
    if (field.kind == Shape::Kind::Unknown) kind = Piece::Kind::Bytes;
    whole.pieces.push_back({std::string(name), field.typeName, offset, field.size, kind});
  }
  for (const Piece& piece : field.pieces) {
    whole.pieces.push_back(
        {std::string(name) + "." + piece.path, piece.typeName, offset + piece.offset, piece.size, piece.kind});
  }
}

// A fixed buffer or an inline array shows its first element alone.
Shape shapeInMemory(Type& type, bool followsPointers = true) {
  const bool isRawPointer = type.kind() == types::TypeKind::Pointer;
  if (followsPointers && (isRawPointer || type.kind() == types::TypeKind::ByRef)) {
    Shape pointee = shapeInMemory(*type.element());
    pointee.isOpenEnded = isRawPointer;  // often only the first fields of a struct that the library owns
    return pointerTo(type.displayName(), std::move(pointee));
  }
  if (type.storage() == Storage::Void) return {Shape::Kind::Void, "void"};
  if (type.storage() != Storage::Struct) return scalarShape(type.displayName(), type.size(), type.storage());

  Shape shape{Shape::Kind::Struct, type.displayName(), type.size()};
  for (types::Field* field : type.fields()) {
    if (field->isStatic() || !admitField(shape)) continue;
    addDeclaredField(shape, field->name(), field->offset(), shapeInMemory(field->type(), false));
  }
  return shape;
}

Shape shapeOfStructure(const ffi::Structure& structure, Type& type);

// As it lies in a struct or an array.
Shape embeddedShapeOf(const ffi::Marshaller& marshaller) {
  Type& type = marshaller.managedType();
  if (marshaller.structure() != nullptr) return shapeOfStructure(*marshaller.structure(), type);
  const ffi::NativeLayout layout = marshaller.layout();
  if (layout.parts.size() != 1) return {Shape::Kind::Unknown, type.displayName(), layout.size};
  return scalarShape(type.displayName(), layout.size, layout.parts.front().isFloat ? Storage::R8 : Storage::I8);
}

Shape shapeOfStructure(const ffi::Structure& structure, Type& type) {
  Shape shape{Shape::Kind::Struct, type.displayName(), structure.layout().size};
  for (const ffi::Structure::Member& member : structure.members()) {
    if (!admitField(shape)) break;
    addDeclaredField(shape, member.field->name(), member.offset, embeddedShapeOf(*member.marshaller));
  }
  return shape;
}

Shape passedShapeOf(const ffi::Marshaller& marshaller) {
  Type& type = marshaller.managedType();
  if (marshaller.isBlittable() || type.kind() == types::TypeKind::ByRef) return shapeInMemory(type);
  if (marshaller.characterSize() != 0) {
    Shape character = scalarShape(marshaller.characterSize() == 1 ? "UTF-8" : "UTF-16", marshaller.characterSize());
    character.isCharacter = true;
    return pointerTo(type.displayName(), std::move(character));
  }
  if (marshaller.element() != nullptr) return pointerTo(type.displayName(), embeddedShapeOf(*marshaller.element()));
  const bool isLayoutClass = marshaller.structure() != nullptr && type.isReferenceType();
  return isLayoutClass ? pointerTo(type.displayName(), embeddedShapeOf(marshaller)) : embeddedShapeOf(marshaller);
}

Parameter declaredParameter(const ffi::NativeParameter& parameter, bool isByAddress) {
  Shape shape = passedShapeOf(*parameter.marshaller);
  if (!isByAddress) return {parameter.description, std::move(shape)};
  std::string typeName = shape.typeName + "&";
  return {parameter.description, pointerTo(std::move(typeName), std::move(shape))};
}

}  // namespace

Prototype prototypeOf(const ffi::NativeSignature& signature) {
  Prototype prototype{.result = {Shape::Kind::Void, "void"},
                      .isVariadic = signature.method().signature().convention == types::Convention::VarArg};
  for (const ffi::NativeParameter& parameter : signature.parameters()) {
    prototype.parameters.push_back(declaredParameter(parameter, parameter.isByRef));
  }
  if (!signature.options().preservesSignature) {
    prototype.result = scalarShape("HRESULT", sizeof(int32_t));
    if (signature.result() != nullptr) prototype.parameters.push_back(declaredParameter(*signature.result(), true));
  } else if (signature.result() != nullptr) {
    prototype.result = passedShapeOf(*signature.result()->marshaller);
  }
  return prototype;
}

}  // namespace cilbridge::checker
