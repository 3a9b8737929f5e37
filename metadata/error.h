#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace cilbridge {

// What went wrong. Most kinds correspond to the managed exception of the same name.
enum class ErrorKind {
  BadImage,
  FileNotFound,
  FileLoad,
  TypeLoad,
  MissingMethod,
  MissingField,
  MethodAccess,
  FieldAccess,
  TypeAccess,
  InvalidProgram,
  AmbiguousImplementation,
  EntryPointNotFound,
  DllNotFound,
  MarshalDirective,
  Argument,
  NotSupported,
  PlatformNotSupported,
  Usage,
};

// A fault in the input or the caller's request. Our own bugs use CILBRIDGE_CHECK.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::string subject = {})
      : std::runtime_error(message), kind_(kind), subject_(std::move(subject)) {}

  ErrorKind kind() const { return kind_; }
  // The file, assembly or type name; empty if there is none.
  const std::string& subject() const { return subject_; }

 private:
  ErrorKind kind_;
  std::string subject_;
};

namespace detail {
[[noreturn]] void throwError(ErrorKind kind, fmt::string_view format, fmt::format_args arguments);
[[noreturn]] void checkFailed(const char* file, int line, const char* condition, std::string_view message);
}  // namespace detail

template <class... Arguments>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  detail::throwError(kind, format, fmt::make_format_args(arguments...));
}

// Prints the message and aborts.
[[noreturn]] void internalError(std::string_view message);

}  // namespace cilbridge

// On in every build. The message is evaluated only on failure.
#define CILBRIDGE_CHECK(condition, message)          \
  (__builtin_expect(static_cast<bool>(condition), 1) \
       ? void()                                      \
       : ::cilbridge::detail::checkFailed(__FILE__, __LINE__, #condition, message))
