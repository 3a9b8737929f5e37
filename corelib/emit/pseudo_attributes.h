#pragma once

#include "metadata/image.h"

namespace cilbridge::corelib {

// If the attribute is one that metadata holds as flags or rows of its own (ECMA-335 II.21.2.1), such as [DllImport],
// writes those to the growing image and returns true.
bool applyPseudoAttribute(const metadata::Image& image, const metadata::CustomAttributeRow& attribute);

}  // namespace cilbridge::corelib
