#pragma once

#include <string_view>

#include "interop/remoting/proxies/contract.h"
#include "runtime/vm/event_trace.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {

// A step of a call, for --trace=remote. In any mode.
inline void traceCall(vm::Runtime& runtime, const MethodPlan& plan, std::string_view step, std::string_view why = {}) {
  runtime.extension<vm::EventTrace>().print(vm::EventTrace::Topic::Remote, [&] {
    return fmt::format("{}: {}{}{}", plan.method->displayName(), step, why.empty() ? "" : ": ", why);
  });
}

}  // namespace cilbridge::remoting
