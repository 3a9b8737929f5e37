#include "jit/import/context.h"

#include "metadata/error.h"

namespace cilbridge::jit {

void refuseIl(std::string_view why) { fail(ErrorKind::InvalidProgram, "{}", why); }

}  // namespace cilbridge::jit
