// Python callables as host functions.

#include <utility>

#include "bridge.h"

namespace cilbridge::python {
namespace {

// A callable, or an exception that one raised, while the runtime holds it.
struct Kept {
  static Kept* make(const Origin& origin, PyObject* object) {
    return new Kept{{origin.state, Py_NewRef(origin.space)}, Py_NewRef(object)};
  }
  static void release(void* data) {
    const std::unique_ptr<Kept> kept(static_cast<Kept*>(data));
    kept->origin.state->releaseLater(kept->object);
    kept->origin.state->releaseLater(kept->origin.space);
  }

  Origin origin;
  PyObject* object;
};

Reference takeRaised() {
  PyObject* type = nullptr;
  PyObject* exception = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &exception, &traceback);
  PyErr_NormalizeException(&type, &exception, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(exception, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return Reference(exception);
}

// A managed exception is thrown as itself.
cilbridge_error* errorForRaised(const Origin& origin) {
  const Reference exception = takeRaised();
  if (const Reference handle = handleOf(*origin.state, exception.get())) {
    return cilbridge_error_from_exception(asHandle(handle.get()).object);
  }
  PyErr_Clear();
  const Reference text(PyObject_Repr(exception.get()));
  const char* message = text ? PyUnicode_AsUTF8AndSize(text.get(), nullptr) : nullptr;
  PyErr_Clear();
  return cilbridge_error_create(message, Kept::make(origin, exception.get()), Kept::release);
}

cilbridge_error* runCallable(const Kept& callable, const cilbridge_value& arguments, cilbridge_value* result) {
  const Origin& origin = callable.origin;
  cilbridge_value owned{};
  if (cilbridge_error* error = cilbridge_value_copy(&arguments, &owned)) return error;
  const Reference tuple(takeResult(origin, owned));
  const Reference returned(tuple ? PyObject_Call(callable.object, tuple.get(), nullptr) : nullptr);
  Arguments packed(origin);
  if (!returned || !packed.add(returned.get())) return errorForRaised(origin);
  return cilbridge_value_copy(packed.data(), result);
}

cilbridge_error* enterPython(void* context, const cilbridge_value* arguments, size_t count, cilbridge_value* result) {
  if (Py_IsInitialized() == 0) return cilbridge_error_create("Python has ended", nullptr, nullptr);
  const PyGILState_STATE state = PyGILState_Ensure();
  cilbridge_error* error =
      runCallable(*static_cast<Kept*>(context), {CILBRIDGE_TUPLE, 0, {.list = {arguments, count}}}, result);
  PyGILState_Release(state);
  return error;
}

}  // namespace

void State::releaseLater(PyObject* object) {
  const std::scoped_lock lock(mutex);
  pending.push_back(object);
  hasPending = true;
}

void State::releasePending() {
  std::unique_lock lock(mutex);
  const std::vector<PyObject*> objects = std::exchange(pending, {});
  hasPending = false;
  lock.unlock();
  for (PyObject* object : objects) Py_DECREF(object);
}

PyObject* makeFunctionCapsule(cilbridge_function* taken) {
  return PyCapsule_New(taken, kFunctionCapsule, [](PyObject* capsule) {
    cilbridge_function_release(static_cast<cilbridge_function*>(PyCapsule_GetPointer(capsule, kFunctionCapsule)));
  });
}

PyObject* makeFunction(const Origin& origin, PyObject* callable, int arity) {
  return makeFunctionCapsule(
      cilbridge_function_create(enterPython, arity, Kept::make(origin, callable), Kept::release));
}

PyObject* raisedBy(cilbridge_error* error) {
  const auto* kept = static_cast<Kept*>(cilbridge_error_cause(error, Kept::release));
  return kept != nullptr ? kept->object : nullptr;
}

}  // namespace cilbridge::python
