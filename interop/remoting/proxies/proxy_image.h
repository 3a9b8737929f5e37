#pragma once

#include <span>
#include <string_view>

#include "interop/remoting/proxies/image_writer.h"
#include "runtime/types/method.h"

namespace cilbridge::remoting {

inline constexpr std::string_view kProxyNamespace = "Cilbridge.Proxies";
inline constexpr std::string_view kProxyClassName = "Proxy";

// An assembly with one class, which extends `base` and implements the interfaces. Its method i is an internal call that
// implements `methods[i]`. Being an ordinary class, it needs nothing special of casts, dispatch or reflection.
Bytes writeProxyImage(std::string_view assemblyName, types::Type& base, types::TypeList interfaces,
                      std::span<types::Method* const> methods);

}  // namespace cilbridge::remoting
