// Handle, whose methods are the C API's. _native.pyi gives their signatures.

#include "bridge.h"

namespace cilbridge::python {
namespace {

// For what the C API gives as a bare handle, which Python gets unwrapped.
template <class Request>
PyObject* performForHandle(const Origin& origin, Request request) {
  cilbridge_object made{};
  const Reference done(perform(origin, [&](cilbridge_value* /*result*/) { return request(&made); }));
  return done ? makeHandle(origin, made) : nullptr;
}

// Null unless the first argument is a string with no zero in it.
const char* nameIn(PyObject* arguments) {
  const char* name = nullptr;
  PyObject* first = PyTuple_GetItem(arguments, 0);
  return first != nullptr && PyArg_Parse(first, "s", &name) != 0 ? name : nullptr;
}

template <auto function>
PyObject* withResult(PyObject* self, PyObject* /*none*/) {
  const Handle& handle = asHandle(self);
  return perform(handle.origin, [&](cilbridge_value* result) { return function(handle.object, result); });
}

template <auto function>
PyObject* withName(PyObject* self, PyObject* arguments) {
  const Handle& handle = asHandle(self);
  const char* name = nameIn(arguments);
  if (name == nullptr) return nullptr;
  return perform(handle.origin, [&](cilbridge_value* result) { return function(handle.object, name, result); });
}

template <auto function>
PyObject* withNameAndValue(PyObject* self, PyObject* arguments) {
  const Handle& handle = asHandle(self);
  const char* name = nullptr;
  PyObject* value = nullptr;
  Arguments values(handle.origin);
  if (PyArg_ParseTuple(arguments, "sO", &name, &value) == 0 || !values.add(value)) return nullptr;
  return perform(handle.origin, [&]([[maybe_unused]] cilbridge_value* result) {
    if constexpr (requires { function(handle.object, name, values.data(), result); }) {
      return function(handle.object, name, values.data(), result);
    } else {
      return function(handle.object, name, values.data());
    }
  });
}

PyObject* getItem(PyObject* self, PyObject* indices) {
  const Handle& handle = asHandle(self);
  Arguments values(handle.origin);
  if (!values.addAll(indices, 0)) return nullptr;
  return perform(handle.origin, [&](cilbridge_value* result) {
    return cilbridge_get_item(handle.object, values.data(), values.size(), result);
  });
}

PyObject* setItem(PyObject* self, PyObject* valueAndIndices) {
  const Handle& handle = asHandle(self);
  Arguments values(handle.origin);
  if (PyTuple_GetItem(valueAndIndices, 0) == nullptr || !values.addAll(valueAndIndices, 0)) return nullptr;
  return perform(handle.origin, [&](cilbridge_value* /*result*/) {
    return cilbridge_set_item(handle.object, values.data() + 1, values.size() - 1, values.data());
  });
}

PyObject* typeOf(PyObject* self, PyObject* /*none*/) {
  const Handle& handle = asHandle(self);
  return performForHandle(handle.origin, [&](auto* type) { return cilbridge_type_of(handle.object, type); });
}

PyObject* findType(PyObject* self, PyObject* arguments) {
  const Handle& handle = asHandle(self);
  const char* name = nameIn(arguments);
  if (name == nullptr) return nullptr;
  return performForHandle(handle.origin, [&](auto* type) { return cilbridge_find_type(handle.object, name, type); });
}

PyObject* functionPointer(PyObject* self, PyObject* arguments) {
  const Handle& handle = asHandle(self);
  const char* name = nullptr;
  const char* signature = nullptr;
  if (PyArg_ParseTuple(arguments, "ss", &name, &signature) == 0) return nullptr;
  return perform(handle.origin, [&](cilbridge_value* result) {
    void (*function)() = nullptr;
    cilbridge_error* error = cilbridge_function_pointer(handle.object, name, signature, &function);
    *result = cilbridge_int(reinterpret_cast<intptr_t>(function));
    return error;
  });
}

PyObject* load(PyObject* self, PyObject* arguments) {
  const Handle& handle = asHandle(self);
  const char* path = nullptr;
  int isolated = 0;
  if (PyArg_ParseTuple(arguments, "yp", &path, &isolated) == 0) return nullptr;
  return performForHandle(handle.origin, [&](auto* assembly) {
    return cilbridge_load({handle.object.owner}, path, isolated != 0 ? CILBRIDGE_CONTEXT : CILBRIDGE_SHARED, assembly);
  });
}

PyObject* sharedAssemblies(PyObject* self, PyObject* /*none*/) {
  const Handle& handle = asHandle(self);
  return performForHandle(handle.origin,
                          [&](auto* assembly) { return cilbridge_shared_assemblies({handle.object.owner}, assembly); });
}

cilbridge_error* unloadAssembly(cilbridge_object assembly, cilbridge_value* /*result*/) {
  return cilbridge_unload(assembly);
}
cilbridge_error* destroyRuntime(cilbridge_object any, cilbridge_value* /*result*/) {
  return cilbridge_runtime_destroy({any.owner});
}
cilbridge_error* disconnectPeer(cilbridge_object any, cilbridge_value* /*result*/) { return cilbridge_disconnect(any); }

PyObject* isAlive(PyObject* self, PyObject* /*none*/) {
  const cilbridge_value value = cilbridge_object_value(asHandle(self).object);
  return perform(asHandle(self).origin, [&](cilbridge_value* result) -> cilbridge_error* {
    cilbridge_value copy{};
    cilbridge_error* error = cilbridge_value_copy(&value, &copy);
    *result = cilbridge_bool(error == nullptr);
    cilbridge_error_release(error);
    cilbridge_value_free(&copy);
    return nullptr;
  });
}

PyObject* spaceOf(PyObject* self, PyObject* /*none*/) { return Py_NewRef(asHandle(self).origin.space); }

// Releasing may wait for a collection or a connection, neither of which ever waits for the GIL.
void freeHandle(PyObject* self) {
  const Handle& handle = asHandle(self);
  if (handle.object.id != 0) cilbridge_error_release(cilbridge_release(handle.object));
  Py_DECREF(handle.origin.space);
  freeInstance(self);
}

}  // namespace

PyObject* makeHandle(const Origin& origin, cilbridge_object taken) {
  PyObject* self = PyType_GenericAlloc(origin.state->handleType, 0);
  if (self == nullptr) return nullptr;
  asHandle(self).origin = {origin.state, Py_NewRef(origin.space)};
  asHandle(self).object = taken;
  return self;
}

Reference handleOf(State& state, PyObject* wrapper) {
  Reference handle(PyObject_GetAttr(wrapper, state.handleName));
  if (!handle || Py_IS_TYPE(handle.get(), state.handleType)) return handle;
  PyErr_Format(PyExc_TypeError, "%R is not a .NET object", wrapper);
  return nullptr;
}

bool addHandleType(PyObject* module) {
  static constexpr auto kMethods = std::to_array<PyMethodDef>({
      {"get_item", getItem, METH_VARARGS},
      {"set_item", setItem, METH_VARARGS},
      {"subscribe", withNameAndValue<cilbridge_subscribe>, METH_VARARGS},
      {"unsubscribe", withNameAndValue<cilbridge_unsubscribe>, METH_VARARGS},
      {"unpack", withResult<cilbridge_unpack>, METH_NOARGS},
      {"describe", withResult<cilbridge_describe>, METH_NOARGS},
      {"type", typeOf, METH_NOARGS},
      {"find_type", findType, METH_VARARGS},
      {"list_namespace", withName<cilbridge_list_namespace>, METH_VARARGS},
      {"function_pointer", functionPointer, METH_VARARGS},
      {"load", load, METH_VARARGS},
      {"shared_assemblies", sharedAssemblies, METH_NOARGS},
      {"unload", withResult<unloadAssembly>, METH_NOARGS},
      {"destroy", withResult<destroyRuntime>, METH_NOARGS},
      {"disconnect", withResult<disconnectPeer>, METH_NOARGS},
      {"is_alive", isAlive, METH_NOARGS},
      {"space", spaceOf, METH_NOARGS},
      {},
  });
  std::array slots = {slot(Py_tp_dealloc, freeHandle), slot(Py_tp_methods, const_cast<PyMethodDef*>(kMethods.data())),
                      PyType_Slot{}};
  stateOf(module).handleType =
      addType(module, "cilbridge._native.Handle", sizeof(Handle), Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data());
  return stateOf(module).handleType != nullptr;
}

}  // namespace cilbridge::python
