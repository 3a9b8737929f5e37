#include "host/embedding/shared.h"

cilbridge_code cilbridge_error_code(const cilbridge_error* error) {
  return error != nullptr ? error->code : cilbridge_code{};
}

const char* cilbridge_error_message(const cilbridge_error* error) {
  return error != nullptr ? error->message.c_str() : "";
}

const char* cilbridge_error_type(const cilbridge_error* error) { return error != nullptr ? error->type.c_str() : ""; }
const char* cilbridge_error_trace(const cilbridge_error* error) { return error != nullptr ? error->trace.c_str() : ""; }

const cilbridge_value* cilbridge_error_exception(const cilbridge_error* error) {
  static constexpr cilbridge_value kNone{};
  return error != nullptr ? &error->exception : &kNone;
}

cilbridge_error* cilbridge_error_create(const char* message, void* cause, void (*release)(void*)) {
  return new cilbridge_error(CILBRIDGE_ERROR_HOST, message != nullptr ? message : "", cause, release);
}

void* cilbridge_error_cause(const cilbridge_error* error, void (*release)(void*)) {
  return error != nullptr && error->isReleasedBy(release) ? error->data() : nullptr;
}

cilbridge_error* cilbridge_error_retain(cilbridge_error* error) {
  if (error != nullptr) error->retain();
  return error;
}

void cilbridge_error_release(cilbridge_error* error) {
  if (error != nullptr) error->release();
}

cilbridge_function* cilbridge_function_create(cilbridge_callback callback, int arity, void* context,
                                              void (*release)(void*)) {
  return callback != nullptr ? new cilbridge_function(callback, arity, context, release) : nullptr;
}

void cilbridge_function_release(cilbridge_function* function) {
  if (function != nullptr) function->release();
}
