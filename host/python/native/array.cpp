// ArrayBuffer, the base class that gives a managed array of numbers the buffer protocol.

#include "bridge.h"

namespace cilbridge::python {
namespace {

// One view. Its pin is in the space's `pins` meanwhile, so that the runtime is not closed under it.
struct Export {
  bool notify(const char* change) const {
    const Reference pins(PyObject_GetAttrString(asHandle(pin.get()).origin.space, "pins"));
    return pins && Reference(PyObject_CallMethod(pins.get(), change, "O", pin.get()));
  }

  Reference pin;
  Py_ssize_t length;
  Py_ssize_t stride;
};

int exportArray(PyObject* self, Py_buffer* view, int flags) {
  const Reference module(PyImport_ImportModule("cilbridge._native"));
  const Reference handle = module ? handleOf(stateOf(module.get()), self) : nullptr;
  if (!handle) return -1;
  const Handle& array = asHandle(handle.get());
  cilbridge_value buffer{};
  cilbridge_object pin{};
  if (!Reference(perform(array.origin, [&](auto* /*result*/) { return cilbridge_pin(array.object, &buffer, &pin); }))) {
    return -1;
  }
  const uint32_t element = buffer.detail & ~uint32_t{CILBRIDGE_WRITABLE};
  const auto size = static_cast<Py_ssize_t>(buffer.as.buffer.size);
  auto exported = std::make_unique<Export>(
      Export{Reference(makeHandle(array.origin, pin)), size / kItemSizes[element], kItemSizes[element]});
  if (!exported->pin || !exported->notify("add")) return -1;

  PyBuffer_FillInfo(view, self, buffer.as.buffer.data, size, 0, flags);
  if ((flags & PyBUF_FORMAT) != 0) {
    view->format = const_cast<char*>(kFormats[element]);
    view->itemsize = exported->stride;
    if (view->shape != nullptr) view->shape = &exported->length;
    if (view->strides != nullptr) view->strides = &exported->stride;
  }
  view->internal = exported.release();
  return 0;
}

void releaseArray(PyObject* self, Py_buffer* view) {
  PyObject* type = nullptr;
  PyObject* exception = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &exception, &traceback);  // a view may end while an exception is on its way
  if (!std::unique_ptr<Export>(static_cast<Export*>(view->internal))->notify("discard")) PyErr_WriteUnraisable(self);
  PyErr_Restore(type, exception, traceback);
}

}  // namespace

bool addArrayType(PyObject* module) {
  std::array slots = {slot(Py_bf_getbuffer, exportArray), slot(Py_bf_releasebuffer, releaseArray), PyType_Slot{}};
  return addType(module, "cilbridge._native.ArrayBuffer", sizeof(PyObject), Py_TPFLAGS_BASETYPE, slots.data()) !=
         nullptr;
}

}  // namespace cilbridge::python
