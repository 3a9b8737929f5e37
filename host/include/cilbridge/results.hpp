// The C API's values as C++ ones.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "objects.hpp"

namespace cilbridge {
inline namespace api {

namespace detail {

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= sizeof(double);
template <class T>
concept Map = requires {
  typename T::mapped_type;
};
template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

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

}  // namespace detail

}  // namespace api
}  // namespace cilbridge
