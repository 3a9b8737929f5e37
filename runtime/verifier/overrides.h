#pragma once

#include "runtime/verifier/frame.h"

namespace cilbridge::verifier {

// Callers rely on the contract of the method that they name, so one that overrides or implements it must keep to it.
void checkOverrides(Frame& frame);

}  // namespace cilbridge::verifier
