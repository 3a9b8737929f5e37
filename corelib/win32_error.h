#pragma once

#include <cerrno>
#include <cstdint>

namespace cilbridge::corelib {

enum class Win32Error : uint16_t {
  None = 0,
  FileNotFound = 2,
  PathNotFound = 3,
  AccessDenied = 5,
  InvalidHandle = 6,
  NotEnoughMemory = 8,
  BadFormat = 11,
  InvalidParameter = 87,
  OpenFailed = 110,
  InsufficientBuffer = 122,
  InvalidName = 123,
  ModuleNotFound = 126,
  AlreadyExists = 183,
  VariableNotFound = 203,
  NameTooLong = 206,
  NotOwner = 288,
  TooManyPosts = 298,
  MessageNotFound = 317,
};

// CoreLib's Win32-shaped imports read their error codes from errno.
inline void setWin32Error(Win32Error error) { errno = static_cast<int>(error); }

}  // namespace cilbridge::corelib
