#pragma once

#include "host/host.h"
#include "interop/remoting/description/description.h"
#include "interop/remoting/proxies/remoting.h"

namespace cilbridge::host {

// Serves an instance of a type of the host's assembly until the process is asked to stop, and returns the exit status.
int serve(Host& host, const remoting::ServeOptions& options);

// What that would offer.
remoting::Description describe(Host& host, const std::string& typeName);

}  // namespace cilbridge::host
