#include "jit/import/vectors/lane.h"

#include "runtime/types/type_system.h"

namespace cilbridge::jit::vectors {

std::optional<Lane> laneFor(types::Type& number) {
  using metadata::ElementType;
  switch (number.elementType()) {
    case ElementType::I1: return Lane::I1;
    case ElementType::U1: return Lane::U1;
    case ElementType::I2: return Lane::I2;
    case ElementType::U2: return Lane::U2;
    case ElementType::I4: return Lane::I4;
    case ElementType::U4: return Lane::U4;
    case ElementType::I8:
    case ElementType::I: return Lane::I8;
    case ElementType::U8:
    case ElementType::U: return Lane::U8;
    case ElementType::R4: return Lane::R4;
    case ElementType::R8: return Lane::R8;
    default: return {};
  }
}

bool isGenericVector(types::Type& type) {
  const std::string_view name = type.name();
  return type.isValueType() && (name == "Vector128`1" || name == "Vector256`1" || name == "Vector`1") &&
         type.module() == &type.system().coreLib().manifestModule();
}

}  // namespace cilbridge::jit::vectors
