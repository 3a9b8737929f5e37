#pragma once

// cilbridge._native: the C API as Python objects. It is built without C++ exceptions, so a function that fails sets a
// Python exception and returns null or false. All that need not be fast is left to cilbridge/_space.py.

#include <Python.h>

#include <array>
#include <atomic>
#include <forward_list>
#include <memory>
#include <mutex>
#include <vector>

#include "cilbridge.h"

namespace cilbridge::python {

struct Decrement {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Reference = std::unique_ptr<PyObject, Decrement>;

// The module's. It is never freed, since other threads may let go of a function at any time.
struct State {
  // For any thread: the reference ends at the next call from Python. Waiting for the GIL here could deadlock.
  void releaseLater(PyObject* object);
  void releasePending();

  PyTypeObject* handleType = nullptr;
  PyTypeObject* boundMethodType = nullptr;
  PyObject* handleName = nullptr;  // "_handle"

  std::mutex mutex;
  std::vector<PyObject*> pending;
  std::atomic<bool> hasPending = false;
};

State& stateOf(PyObject* module);

// A runtime or a connection, with the Space that makes Python objects of what comes from it.
struct Origin {
  State* state;
  PyObject* space;
};

struct Handle {
  PyObject base;
  Origin origin;
  cilbridge_object object;  // with no id, it stands for the runtime itself
};

PyObject* makeHandle(const Origin& origin, cilbridge_object taken);
Reference handleOf(State& state, PyObject* wrapper);  // its `_handle`
inline Handle& asHandle(PyObject* handle) { return *reinterpret_cast<Handle*>(handle); }

// Python objects as borrowed values, which last as long as this does.
class Arguments {
 public:
  explicit Arguments(const Origin& origin) : origin_(origin) {}
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments();

  bool add(PyObject* object);
  bool addAll(PyObject* tuple, Py_ssize_t first);
  const cilbridge_value* data() const { return many_.empty() ? few_.data() : many_.data(); }
  size_t size() const { return size_; }

 private:
  bool pack(PyObject* object, cilbridge_value& value, unsigned depth);
  bool packRare(PyObject* object, cilbridge_value& value, unsigned depth);
  bool packItems(PyObject* tuple, cilbridge_kind kind, cilbridge_value& value, unsigned depth);
  bool packBuffer(PyObject* object, cilbridge_value& value);
  PyObject* keep(PyObject* taken);

  const Origin& origin_;
  std::array<cilbridge_value, 6> few_;
  std::vector<cilbridge_value> many_;
  size_t size_ = 0;
  std::vector<Reference> kept_;
  std::forward_list<std::vector<cilbridge_value>> lists_;
  std::forward_list<Py_buffer> buffers_;
};

// Both free what they are given.
PyObject* takeResult(const Origin& origin, cilbridge_value& result);
PyObject* raise(const Origin& origin, cilbridge_error* error);

// Runs `request(cilbridge_value* result)` without the GIL.
template <class Request>
PyObject* perform(const Origin& origin, Request request) {
  cilbridge_value result{};
  PyThreadState* const thread = PyEval_SaveThread();
  cilbridge_error* const error = request(&result);
  PyEval_RestoreThread(thread);
  if (origin.state->hasPending.load(std::memory_order_relaxed)) origin.state->releasePending();
  return error != nullptr ? raise(origin, error) : takeResult(origin, result);
}

// A host function is a capsule of this name.
constexpr const char* kFunctionCapsule = "cilbridge.function";
PyObject* makeFunctionCapsule(cilbridge_function* taken);
PyObject* makeFunction(const Origin& origin, PyObject* callable, int arity);
PyObject* raisedBy(cilbridge_error* error);  // what a callable raised, if the error is that; borrowed

// The struct module's letters for each cilbridge_element.
constexpr std::array<const char*, CILBRIDGE_FLOAT64 + 1> kFormats = {"B", "b", "H", "h", "I", "i", "Q", "q", "f", "d"};
constexpr std::array<Py_ssize_t, CILBRIDGE_FLOAT64 + 1> kItemSizes = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};

// Each adds its types to the module.
bool addHandleType(PyObject* module);
bool addMethodTypes(PyObject* module);
bool addMemberType(PyObject* module);
bool addArrayType(PyObject* module);
PyTypeObject* addType(PyObject* module, const char* name, size_t size, unsigned long flags, PyType_Slot* slots);

void freeInstance(PyObject* self);  // the last step of a deallocator

template <class Function>
PyType_Slot slot(int id, Function* function) {
  return {id, reinterpret_cast<void*>(function)};
}

}  // namespace cilbridge::python
