#include "host/embedding/values.h"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "host/embedding/owner.h"

namespace cilbridge::embedding {
namespace {

constexpr std::array<uint8_t, CILBRIDGE_FLOAT64 + 1> kElementSizes = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};

void requireOfValue(bool condition, const char* fault) {
  if (!condition) throw Refusal{CILBRIDGE_ERROR_USAGE, fault};
}

bool hasItems(const cilbridge_value& value) { return value.kind >= CILBRIDGE_LIST && value.kind <= CILBRIDGE_MAP; }

// All but its items and its handle.
void checkShape(const cilbridge_value& value, unsigned depth) {
  requireOfValue(value.kind <= CILBRIDGE_FUNCTION, "a value has no valid kind");
  if (value.kind == CILBRIDGE_FUNCTION) requireOfValue(value.as.function != nullptr, "a function value is NULL");
  if (value.kind < CILBRIDGE_STRING || value.kind > CILBRIDGE_MAP) return;
  const auto [data, size] = value.as.buffer;  // strings and lists are laid out alike
  requireOfValue(data != nullptr || size == 0, "a value has a size but no data");
  requireOfValue(size <= INT32_MAX, "a string, buffer or list is longer than 2,147,483,647");
  if (value.kind == CILBRIDGE_BUFFER) requireOfValue(size % elementSizeOf(value) == 0, "a buffer ends mid-element");
  if (value.kind == CILBRIDGE_MAP) requireOfValue(size % 2 == 0, "a map has a key without a value");
  if (hasItems(value) && depth >= kMaxValueDepth) {
    throw Refusal{CILBRIDGE_ERROR_USAGE, fmt::format("lists are nested more than {} deep", kMaxValueDepth)};
  }
}

// Results come from malloc, as managed code makes them too.
void* allocateResult(size_t size) {
  void* memory = std::malloc(size + 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

char* terminatedCopy(const void* data, size_t size) {
  auto* copy = static_cast<char*>(allocateResult(size));
  if (size != 0) std::memcpy(copy, data, size);
  copy[size] = '\0';
  return copy;
}

cilbridge_value duplicateHandle(cilbridge_object object) {
  Request request{Operation::Duplicate, object.id};
  if (cilbridge_error* error = Use(object.owner).owner().perform(request)) {
    Refusal refusal{error->code, error->message};
    error->release();
    throw std::move(refusal);
  }
  return request.result;
}

}  // namespace

size_t elementSizeOf(const cilbridge_value& buffer) {
  const uint32_t element = buffer.detail & ~uint32_t{CILBRIDGE_WRITABLE};
  requireOfValue(element < kElementSizes.size(), "a buffer has no valid element type");
  return kElementSizes[element];
}

void checkValue(const cilbridge_value& value, uint64_t owner, unsigned depth) {
  if (value.kind <= CILBRIDGE_FLOAT) return;
  checkShape(value, depth);
  if (value.kind == CILBRIDGE_OBJECT && value.as.object.owner != owner) {
    throw Refusal{CILBRIDGE_ERROR_HANDLE, "an object was passed to a runtime or connection that is not its own"};
  }
  if (!hasItems(value)) return;
  for (const cilbridge_value& item : itemsOf(value)) checkValue(item, owner, depth + 1);
}

OwnedValue OwnedValue::string(std::string_view text, cilbridge_kind kind) {
  return cilbridge_value{kind, 0, {.string = {terminatedCopy(text.data(), text.size()), text.size()}}};
}

OwnedValue OwnedValue::buffer(const void* data, size_t size, uint32_t element) {
  return cilbridge_value{CILBRIDGE_BUFFER, element, {.buffer = {terminatedCopy(data, size), size}}};
}

OwnedValue OwnedValue::list(cilbridge_kind kind, std::span<OwnedValue> items) {
  auto* taken = static_cast<cilbridge_value*>(allocateResult(items.size() * sizeof(cilbridge_value)));
  for (size_t i = 0; i < items.size(); ++i) taken[i] = items[i].take();
  return cilbridge_value{kind, 0, {.list = {taken, items.size()}}};
}

OwnedValue OwnedValue::copyOf(const cilbridge_value& value, unsigned depth) {
  checkShape(value, depth);
  const auto kind = static_cast<cilbridge_kind>(value.kind);
  if (kind == CILBRIDGE_STRING || kind == CILBRIDGE_DECIMAL) return string(textOf(value), kind);
  if (value.kind == CILBRIDGE_BUFFER) return buffer(value.as.buffer.data, value.as.buffer.size, value.detail);
  if (value.kind == CILBRIDGE_OBJECT) return duplicateHandle(value.as.object);
  if (value.kind == CILBRIDGE_FUNCTION) value.as.function->retain();
  if (!hasItems(value)) return value;

  std::vector<OwnedValue> items;
  for (const cilbridge_value& item : itemsOf(value)) items.push_back(copyOf(item, depth + 1));
  OwnedValue copy = list(kind, items);
  copy.value_.detail = value.detail;  // which tells a record from a dictionary
  return copy;
}

}  // namespace cilbridge::embedding

cilbridge_value cilbridge_bool(bool value) { return {CILBRIDGE_BOOL, 0, {.boolean = value}}; }
cilbridge_value cilbridge_int(int64_t value) { return {CILBRIDGE_INT, 0, {.integer = value}}; }
cilbridge_value cilbridge_float(double value) { return {CILBRIDGE_FLOAT, 0, {.real = value}}; }
cilbridge_value cilbridge_object_value(cilbridge_object object) { return {CILBRIDGE_OBJECT, 0, {.object = object}}; }

cilbridge_value cilbridge_string(const char* text) {
  if (text == nullptr) return {};
  return {CILBRIDGE_STRING, 0, {.string = {text, std::strlen(text)}}};
}

cilbridge_value cilbridge_list(const cilbridge_value* items, size_t size) {
  return {CILBRIDGE_LIST, 0, {.list = {items, size}}};
}

cilbridge_value cilbridge_function_value(cilbridge_function* function) {
  return {CILBRIDGE_FUNCTION, 0, {.function = function}};
}

void cilbridge_value_free(cilbridge_value* result) {
  if (result == nullptr) return;
  const cilbridge_value value = std::exchange(*result, {});
  if (cilbridge::embedding::hasItems(value)) {
    for (cilbridge_value item : cilbridge::embedding::itemsOf(value)) cilbridge_value_free(&item);
  }
  if (value.kind >= CILBRIDGE_STRING && value.kind <= CILBRIDGE_MAP) std::free(value.as.buffer.data);
  if (value.kind == CILBRIDGE_FUNCTION) cilbridge_function_release(value.as.function);
  // The handle may have ended with its runtime or its component.
  if (value.kind == CILBRIDGE_OBJECT) cilbridge_error_release(cilbridge_release(value.as.object));
}
