#include <string_view>

#include "bridge.h"

namespace cilbridge::python {
namespace {

constexpr unsigned kMaxDepth = 64;  // the C API's

bool packInteger(PyObject* object, cilbridge_value& value) {
  int overflow = 0;
  value = {CILBRIDGE_INT, 0, {.integer = PyLong_AsLongLongAndOverflow(object, &overflow)}};
  if (overflow == 0) return true;
  value = {CILBRIDGE_UINT, 0, {.unsigned_integer = PyLong_AsUnsignedLongLong(object)}};
  if (PyErr_Occurred() == nullptr) return true;
  PyErr_SetString(PyExc_OverflowError, "the integer does not fit in 64 bits");
  return false;
}

bool packText(PyObject* object, cilbridge_value& value) {
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(object, &size);
  const bool isDecimal = !PyUnicode_CheckExact(object) && PyObject_HasAttrString(object, "_is_decimal") != 0;
  value = {isDecimal ? CILBRIDGE_DECIMAL : CILBRIDGE_STRING, 0, {.string = {text, static_cast<size_t>(size)}}};
  return text != nullptr;
}

// Negative if its items are not native numbers.
int elementOf(const Py_buffer& view) {
  std::string_view format = view.format != nullptr ? view.format : "B";
  if (format.find_first_of("@=<") == 0) format.remove_prefix(1);
  if (format.size() != 1) return -1;
  const auto isOneOf = [&](std::string_view letters) { return letters.find(format[0]) != std::string_view::npos; };
  const int width = __builtin_ctzl(view.itemsize);
  if (isOneOf("cBHILQN")) return CILBRIDGE_UINT8 + 2 * width;
  if (isOneOf("bhilqn")) return CILBRIDGE_INT8 + 2 * width;
  return isOneOf("f") ? CILBRIDGE_FLOAT32 : isOneOf("d") ? CILBRIDGE_FLOAT64 : -1;
}

// A copy, like that of a list: another thread may change the original once the GIL is released.
PyObject* keysAndValuesOf(PyObject* dictionary) {
  PyObject* items = PyTuple_New(2 * PyDict_Size(dictionary));
  PyObject* key = nullptr;
  PyObject* item = nullptr;
  for (Py_ssize_t position = 0, index = 0; items != nullptr && PyDict_Next(dictionary, &position, &key, &item) != 0;) {
    PyTuple_SetItem(items, index++, Py_NewRef(key));
    PyTuple_SetItem(items, index++, Py_NewRef(item));
  }
  return items;
}

}  // namespace

Arguments::~Arguments() {
  for (Py_buffer& view : buffers_) PyBuffer_Release(&view);
}

bool Arguments::add(PyObject* object) {
  if (size_ == few_.size()) many_.assign(few_.begin(), few_.end());
  return pack(object, size_++ < few_.size() ? few_[size_ - 1] : many_.emplace_back(), 0);
}

bool Arguments::addAll(PyObject* tuple, Py_ssize_t first) {
  for (Py_ssize_t i = first, count = PyTuple_Size(tuple); i < count; ++i) {
    if (!add(PyTuple_GetItem(tuple, i))) return false;
  }
  return true;
}

bool Arguments::pack(PyObject* object, cilbridge_value& value, unsigned depth) {
  if (PyLong_CheckExact(object)) return packInteger(object, value);
  if (PyUnicode_Check(object)) return packText(object, value);
  if (object == Py_None) {
    value = {};
  } else if (PyBool_Check(object)) {
    value = {CILBRIDGE_BOOL, 0, {.boolean = object == Py_True}};
  } else if (PyFloat_Check(object)) {
    value = {CILBRIDGE_FLOAT, 0, {.real = PyFloat_AsDouble(object)}};
  } else {
    return packRare(object, value, depth);
  }
  return true;
}

bool Arguments::packRare(PyObject* object, cilbridge_value& value, unsigned depth) {
  if (depth > kMaxDepth) {
    PyErr_Format(PyExc_ValueError, "an argument is nested more than %u deep", kMaxDepth);
    return false;
  }
  if (PyTuple_Check(object)) return packItems(object, CILBRIDGE_TUPLE, value, depth);
  if (PyList_Check(object)) return packItems(keep(PyList_AsTuple(object)), CILBRIDGE_LIST, value, depth);
  if (PyDict_Check(object)) return packItems(keep(keysAndValuesOf(object)), CILBRIDGE_MAP, value, depth);
  if (PyBytes_Check(object)) return packBuffer(object, value);
  if (PyCapsule_IsValid(object, kFunctionCapsule) != 0) {
    value = cilbridge_function_value(static_cast<cilbridge_function*>(PyCapsule_GetPointer(object, kFunctionCapsule)));
    return true;
  }
  if (const Reference handle = handleOf(*origin_.state, object)) {
    value = cilbridge_object_value(asHandle(handle.get()).object);
    return true;
  }
  PyErr_Clear();
  // NumPy's scalars are buffers too, and have no length.
  if (PyObject_CheckBuffer(object) != 0 && PySequence_Check(object) != 0) return packBuffer(object, value);
  PyObject* adapted = keep(PyObject_CallMethod(origin_.space, "adapt", "(O)", object));
  return adapted != nullptr && pack(adapted, value, depth + 1);
}

bool Arguments::packItems(PyObject* tuple, cilbridge_kind kind, cilbridge_value& value, unsigned depth) {
  if (tuple == nullptr) return false;
  std::vector<cilbridge_value>& items = lists_.emplace_front(PyTuple_Size(tuple));
  for (size_t i = 0; i < items.size(); ++i) {
    if (!pack(PyTuple_GetItem(tuple, static_cast<Py_ssize_t>(i)), items[i], depth + 1)) return false;
  }
  value = {kind, 0, {.list = {items.data(), items.size()}}};
  return true;
}

bool Arguments::packBuffer(PyObject* object, cilbridge_value& value) {
  Py_buffer& view = buffers_.emplace_front();
  if (PyObject_GetBuffer(object, &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
    buffers_.pop_front();
    return false;
  }
  const int element = elementOf(view);
  if (element < 0) {
    PyErr_Format(PyExc_TypeError, "a buffer of format '%s' does not hold native numbers", view.format);
    return false;
  }
  const auto detail = static_cast<uint32_t>(element | (view.readonly != 0 ? 0 : int{CILBRIDGE_WRITABLE}));
  value = {CILBRIDGE_BUFFER, detail, {.buffer = {view.buf, static_cast<size_t>(view.len)}}};
  return true;
}

PyObject* Arguments::keep(PyObject* taken) { return taken != nullptr ? kept_.emplace_back(taken).get() : nullptr; }

}  // namespace cilbridge::python
