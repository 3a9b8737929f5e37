#pragma once

#include <span>
#include <string_view>

#include "interop/remoting/proxies/contract.h"
#include "interop/remoting/proxies/image_writer.h"

namespace cilbridge::remoting {

inline constexpr std::string_view kProxyNamespace = "Cilbridge.Proxies";
inline constexpr std::string_view kProxyClassName = "Proxy";
inline constexpr std::string_view kChannelField = "channel";

// An assembly with one class, which implements the interface and has one field of type object. Its method i is an
// internal call that implements `methods[i]`. Being an ordinary class, it needs nothing special of casts, dispatch or
// reflection.
Bytes writeProxyImage(std::string_view assemblyName, types::Type& contract, std::span<const MethodPlan> methods);

}  // namespace cilbridge::remoting
