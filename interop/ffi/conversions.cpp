#include "interop/ffi/conversions.h"

namespace cilbridge::ffi {

void Conversions::addParameter(const NativeParameter& parameter, const Place& managed, const Place& native,
                               const std::vector<Place>& variables) {
  const Slot slot{managed,        native,          parameter.isByRef,
                  parameter.isIn, parameter.isOut, signature_.lengthOf(parameter, variables)};
  all_.push_back({&parameter, slot});
}

Slot Conversions::addResult() {
  const NativeParameter* result = signature_.result();
  if (result == nullptr) return {};
  const Marshaller& marshaller = *result->marshaller;
  const Place managed = stub_.addVariable(marshaller.managedType());
  const Place native = marshaller.isBlittable() ? managed : stub_.addVariable(marshaller.nativeType());
  const Slot slot{.managed = managed, .native = native, .isByRef = true, .isOut = true};
  if (!marshaller.isBlittable()) all_.push_back({result, slot});
  return slot;
}

void Conversions::write(const Conversion& conversion, Step step) const {
  signature_.concerning(*conversion.parameter, [&] { (conversion.marshaller().*step)(stub_, conversion.slot); });
}

}  // namespace cilbridge::ffi
