// The names and values of an enum, in the order of declaration: CoreLib sorts them.

#include <vector>

#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "metadata/image.h"

namespace cilbridge::corelib {
namespace {

using metadata::ElementType;
using types::CoreType;

// CoreLib holds integer values as unsigned ones.
CoreType storedTypeOfEnum(types::Type& type) {
  switch (type.underlyingType().elementType()) {
    case ElementType::I2:
    case ElementType::U2: return CoreType::UInt16;
    case ElementType::I4:
    case ElementType::U4: return CoreType::UInt32;
    case ElementType::I8:
    case ElementType::U8: return CoreType::UInt64;
    case ElementType::I:
    case ElementType::U: return CoreType::UIntPtr;
    case ElementType::R4: return CoreType::Single;
    case ElementType::R8: return CoreType::Double;
    case ElementType::Char: return CoreType::Char;
    default: return CoreType::Byte;
  }
}

void getValuesAndNames(Thread& thread, QCallTypeHandle handle, ObjectHandleOnStack values, ObjectHandleOnStack names,
                       Bool wantsNames) {
  types::Type& type = handle.type();
  const metadata::Image& image = type.module()->image();
  const size_t size = type.underlyingType().size();
  std::vector<std::string_view> declaredNames;
  std::vector<uint8_t> bytes;
  for (const types::Field* field : type.fields()) {
    const auto constant = field->isStatic() ? image.constantOf(field->token()) : std::nullopt;
    if (!constant) continue;
    declaredNames.push_back(field->name());
    bytes.insert(bytes.end(), constant->value.begin(), constant->value.end());
    bytes.resize(declaredNames.size() * size);  // the constant need not have the enum's own width
  }

  values.set(makePrimitiveArray(thread, storedTypeOfEnum(type), bytes.data(), declaredNames.size()));
  if (!isTrue(wantsNames)) return;
  names.set(makeReferenceArray(thread, thread.types().core(CoreType::String), declaredNames.size(),
                               [&](size_t i) { return vm::makeString(thread, declaredNames[i]); }));
}

}  // namespace

void addEnums(EntryPoints& table) { table.qcall("Enum_GetValuesAndNames", vm::guarded<&getValuesAndNames>); }

}  // namespace cilbridge::corelib
