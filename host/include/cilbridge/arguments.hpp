// C++ values and functions as the C API's.
#pragma once

#include <array>
#include <forward_list>
#include <functional>
#include <ranges>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "results.hpp"

namespace cilbridge {
inline namespace api {

namespace detail {

template <Number T>
constexpr uint32_t elementOf() {
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == sizeof(float) ? CILBRIDGE_FLOAT32 : CILBRIDGE_FLOAT64;
  const uint32_t width = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
  return 2 * width + (std::is_signed_v<T> && !std::is_same_v<T, char> ? 1 : 0);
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

}  // namespace detail

}  // namespace api
}  // namespace cilbridge
