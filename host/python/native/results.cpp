#include <cstring>
#include <utility>

#include "bridge.h"

namespace cilbridge::python {
namespace {

PyObject* convertResult(const Origin& origin, cilbridge_value& value);

PyObject* tupleOf(const Origin& origin, const cilbridge_value& list) {
  Reference tuple(PyTuple_New(static_cast<Py_ssize_t>(list.as.list.size)));
  for (size_t i = 0; tuple && i < list.as.list.size; ++i) {
    PyObject* item = convertResult(origin, const_cast<cilbridge_value&>(list.as.list.items[i]));
    if (item == nullptr) return nullptr;
    PyTuple_SetItem(tuple.get(), static_cast<Py_ssize_t>(i), item);
  }
  return tuple.release();
}

// It takes the handles and functions out of the value, and leaves the rest to be freed.
PyObject* convertResult(const Origin& origin, cilbridge_value& value) {
  const char* data = value.as.string.data;
  const auto size = static_cast<Py_ssize_t>(value.as.string.size);
  switch (value.kind) {
    case CILBRIDGE_BOOL: return PyBool_FromLong(value.as.boolean ? 1 : 0);
    case CILBRIDGE_INT: return PyLong_FromLongLong(value.as.integer);
    case CILBRIDGE_UINT: return PyLong_FromUnsignedLongLong(value.as.unsigned_integer);
    case CILBRIDGE_FLOAT: return PyFloat_FromDouble(value.as.real);
    case CILBRIDGE_STRING: return PyUnicode_DecodeUTF8(data, size, "surrogatepass");
    case CILBRIDGE_DECIMAL: return PyObject_CallMethod(origin.space, "decimal", "s#", data, size);
    case CILBRIDGE_BUFFER: return PyBytes_FromStringAndSize(data, size);
    case CILBRIDGE_TUPLE: return tupleOf(origin, value);
    case CILBRIDGE_MAP: return PyObject_CallMethod(origin.space, "map", "NI", tupleOf(origin, value), value.detail);
    case CILBRIDGE_FUNCTION: return makeFunctionCapsule(std::exchange(value, {}).as.function);
    case CILBRIDGE_LIST: {
      const Reference items(tupleOf(origin, value));
      return items ? PySequence_List(items.get()) : nullptr;
    }
    case CILBRIDGE_OBJECT: {
      const cilbridge_value taken = std::exchange(value, {});
      return PyObject_CallMethod(origin.space, "wrap", "NI", makeHandle(origin, taken.as.object), taken.detail);
    }
    default: return Py_NewRef(Py_None);
  }
}

PyObject* textOfError(const char* text) {
  return PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(std::strlen(text)), "backslashreplace");
}

PyObject* exceptionFor(const Origin& origin, cilbridge_error* error) {
  if (PyObject* original = raisedBy(error)) return Py_NewRef(original);
  cilbridge_value thrown{};
  cilbridge_error_release(cilbridge_value_copy(cilbridge_error_exception(error), &thrown));  // the runtime may be gone
  return PyObject_CallMethod(origin.space, "error", "iNNNN", cilbridge_error_code(error),
                             textOfError(cilbridge_error_message(error)), textOfError(cilbridge_error_type(error)),
                             textOfError(cilbridge_error_trace(error)), takeResult(origin, thrown));
}

}  // namespace

PyObject* takeResult(const Origin& origin, cilbridge_value& result) {
  PyObject* object = convertResult(origin, result);
  if (result.kind > CILBRIDGE_FLOAT) cilbridge_value_free(&result);
  return object;
}

PyObject* raise(const Origin& origin, cilbridge_error* error) {
  const Reference exception(exceptionFor(origin, error));
  cilbridge_error_release(error);
  if (exception) PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(exception.get())), exception.get());
  return nullptr;
}

}  // namespace cilbridge::python
