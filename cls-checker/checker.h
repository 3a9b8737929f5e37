#pragma once

#include "findings/check.h"

namespace cilbridge::cls {

// Reports what keeps some .NET language from using the assembly (ECMA-335 I.7 to I.11). One with no CLSCompliant
// mark is checked as though it had one, with a note that says so.
void checkAssembly(findings::Subject& subject);

}  // namespace cilbridge::cls
