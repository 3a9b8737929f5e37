// The C++20 API of cilbridge, over the C one. docs/embedding.md is its manual. Failures throw cilbridge::Error.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <exception>
#include <forward_list>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "cilbridge.h"

namespace cilbridge {
inline namespace api {

class Object;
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

namespace detail {

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= sizeof(double);
template <class T>
concept Map = requires {
  typename T::mapped_type;
};
template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

template <Number T>
constexpr uint32_t elementOf() {
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == sizeof(float) ? CILBRIDGE_FLOAT32 : CILBRIDGE_FLOAT64;
  const uint32_t width = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
  return 2 * width + (std::is_signed_v<T> && !std::is_same_v<T, char> ? 1 : 0);
}

inline void expect(bool condition, const char* wanted) {
  if (!condition) throw BadResult(std::string("the result is not ") + wanted);
}

inline std::span<const cilbridge_value> itemsOf(const cilbridge_value& value, const char* wanted) {
  expect(value.kind >= CILBRIDGE_LIST && value.kind <= CILBRIDGE_MAP, wanted);
  return {value.as.list.items, value.as.list.size};
}

template <Number T>
T convertNumber(const cilbridge_value& value) {
  if constexpr (std::is_floating_point_v<T>) {
    T number{};
    if (value.kind == CILBRIDGE_DECIMAL) {
      std::from_chars(value.as.string.data, value.as.string.data + value.as.string.size, number);
      return number;
    }
    if (value.kind == CILBRIDGE_FLOAT) return static_cast<T>(value.as.real);
    return value.kind == CILBRIDGE_UINT ? T(value.as.unsigned_integer) : T(convertNumber<int64_t>(value));
  } else {
    const bool fits = value.kind == CILBRIDGE_INT ? std::in_range<T>(value.as.integer)
                                                  : value.kind == CILBRIDGE_UINT && std::in_range<T>(UINT64_MAX);
    expect(fits, "an integer in the range of the type");
    return static_cast<T>(value.as.integer);
  }
}

template <class T>
T convertCollection(const cilbridge_value& value) {
  T collection;
  if constexpr (Map<T>) {
    expect(value.kind == CILBRIDGE_MAP, "a map");
    const auto items = itemsOf(value, "a map");
    for (size_t i = 0; i < items.size(); i += 2) {
      collection.emplace(convert<typename T::key_type>(items[i]), convert<typename T::mapped_type>(items[i + 1]));
    }
  } else {
    if constexpr (std::is_same_v<typename T::value_type, uint8_t>) {
      const auto* bytes = static_cast<const uint8_t*>(value.as.buffer.data);
      if (value.kind == CILBRIDGE_BUFFER) return T(bytes, bytes + value.as.buffer.size);
    }
    for (const cilbridge_value& item : itemsOf(value, "a collection")) {
      collection.insert(collection.end(), convert<typename T::value_type>(item));
    }
  }
  return collection;
}

template <class Tuple, size_t... indices>
Tuple convertTuple(std::span<const cilbridge_value> items, std::index_sequence<indices...> /*all*/) {
  expect(items.size() == sizeof...(indices), "of that many values");
  return {convert<std::tuple_element_t<indices, Tuple>>(items[indices])...};
}

template <class T>
T convertData(const cilbridge_value& value) {
  if constexpr (std::is_same_v<T, bool>) {
    expect(value.kind == CILBRIDGE_BOOL, "a bool");
    return value.as.boolean;
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(convertNumber<std::underlying_type_t<T>>(value));
  } else if constexpr (Number<T>) {
    return convertNumber<T>(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    expect(value.kind == CILBRIDGE_STRING || value.kind == CILBRIDGE_DECIMAL, "a string");
    return {value.as.string.data, value.as.string.size};
  } else if constexpr (std::ranges::range<T>) {
    return convertCollection<T>(value);
  } else {
    return convertTuple<T>(itemsOf(value, "a tuple"), std::make_index_sequence<std::tuple_size_v<T>>());
  }
}

template <class T>
T convert(const cilbridge_value& value) {
  if constexpr (std::is_void_v<T>) {
    return;
  } else if constexpr (std::is_same_v<T, Value>) {
    return Value(value);
  } else if constexpr (std::is_same_v<T, Object>) {
    if (value.kind == CILBRIDGE_NULL) return {};
    expect(value.kind == CILBRIDGE_OBJECT, "an object");
    return Object(std::exchange(*Value(value).out(), {}).as.object);
  } else if constexpr (Optional<T>) {
    return value.kind == CILBRIDGE_NULL ? T() : T(convert<typename T::value_type>(value));
  } else {
    if (value.kind != CILBRIDGE_OBJECT) return convertData<T>(value);
    Value contents;
    check(cilbridge_unpack(value.as.object, contents.out()));
    return convertData<T>(contents.get());
  }
}

// Makes borrowed values, and keeps the lists and functions that they point to.
class Packer {
 public:
  template <class... Arguments>
  std::array<cilbridge_value, sizeof...(Arguments)> packAll(Arguments&&... arguments) {
    return {pack(std::forward<Arguments>(arguments))...};
  }

  template <class Given>
  cilbridge_value pack(Given&& given) {
    using T = std::remove_cvref_t<Given>;
    if constexpr (std::is_null_pointer_v<T>) {
      return {};
    } else if constexpr (std::is_same_v<T, bool>) {
      return cilbridge_bool(given);
    } else if constexpr (std::is_enum_v<T>) {
      return pack(static_cast<std::underlying_type_t<T>>(given));
    } else if constexpr (std::is_floating_point_v<T>) {
      return cilbridge_float(given);
    } else if constexpr (std::is_same_v<T, char>) {
      return pack(std::string_view(&given, 1));
    } else if constexpr (std::is_integral_v<T>) {
      return {std::is_signed_v<T> ? CILBRIDGE_INT : CILBRIDGE_UINT, 0, {.integer = static_cast<int64_t>(given)}};
    } else if constexpr (std::is_convertible_v<Given, const char*>) {
      return cilbridge_string(given);
    } else if constexpr (std::is_convertible_v<Given, std::string_view>) {
      const std::string_view text = given;
      return {CILBRIDGE_STRING, 0, {.string = {text.data(), text.size()}}};
    } else if constexpr (std::is_base_of_v<Object, T>) {
      return given ? cilbridge_object_value(given.handle()) : cilbridge_value{};
    } else if constexpr (std::is_same_v<T, Value>) {
      return given.get();
    } else if constexpr (Optional<T>) {
      return given ? pack(*given) : cilbridge_value{};
    } else if constexpr (std::ranges::range<T>) {
      return packRange(given);
    } else {
      return packFunction(std::function(std::forward<Given>(given)));
    }
  }

 private:
  template <class Range>
  cilbridge_value packRange(Range& range) {
    using Item = std::ranges::range_value_t<Range>;
    if constexpr (std::ranges::contiguous_range<Range> && Number<Item>) {
      const bool isWritable = !std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<Range>>>;
      return {CILBRIDGE_BUFFER,
              elementOf<Item>() | (isWritable ? uint32_t{CILBRIDGE_WRITABLE} : 0),
              {.buffer = {const_cast<Item*>(std::ranges::data(range)), std::ranges::size(range) * sizeof(Item)}}};
    } else {
      std::vector<cilbridge_value>& items = lists_.emplace_front();
      for (auto&& item : range) {
        if constexpr (Map<Range>) {
          items.insert(items.end(), {pack(item.first), pack(item.second)});
        } else if constexpr (std::is_lvalue_reference_v<std::ranges::range_reference_t<Range>>) {
          items.push_back(pack(item));
        } else {
          items.push_back(owned_.emplace_front(pack(Item(item))).get());  // the item is a temporary
        }
      }
      return {Map<Range> ? CILBRIDGE_MAP : CILBRIDGE_LIST, 0, {.list = {items.data(), items.size()}}};
    }
  }

  template <class Result, class... Parameters>
  cilbridge_value packFunction(std::function<Result(Parameters...)> function) {
    using Function = decltype(function);
    cilbridge_value* value = owned_.emplace_front().out();
    return *value = cilbridge_function_value(cilbridge_function_create(
               run<Result, Parameters...>, sizeof...(Parameters), new Function(std::move(function)),
               [](void* kept) { delete static_cast<Function*>(kept); }));
  }

  template <class Result, class... Parameters>
  static cilbridge_error* run(void* context, const cilbridge_value* values, size_t count, cilbridge_value* result) {
    try {
      const auto& function = *static_cast<std::function<Result(Parameters...)>*>(context);
      auto arguments = convertTuple<std::tuple<std::decay_t<Parameters>...>>({values, count},
                                                                             std::index_sequence_for<Parameters...>());
      if constexpr (std::is_void_v<Result>) {
        std::apply(function, std::move(arguments));
        return nullptr;
      } else {
        Packer packer;
        decltype(auto) returned = std::apply(function, std::move(arguments));
        const cilbridge_value borrowed = packer.pack(returned);
        return cilbridge_value_copy(&borrowed, result);
      }
    } catch (const Error& error) {
      return cilbridge_error_retain(error.get());
    } catch (const std::exception& thrown) {
      return cilbridge_error_create(thrown.what(), new std::exception_ptr(std::current_exception()), deleteThrown);
    } catch (...) {
      return cilbridge_error_create("a C++ exception", new std::exception_ptr(std::current_exception()), deleteThrown);
    }
  }

  std::forward_list<std::vector<cilbridge_value>> lists_;
  std::forward_list<Value> owned_;
};

template <class T>
std::string wordFor() {
  if constexpr (std::is_void_v<T>) {
    return "void";
  } else if constexpr (std::is_pointer_v<T>) {
    return "pointer";
  } else if constexpr (std::is_enum_v<T>) {
    return wordFor<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return "bool";
  } else {
    static_assert(Number<T>, "a function pointer takes numbers, bools and pointers");
    if constexpr (std::is_floating_point_v<T>) return sizeof(T) == sizeof(float) ? "float" : "double";
    return (std::is_signed_v<T> ? "int" : "uint") + std::to_string(8 * sizeof(T));
  }
}

template <class Result, class... Parameters>
std::string signatureOf(Result (* /*shape*/)(Parameters...)) {
  std::string list;
  ((list += (list.empty() ? "" : ",") + wordFor<Parameters>()), ...);
  return wordFor<Result>() + "(" + list + ")";
}

}  // namespace detail

// The elements of a managed array of numbers, in place. They stay there while this and the runtime last.
template <class T>
class Pinned : public std::span<T> {
 public:
  explicit Pinned(const Object& array) {
    cilbridge_value buffer;
    cilbridge_object pin;
    detail::check(cilbridge_pin(array.handle(), &buffer, &pin));
    pin_ = Object(pin);
    detail::expect(buffer.detail == (detail::elementOf<T>() | CILBRIDGE_WRITABLE), "an array of that element type");
    std::span<T>::operator=({static_cast<T*>(buffer.as.buffer.data), buffer.as.buffer.size / sizeof(T)});
  }

 private:
  Object pin_;
};

inline Object Error::exception() const { return detail::convert<Object>(*cilbridge_error_exception(get())); }

template <class Result, class... Arguments>
Result Object::call(Name method, Arguments&&... arguments) const {
  detail::Packer packer;
  const auto values = packer.packAll(std::forward<Arguments>(arguments)...);
  Value result;
  detail::check(cilbridge_call(handle(), method.text(), values.data(), values.size(), result.out()));
  return result.as<Result>();
}

template <class Result, class... Arguments>
Result Object::callGeneric(Name method, std::initializer_list<Type> types, Arguments&&... arguments) const {
  std::vector<cilbridge_object> handles;
  for (const Type& type : types) handles.push_back(type.handle());
  const cilbridge_call_options options{handles.data(), handles.size(), nullptr, 0};
  detail::Packer packer;
  const auto values = packer.packAll(std::forward<Arguments>(arguments)...);
  Value result;
  detail::check(cilbridge_call_with(handle(), method.text(), &options, values.data(), values.size(), result.out()));
  return result.as<Result>();
}

template <class T>
void Object::set(Name property, T&& value) const {
  detail::check(cilbridge_set(handle(), property.text(), detail::Packer().packAll(std::forward<T>(value)).data()));
}

template <class Result, class... Indices>
Result Object::item(Indices&&... indices) const {
  Value result;
  detail::check(
      cilbridge_get_item(handle(), detail::Packer().packAll(indices...).data(), sizeof...(indices), result.out()));
  return result.as<Result>();
}

template <class Index, class T>
void Object::setItem(Index&& index, T&& value) const {
  detail::Packer packer;
  const auto values = packer.packAll(index, std::forward<T>(value));
  detail::check(cilbridge_set_item(handle(), &values[0], 1, &values[1]));
}

template <class Handler>
Subscription Object::subscribe(Name event, Handler&& handler) const {
  Value token;
  detail::check(cilbridge_subscribe(handle(), event.text(),
                                    detail::Packer().packAll(std::forward<Handler>(handler)).data(), token.out()));
  return {*this, event.text(), std::move(token)};
}

inline Type Object::type() const {
  cilbridge_object found;
  detail::check(cilbridge_type_of(handle(), &found));
  return Type(found);
}

inline std::vector<Member> Object::members() const {
  const auto field = [](const cilbridge_value& map, std::string_view key) -> const cilbridge_value& {
    const auto items = detail::itemsOf(map, "a map");
    size_t index = 0;
    while (items[index].as.string.data != key) index += 2;
    return items[index + 1];
  };
  Value description;
  detail::check(cilbridge_describe(handle(), description.out()));
  std::vector<Member> members;
  for (const cilbridge_value& each : detail::itemsOf(field(description.get(), "members"), "a list")) {
    members.push_back({field(each, "name").as.string.data, field(each, "kind").as.string.data,
                       field(each, "static").as.boolean, field(each, "signature").as.string.data});
  }
  return members;
}

template <class... Arguments>
Object Type::create(Arguments&&... arguments) const {
  cilbridge_object made;
  detail::check(cilbridge_new(handle(), detail::Packer().packAll(std::forward<Arguments>(arguments)...).data(),
                              sizeof...(arguments), &made));
  return Object(made);
}

template <class Signature>
Signature* Type::pointer(Name method) const {
  const std::string signature = detail::signatureOf(static_cast<Signature*>(nullptr));
  void (*function)() = nullptr;
  detail::check(cilbridge_function_pointer(handle(), method.text(), signature.c_str(), &function));
  return reinterpret_cast<Signature*>(function);
}

}  // namespace api
}  // namespace cilbridge
