// The functions of the C header that reach a runtime or a connection. Each checks its input and makes one Request.

#include <fmt/core.h>

#include <optional>
#include <vector>

#include "host/embedding/connection.h"
#include "host/embedding/embedded_runtime.h"
#include "host/embedding/values.h"

namespace cilbridge::embedding {
namespace {

// No C++ exception reaches the caller.
template <class Body>
cilbridge_error* guard(Body body) {
  try {
    return body();
  } catch (const Refusal& refusal) {
    return new cilbridge_error(refusal.code, refusal.message);
  } catch (const std::exception& failure) {
    return new cilbridge_error(CILBRIDGE_ERROR_RUNTIME, failure.what());
  }
}

cilbridge_error* nullArgument(const char* what) {
  return new cilbridge_error(CILBRIDGE_ERROR_USAGE, fmt::format("{} is NULL", what));
}

void checkOptions(const cilbridge_call_options& options, uint64_t owner, size_t argumentCount) {
  if ((options.type_arguments == nullptr && options.type_argument_count != 0) ||
      (options.names == nullptr && options.name_count != 0) || options.name_count > argumentCount) {
    throw Refusal{CILBRIDGE_ERROR_USAGE, "the call's options lack an array, or have more names than arguments"};
  }
  for (const cilbridge_object& type : std::span(options.type_arguments, options.type_argument_count)) {
    checkValue(cilbridge_object_value(type), owner);
  }
  for (const char* name : std::span(options.names, options.name_count)) {
    if (name == nullptr) throw Refusal{CILBRIDGE_ERROR_USAGE, "an argument's name is NULL"};
  }
}

cilbridge_error* send(uint64_t owner, Request request, cilbridge_value* result) {
  cilbridge_error* error = guard([&] {
    const Use use(owner);
    if (request.arguments == nullptr && request.count != 0) return nullArgument("an array of arguments, or a value,");
    for (const cilbridge_value& argument : std::span(request.arguments, request.count)) checkValue(argument, owner);
    if (request.options != nullptr) checkOptions(*request.options, owner, request.count);
    return use.owner().perform(request);
  });
  if (result != nullptr) {
    *result = request.result;
  } else {
    cilbridge_value_free(&request.result);
  }
  return error;
}

cilbridge_error* sendNamed(uint64_t owner, const Request& request, cilbridge_value* result) {
  if (request.name != nullptr) return send(owner, request, result);
  if (result != nullptr) *result = {};
  return nullArgument("the name or path");
}

// For a request whose result is an object. On failure the handle is zero.
template <class Send>
cilbridge_error* sendForObject(Send sender, uint64_t owner, const Request& request, cilbridge_object* object) {
  cilbridge_value result{};
  cilbridge_error* error = sender(owner, request, object != nullptr ? &result : nullptr);
  if (object != nullptr) *object = result.kind == CILBRIDGE_OBJECT ? result.as.object : cilbridge_object{};
  return error;
}

EmbeddedRuntime& asRuntime(Owner& owner) {
  if (auto* runtime = dynamic_cast<EmbeddedRuntime*>(&owner)) return *runtime;
  throw Refusal{CILBRIDGE_ERROR_HANDLE, "the handle belongs to a connection, not to a runtime"};
}

// The id is given back if `make` throws.
template <class Make>
uint64_t openOwner(Make make) {
  const uint64_t id = owners::reserve();
  try {
    owners::open(id, make(id));
  } catch (...) {
    owners::destroy(id);
    throw;
  }
  return id;
}

void refuseDestructionFromInside(uint64_t id) {
  std::optional<Use> use;
  try {
    use.emplace(id);
  } catch (const Refusal&) {
    return;  // it is closed already
  }
  asRuntime(use->owner()).refuseCallerInside();
}

void destroyRuntime(uint64_t id) {
  refuseDestructionFromInside(id);
  Owner* owner = owners::seize(id);
  if (owner == nullptr) throw Refusal{CILBRIDGE_ERROR_HANDLE, "the runtime is destroyed already, or never existed"};
  try {
    asRuntime(*owner).stop();
  } catch (...) {
    owners::putBack(id);
    throw;
  }
  owners::destroy(id);
}

}  // namespace
}  // namespace cilbridge::embedding

using namespace cilbridge::embedding;  // NOLINT(google-build-using-namespace): the API's names are global

const char* cilbridge_version() { return CILBRIDGE_VERSION; }

cilbridge_error* cilbridge_runtime_create(const cilbridge_options* options, cilbridge_runtime* runtime) {
  if (runtime == nullptr) return nullArgument("the place for the runtime");
  *runtime = {};
  return guard([&] {
    const cilbridge_options chosen = options != nullptr ? *options : cilbridge_options{};
    runtime->id = openOwner([&](uint64_t id) { return std::make_unique<EmbeddedRuntime>(id, chosen); });
    return nullptr;
  });
}

cilbridge_error* cilbridge_runtime_destroy(cilbridge_runtime runtime) {
  return guard([&] {
    destroyRuntime(runtime.id);
    return nullptr;
  });
}

cilbridge_error* cilbridge_release(cilbridge_object object) {
  return send(object.owner, {Operation::Release, object.id}, nullptr);
}

cilbridge_error* cilbridge_value_copy(const cilbridge_value* value, cilbridge_value* copy) {
  if (value == nullptr || copy == nullptr) return nullArgument("the value, or the place for its copy,");
  return guard([&] {
    *copy = OwnedValue::copyOf(*value).take();
    return nullptr;
  });
}

cilbridge_error* cilbridge_error_from_exception(cilbridge_object exception) {
  return send(exception.owner, {Operation::Throw, exception.id}, nullptr);
}

cilbridge_error* cilbridge_load(cilbridge_runtime runtime, const char* path, cilbridge_isolation isolation,
                                cilbridge_object* assembly) {
  const cilbridge_value argument = cilbridge_int(isolation);
  return sendForObject(sendNamed, runtime.id, {Operation::Load, 0, path, &argument, 1}, assembly);
}

cilbridge_error* cilbridge_unload(cilbridge_object assembly) {
  return send(assembly.owner, {Operation::Unload, assembly.id}, nullptr);
}

cilbridge_error* cilbridge_shared_assemblies(cilbridge_runtime runtime, cilbridge_object* assembly) {
  return sendForObject(send, runtime.id, {Operation::SharedAssemblies}, assembly);
}

cilbridge_error* cilbridge_find_type(cilbridge_object assembly, const char* name, cilbridge_object* type) {
  return sendForObject(sendNamed, assembly.owner, {Operation::FindType, assembly.id, name}, type);
}

cilbridge_error* cilbridge_list_namespace(cilbridge_object assembly, const char* name_space,  // NOLINT(*-naming)
                                          cilbridge_value* names) {
  return sendNamed(assembly.owner, {Operation::ListNamespace, assembly.id, name_space}, names);
}

cilbridge_error* cilbridge_type_of(cilbridge_object object, cilbridge_object* type) {
  return sendForObject(send, object.owner, {Operation::TypeOf, object.id}, type);
}

cilbridge_error* cilbridge_describe(cilbridge_object target, cilbridge_value* description) {
  return send(target.owner, {Operation::Describe, target.id}, description);
}

cilbridge_error* cilbridge_new(cilbridge_object type, const cilbridge_value* arguments, size_t count,
                               cilbridge_object* object) {
  return sendForObject(send, type.owner, {Operation::Call, type.id, ".ctor", arguments, count}, object);
}

cilbridge_error* cilbridge_call(cilbridge_object target, const char* method, const cilbridge_value* arguments,
                                size_t count, cilbridge_value* result) {
  return sendNamed(target.owner, {Operation::Call, target.id, method, arguments, count}, result);
}

cilbridge_error* cilbridge_call_with(cilbridge_object target, const char* method, const cilbridge_call_options* options,
                                     const cilbridge_value* arguments, size_t count, cilbridge_value* result) {
  return sendNamed(target.owner, {Operation::Call, target.id, method, arguments, count, options}, result);
}

cilbridge_error* cilbridge_get(cilbridge_object target, const char* name, cilbridge_value* result) {
  return sendNamed(target.owner, {Operation::Get, target.id, name}, result);
}

cilbridge_error* cilbridge_set(cilbridge_object target, const char* name, const cilbridge_value* value) {
  return sendNamed(target.owner, {Operation::Set, target.id, name, value, 1}, nullptr);
}

cilbridge_error* cilbridge_get_item(cilbridge_object target, const cilbridge_value* indices, size_t count,
                                    cilbridge_value* result) {
  return send(target.owner, {Operation::GetItem, target.id, "", indices, count}, result);
}

cilbridge_error* cilbridge_set_item(cilbridge_object target, const cilbridge_value* indices, size_t count,
                                    const cilbridge_value* value) {
  if ((indices == nullptr && count != 0) || value == nullptr) return nullArgument("the indices, or the value,");
  return guard([&] {
    std::vector<cilbridge_value> arguments(indices, indices + count);
    arguments.push_back(*value);
    return send(target.owner, {Operation::SetItem, target.id, "", arguments.data(), arguments.size()}, nullptr);
  });
}

cilbridge_error* cilbridge_subscribe(cilbridge_object target, const char* event, const cilbridge_value* handler,
                                     cilbridge_value* subscription) {
  return sendNamed(target.owner, {Operation::Subscribe, target.id, event, handler, 1}, subscription);
}

cilbridge_error* cilbridge_unsubscribe(cilbridge_object target, const char* event,
                                       const cilbridge_value* subscription) {
  return sendNamed(target.owner, {Operation::Unsubscribe, target.id, event, subscription, 1}, nullptr);
}

cilbridge_error* cilbridge_unpack(cilbridge_object object, cilbridge_value* result) {
  return send(object.owner, {Operation::Unpack, object.id}, result);
}

cilbridge_error* cilbridge_pin(cilbridge_object array, cilbridge_value* buffer, cilbridge_object* pin) {
  if (buffer == nullptr || pin == nullptr) return nullArgument("the place for the buffer, or for the pin,");
  *buffer = {};
  return sendForObject(send, array.owner, {Operation::Pin, array.id, nullptr, buffer, 1}, pin);
}

cilbridge_error* cilbridge_function_pointer(cilbridge_object type, const char* method, const char* signature,
                                            void (**function)()) {
  if (signature == nullptr || function == nullptr) return nullArgument("the signature, or the place for the function,");
  *function = nullptr;
  const cilbridge_value argument = cilbridge_string(signature);
  cilbridge_value address{};
  cilbridge_error* error = sendNamed(type.owner, {Operation::FindMethod, type.id, method, &argument, 1}, &address);
  if (error == nullptr) *function = reinterpret_cast<void (*)()>(address.as.integer);
  return error;
}

cilbridge_error* cilbridge_connect(const char* address, const cilbridge_connect_options* options,
                                   cilbridge_object* object) {
  if (address == nullptr || object == nullptr) return nullArgument("the address, or the place for the object,");
  *object = {};
  return guard([&] {
    const cilbridge_connect_options chosen = options != nullptr ? *options : cilbridge_connect_options{};
    *object = {openOwner([&](uint64_t id) { return openConnection(id, address, chosen); }), kRootOfConnection};
    return nullptr;
  });
}

cilbridge_error* cilbridge_disconnect(cilbridge_object object) {
  return send(object.owner, {Operation::Disconnect, object.id}, nullptr);
}
