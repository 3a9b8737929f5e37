#pragma once

namespace cilbridge::vm {
class Runtime;
}

namespace cilbridge::host {

// From now on each method from outside the framework is verified before it is compiled or inlined. One that does not
// verify throws VerificationException when it is called. It must come before any other provider of bodies.
void requireVerification(vm::Runtime& runtime);

}  // namespace cilbridge::host
