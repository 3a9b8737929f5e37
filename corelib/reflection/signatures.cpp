// System.Signature: the types of a method, field or property, and the custom modifiers in its blob.

#include <algorithm>
#include <vector>

#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "metadata/image.h"
#include "runtime/types/signature_decoder.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using metadata::Blob;
using metadata::CallingConvention;
using metadata::ElementType;
using metadata::SignatureReader;
using types::Method;
using types::Type;

// System.Reflection.CallingConventions.
constexpr uint32_t kStandardConvention = 0x1;
constexpr uint32_t kVarArgsConvention = 0x2;
constexpr uint32_t kHasThisConvention = 0x20;

constexpr int32_t kNoOffset = -1;

// Looked up once, as every reflected member has a Signature.
struct SignatureFields {
  explicit SignatureFields(vm::Runtime& runtime) : type(runtime.types().coreType("System", "Signature")) {}

  Type& type;
  types::Field& arguments = vm::fieldNamed(type, "_arguments");
  types::Field& owner = vm::fieldNamed(type, "_declaringType");
  types::Field& result = vm::fieldNamed(type, "_returnTypeORfieldType");
  types::Field& blob = vm::fieldNamed(type, "_sig");
  types::Field& blobLength = vm::fieldNamed(type, "_csig");
  types::Field& convention = vm::fieldNamed(type, "_managedCallingConventionAndArgIteratorFlags");
  types::Field& method = vm::fieldNamed(type, "_pMethod");
  types::Field& anchor = vm::fieldNamed(type, "_keepAlive");
};

const SignatureFields& signatureFields(Thread& thread) { return thread.runtime().extension<SignatureFields>(); }

Blob blobAt(const uint8_t* bytes, int32_t length) { return {bytes, static_cast<size_t>(length)}; }

void setSignatureResult(Thread& thread, ObjectHandleOnStack signature, Type& type) {
  Object* mirror = vm::runtimeTypeOf(thread, type);
  vm::setReference(thread, signature.get(), signatureFields(thread).result, mirror);
}

void setSignatureTypes(Thread& thread, ObjectHandleOnStack signature, const types::Signature& resolved) {
  const SignatureFields& fields = signatureFields(thread);
  setSignatureResult(thread, signature, *resolved.returnType);
  Object* arguments = makeTypeArray(thread, resolved.parameters, TypeArray::OfRuntimeType);
  vm::setReference(thread, signature.get(), fields.arguments, arguments);
  vm::fieldOf<uint32_t>(signature.get(), fields.convention) =
      (resolved.convention == types::Convention::VarArg ? kVarArgsConvention : kStandardConvention) |
      (resolved.hasThis ? kHasThisConvention : 0);
}

Type& ownerOfSignature(Thread& thread, Object* signature) {
  return vm::typeOfMirror(thread, vm::getReference(signature, signatureFields(thread).owner));
}

// It describes a method, a field, or else the blob of a property or literal field. Some methods have no blob.
void initSignature(Thread& thread, ObjectHandleOnStack signature, const uint8_t* bytes, int32_t length,
                   types::Field* field, Method* method) {
  Blob blob = blobAt(bytes, length);
  if (method != nullptr) {
    if (method->kind() == types::MethodKind::Defined)
      blob = method->module()->image().methodDef(method->token()).signature;
    setSignatureTypes(thread, signature, method->signature());
  } else if (field != nullptr) {
    blob = field->owner().module()->image().field(field->token()).signature;
    setSignatureResult(thread, signature, field->type());
  } else {
    Type& owner = ownerOfSignature(thread, signature.get());
    types::SignatureDecoder decoder(*owner.module(), blob, {owner.typeArguments(), {}});
    if (decoder.reader().peekConvention() == CallingConvention::Field) {
      setSignatureResult(thread, signature, decoder.readFieldSignature());
    } else {
      setSignatureTypes(thread, signature, decoder.readMethodSignature());
    }
  }
  const SignatureFields& fields = signatureFields(thread);
  vm::fieldOf<const uint8_t*>(signature.get(), fields.blob) = blob.data();
  vm::fieldOf<int32_t>(signature.get(), fields.blobLength) = static_cast<int32_t>(blob.size());
  vm::fieldOf<Method*>(signature.get(), fields.method) = method;
  if (method != nullptr) vm::setReference(thread, signature.get(), fields.anchor, vm::anchorOf(method->loadContext()));
}

// One property hides another whose signature reads the same, so !n stands for the same type in both.
Bool signaturesAreEqual(Thread& /*thread*/, const uint8_t* leftBytes, int32_t leftLength, QCallTypeHandle leftOwner,
                        const uint8_t* rightBytes, int32_t rightLength, QCallTypeHandle rightOwner) {
  const types::TypeList leftParameters = leftOwner.type().definition().typeArguments();
  const types::TypeList rightParameters = rightOwner.type().definition().typeArguments();
  const types::GenericContext context{leftParameters.size() > rightParameters.size() ? leftParameters : rightParameters,
                                      {}};
  const types::Signature& left =
      types::SignatureDecoder(*leftOwner.type().module(), blobAt(leftBytes, leftLength), context).readMethodSignature();
  const types::Signature& right =
      types::SignatureDecoder(*rightOwner.type().module(), blobAt(rightBytes, rightLength), context)
          .readMethodSignature();
  return toBool(
      left.hasThis == right.hasThis && left.returnType == right.returnType &&
      std::equal(left.parameters.begin(), left.parameters.end(), right.parameters.begin(), right.parameters.end()));
}

int32_t offsetAfterTypes(SignatureReader reader, int32_t count, const uint8_t* start) {
  for (int32_t i = 0; i < count; ++i) reader.skipType();
  return static_cast<int32_t>(reader.rest().data() - start);
}

// Index 0 is the return type, or a field's type.
int32_t getParameterOffset(Thread& /*thread*/, const uint8_t* bytes, int32_t length, int32_t index) {
  if (length == 0) return 0;
  SignatureReader reader(blobAt(bytes, length));
  switch (reader.peekConvention()) {
    case CallingConvention::Field: reader.readFieldHeader(); break;
    case CallingConvention::Property: reader.readPropertyHeader(); break;
    default: reader.readMethodHeader();
  }
  return offsetAfterTypes(reader, index, bytes);
}

SignatureReader readerAtType(const uint8_t* bytes, int32_t length, int32_t offset) {
  SignatureReader reader(blobAt(bytes, length));
  reader.readBytes(offset);
  reader.skipCustomModifiers();
  return reader;
}

// Of a part of the type at `offset`: its element, a type argument, or a function pointer's result or parameter.
int32_t getTypeParameterOffset(Thread& /*thread*/, const uint8_t* bytes, int32_t length, int32_t offset,
                               int32_t index) {
  if (length == 0) return kNoOffset;
  SignatureReader reader = readerAtType(bytes, length, offset);
  switch (reader.readElementType()) {
    case ElementType::FnPtr: reader.readMethodHeader(); break;
    case ElementType::GenericInst: reader.readGenericInstHeader(); break;
    case ElementType::Array:
    case ElementType::SzArray:
    case ElementType::ByRef:
    case ElementType::Ptr: break;
    default: return kNoOffset;
  }
  return offsetAfterTypes(reader, index, bytes);
}

int32_t getFunctionPointerConvention(Thread& /*thread*/, const uint8_t* bytes, int32_t length, int32_t offset) {
  SignatureReader reader = readerAtType(bytes, length, offset);
  if (reader.readElementType() != ElementType::FnPtr) return static_cast<int32_t>(CallingConvention::Default);
  return static_cast<int32_t>(reader.readMethodHeader().convention);
}

// Reflection lists modifiers in the reverse of the blob's order.
void getCustomModifiersAtOffset(Thread& thread, ObjectHandleOnStack signature, int32_t offset, Bool required,
                                ObjectHandleOnStack result) {
  const SignatureFields& fields = signatureFields(thread);
  const Blob blob = blobAt(vm::fieldOf<const uint8_t*>(signature.get(), fields.blob),
                           vm::fieldOf<int32_t>(signature.get(), fields.blobLength));
  std::vector<Type*> found;
  if (offset >= 0 && static_cast<size_t>(offset) < blob.size()) {
    Method* method = vm::fieldOf<Method*>(signature.get(), fields.method);
    Type& owner = method != nullptr ? method->owner() : ownerOfSignature(thread, signature.get());
    const types::GenericContext context{owner.typeArguments(),
                                        method != nullptr ? method->methodArguments() : types::TypeList()};
    for (const types::Modifier modifier :
         types::SignatureDecoder(*owner.module(), blob.subspan(offset), context).readModifiers()) {
      if (modifier.isRequired == isTrue(required)) found.push_back(modifier.type);
    }
    std::reverse(found.begin(), found.end());
  }
  result.set(makeTypeArray(thread, found, TypeArray::OfType));
}

}  // namespace

void addSignatures(EntryPoints& table) {
  table.qcall("Signature_Init", vm::guarded<&initSignature>);
  table.qcall("Signature_AreEqual", vm::guarded<&signaturesAreEqual>);
  table.qcall("Signature_GetCustomModifiersAtOffset", vm::guarded<&getCustomModifiersAtOffset>);
  table.fcall("System.Signature::GetParameterOffsetInternal", vm::guarded<&getParameterOffset>);
  table.fcall("System.Signature::GetTypeParameterOffsetInternal", vm::guarded<&getTypeParameterOffset>);
  table.fcall("System.Signature::GetCallingConventionFromFunctionPointerAtOffsetInternal",
              vm::guarded<&getFunctionPointerConvention>);
}

}  // namespace cilbridge::corelib
