// Runtimes, assemblies, types and objects. calls.hpp defines their templates.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "value.hpp"

namespace cilbridge {
inline namespace api {

class Type;

// A name or a path.
class Name {
 public:
  Name(const char* text) : text_(text) {}                 // NOLINT(google-explicit-constructor)
  Name(const std::string& text) : text_(text.c_str()) {}  // NOLINT(google-explicit-constructor)

  const char* text() const { return text_; }

 private:
  const char* text_;
};

struct Member {
  std::string name;
  std::string kind;  // method, constructor, property, indexer, field, event or type
  bool isStatic;
  std::string signature;
};

template <class T>
class Pinned;
class Subscription;

// A local or a remote object, or null. Copies share one handle.
//
// An argument is nullptr, a bool, a number, an enum, a string, an Object, a Value, an optional, a range, a map, or a
// function whose parameters are types that Value::as takes. Numbers side by side in memory travel as a buffer.
class Object {
 public:
  Object() = default;
  explicit Object(cilbridge_object taken) : value_(std::make_shared<Value>()) {
    *value_->out() = cilbridge_object_value(taken);
  }

  explicit operator bool() const { return value_ != nullptr; }
  cilbridge_object handle() const { return value_ ? value_->get().as.object : cilbridge_object{}; }

  template <class Result = Value, class... Arguments>
  Result call(Name method, Arguments&&... arguments) const;
  template <class Result = Value, class... Arguments>
  Result callGeneric(Name method, std::initializer_list<Type> types, Arguments&&... arguments) const;

  template <class Result = Value>
  Result get(Name property) const {
    Value result;
    detail::check(cilbridge_get(handle(), property.text(), result.out()));
    return result.as<Result>();
  }
  template <class T>
  void set(Name property, T&& value) const;

  template <class Result = Value, class... Indices>
  Result item(Indices&&... indices) const;
  template <class Index, class T>
  void setItem(Index&& index, T&& value) const;

  template <class Handler>
  [[nodiscard]] Subscription subscribe(Name event, Handler&& handler) const;

  template <class T>
  Pinned<T> pin() const {
    return Pinned<T>(*this);
  }

  Type type() const;
  std::vector<Member> members() const;
  void disconnect() const { detail::check(cilbridge_disconnect(handle())); }

 private:
  std::shared_ptr<Value> value_;
};

// Its calls, properties and events are the static ones.
class Type : public Object {
 public:
  explicit Type(cilbridge_object taken) : Object(taken) {}

  template <class... Arguments>
  Object create(Arguments&&... arguments) const;

  // A static method as a plain function, such as pointer<int32_t(int32_t, int32_t)>("Add").
  template <class Signature>
  Signature* pointer(Name method) const;
};

// Unsubscribes when it ends.
class Subscription {
 public:
  Subscription(Object source, std::string event, Value token)
      : source_(std::move(source)), event_(std::move(event)), token_(std::move(token)) {}
  Subscription(Subscription&&) = default;
  Subscription& operator=(Subscription&&) = delete;
  ~Subscription() {
    if (source_) cilbridge_error_release(cilbridge_unsubscribe(source_.handle(), event_.c_str(), &token_.get()));
  }

 private:
  Object source_;
  std::string event_;
  Value token_;
};

class Assembly {
 public:
  explicit Assembly(cilbridge_object taken) : object_(taken) {}

  Type type(Name name) const {
    cilbridge_object found;
    detail::check(cilbridge_find_type(object_.handle(), name.text(), &found));
    return Type(found);
  }
  void unload() const { detail::check(cilbridge_unload(object_.handle())); }

 private:
  Object object_;
};

class Runtime {
 public:
  explicit Runtime(const cilbridge_options& options = {}) {
    detail::check(cilbridge_runtime_create(&options, &runtime_));
  }
  Runtime(Runtime&& other) noexcept : runtime_(std::exchange(other.runtime_, {})) {}
  Runtime& operator=(Runtime&& other) noexcept {
    std::swap(runtime_, other.runtime_);
    return *this;
  }
  ~Runtime() { cilbridge_error_release(cilbridge_runtime_destroy(runtime_)); }

  // As the destructor, but it says why the runtime could not be freed.
  void destroy() const { detail::check(cilbridge_runtime_destroy(runtime_)); }

  Assembly load(Name path, cilbridge_isolation isolation = CILBRIDGE_SHARED) const {
    cilbridge_object loaded;
    detail::check(cilbridge_load(runtime_, path.text(), isolation, &loaded));
    return Assembly(loaded);
  }
  // From the class library, or from a shared assembly.
  Type type(Name name) const {
    cilbridge_object shared;
    detail::check(cilbridge_shared_assemblies(runtime_, &shared));
    return Assembly(shared).type(name);
  }
  cilbridge_runtime handle() const { return runtime_; }

 private:
  cilbridge_runtime runtime_{};
};

inline Object connect(Name address, const cilbridge_connect_options& options = {}) {
  cilbridge_object object;
  detail::check(cilbridge_connect(address.text(), &options, &object));
  return Object(object);
}

// For a host function to throw: managed code sees the exception itself.
inline Error managedException(const Object& exception) {
  return Error(cilbridge_error_from_exception(exception.handle()));
}

}  // namespace api
}  // namespace cilbridge
