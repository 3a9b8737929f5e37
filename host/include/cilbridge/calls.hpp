// The members of Object and Type that convert arguments or results.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "arguments.hpp"

namespace cilbridge {
inline namespace api {

namespace detail {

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
