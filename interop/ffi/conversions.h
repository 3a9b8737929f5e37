#pragma once

#include <vector>

#include "interop/ffi/native_signature.h"

namespace cilbridge::ffi {

struct Conversion {
  const NativeParameter* parameter;
  Slot slot;

  [[nodiscard]] Marshaller& marshaller() const { return *parameter->marshaller; }
};

// What one stub, for a call or a callback, must convert: the parameters and the result that are not blittable.
class Conversions {
 public:
  using Step = void (Marshaller::*)(Stub&, const Slot&);

  Conversions(Stub& stub, const NativeSignature& signature) : stub_(stub), signature_(signature) {}

  // `variables` are as for NativeSignature::lengthOf.
  void addParameter(const NativeParameter& parameter, const Place& managed, const Place& native,
                    const std::vector<Place>& variables);
  // Makes the variables of the result, if there is one. A blittable result has the same for both sides.
  Slot addResult();

  [[nodiscard]] const std::vector<Conversion>& all() const { return all_; }
  // Writes the step, and names the parameter if it is refused.
  void write(const Conversion& conversion, Step step) const;

 private:
  Stub& stub_;
  const NativeSignature& signature_;
  std::vector<Conversion> all_;
};

}  // namespace cilbridge::ffi
