// Errors, and results of any kind.
#pragma once

#include <exception>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "../cilbridge.h"

namespace cilbridge {
inline namespace api {

class Object;

class Error : public std::runtime_error {
 public:
  explicit Error(cilbridge_error* taken)
      : std::runtime_error(cilbridge_error_message(taken)), error_(taken, cilbridge_error_release) {}

  cilbridge_code code() const { return cilbridge_error_code(get()); }
  std::string_view type() const { return cilbridge_error_type(get()); }  // of the managed exception
  std::string_view trace() const { return cilbridge_error_trace(get()); }
  Object exception() const;  // null unless it was thrown in this process
  cilbridge_error* get() const { return error_.get(); }

 private:
  std::shared_ptr<cilbridge_error> error_;
};

// A result is not of the type that was asked for, or is out of its range.
class BadResult : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

inline void deleteThrown(void* thrown) { delete static_cast<std::exception_ptr*>(thrown); }

// What a host function threw comes back as itself.
inline void check(cilbridge_error* error) {
  if (error == nullptr) return;
  Error owned(error);
  if (void* thrown = cilbridge_error_cause(error, deleteThrown)) {
    std::rethrow_exception(*static_cast<std::exception_ptr*>(thrown));
  }
  throw std::move(owned);
}

template <class T>
T convert(const cilbridge_value& value);

}  // namespace detail

// A result of any kind.
class Value {
 public:
  Value() = default;
  explicit Value(const cilbridge_value& borrowed) { detail::check(cilbridge_value_copy(&borrowed, &value_)); }
  Value(const Value& other) : Value(other.value_) {}
  Value(Value&& other) noexcept : value_(std::exchange(other.value_, {})) {}
  Value& operator=(Value other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Value() { cilbridge_value_free(&value_); }

  // T is bool, a number, an enum, std::string, Object, Value, or an optional, vector, map or tuple of those.
  template <class T>
  T as() const {
    return detail::convert<T>(value_);
  }
  cilbridge_kind kind() const { return static_cast<cilbridge_kind>(value_.kind); }
  const cilbridge_value& get() const { return value_; }
  cilbridge_value* out() { return &value_; }

 private:
  cilbridge_value value_{};
};

}  // namespace api
}  // namespace cilbridge
