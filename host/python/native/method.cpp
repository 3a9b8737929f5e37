// Method, which stands in a class for the overloads of one name, and BoundMethod. This is the path of every call.

#include "bridge.h"

namespace cilbridge::python {
namespace {

struct Method {
  PyObject base;
  State* state;
  const char* name;  // inside `label`
  PyObject* label;
  PyObject* doc;
  PyObject* target;  // a Handle, once it is bound
  PyObject* types;   // a tuple of type arguments, or null
};

Method& asMethod(PyObject* method) { return *reinterpret_cast<Method*>(method); }

// The keywords and the type arguments of one call.
class CallOptions {
 public:
  bool addKeywords(PyObject* keywords, Arguments& values) {
    PyObject* key = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t position = 0; keywords != nullptr && PyDict_Next(keywords, &position, &key, &value) != 0;) {
      if (PyArg_Parse(key, "s", &names_.emplace_back()) == 0 || !values.add(value)) return false;
    }
    return true;
  }

  bool addTypes(State& state, PyObject* types) {
    for (Py_ssize_t i = 0; types != nullptr && i < PyTuple_Size(types); ++i) {
      const Reference handle = handleOf(state, PyTuple_GetItem(types, i));
      if (!handle) return false;
      types_.push_back(asHandle(handle.get()).object);
    }
    return true;
  }

  cilbridge_call_options get() const { return {types_.data(), types_.size(), names_.data(), names_.size()}; }

 private:
  std::vector<const char*> names_;
  std::vector<cilbridge_object> types_;
};

PyObject* callOn(const Method& method, const Handle& target, PyObject* arguments, Py_ssize_t first,
                 PyObject* keywords) {
  Arguments values(target.origin);
  if (!values.addAll(arguments, first)) return nullptr;
  if (method.types == nullptr && (keywords == nullptr || PyDict_Size(keywords) == 0)) {
    return perform(target.origin, [&](cilbridge_value* result) {
      return cilbridge_call(target.object, method.name, values.data(), values.size(), result);
    });
  }
  CallOptions gathered;
  if (!gathered.addKeywords(keywords, values) || !gathered.addTypes(*method.state, method.types)) return nullptr;
  const cilbridge_call_options options = gathered.get();
  return perform(target.origin, [&](cilbridge_value* result) {
    return cilbridge_call_with(target.object, method.name, &options, values.data(), values.size(), result);
  });
}

PyObject* callUnbound(PyObject* self, PyObject* arguments, PyObject* keywords) {
  PyObject* receiver = PyTuple_GetItem(arguments, 0);
  const Reference target = receiver != nullptr ? handleOf(*asMethod(self).state, receiver) : nullptr;
  return target ? callOn(asMethod(self), asHandle(target.get()), arguments, 1, keywords) : nullptr;
}

PyObject* callBound(PyObject* self, PyObject* arguments, PyObject* keywords) {
  return callOn(asMethod(self), asHandle(asMethod(self).target), arguments, 0, keywords);
}

PyObject* copyMethod(PyTypeObject* type, const Method& from, PyObject* target, PyObject* types) {
  PyObject* self = PyType_GenericAlloc(type, 0);
  if (self == nullptr) return nullptr;
  asMethod(self) = {
      *self, from.state, from.name, Py_NewRef(from.label), Py_NewRef(from.doc), Py_XNewRef(target), Py_XNewRef(types)};
  return self;
}

PyObject* newMethod(PyTypeObject* type, PyObject* arguments, PyObject* /*keywords*/) {
  Method method{.state = &stateOf(PyType_GetModule(type))};
  if (PyArg_ParseTuple(arguments, "UU", &method.label, &method.doc) == 0) return nullptr;
  return PyArg_Parse(method.label, "s", &method.name) != 0 ? copyMethod(type, method, nullptr, nullptr) : nullptr;
}

// The class of a remote object has no handle, so there the method stays unbound.
PyObject* bindMethod(PyObject* self, PyObject* instance, PyObject* owner) {
  const Method& method = asMethod(self);
  const bool hasInstance = instance != nullptr && instance != Py_None;
  const Reference target = handleOf(*method.state, hasInstance ? instance : owner);
  if (target) return copyMethod(method.state->boundMethodType, method, target.get(), nullptr);
  if (hasInstance) return nullptr;
  PyErr_Clear();
  return Py_NewRef(self);
}

PyObject* withTypeArguments(PyObject* self, PyObject* key) {
  const Method& method = asMethod(self);
  const Reference types(PyObject_CallMethod(asHandle(method.target).origin.space, "type_arguments", "(O)", key));
  return types ? copyMethod(Py_TYPE(self), method, method.target, types.get()) : nullptr;
}

// With it, help() takes a bound method for a routine.
PyObject* stayBound(PyObject* self, PyObject* /*instance*/, PyObject* /*owner*/) { return Py_NewRef(self); }

void freeMethod(PyObject* self) {
  const Method& method = asMethod(self);
  for (PyObject* part : {method.label, method.doc, method.target, method.types}) Py_XDECREF(part);
  freeInstance(self);
}

template <auto member>
PyObject* getPart(PyObject* self, void* /*closure*/) {
  return Py_NewRef(asMethod(self).*member);
}

}  // namespace

bool addMethodTypes(PyObject* module) {
  static constexpr auto kParts =
      std::to_array<PyGetSetDef>({{"__name__", getPart<&Method::label>}, {"__doc__", getPart<&Method::doc>}, {}});
  const PyType_Slot parts = slot(Py_tp_getset, const_cast<PyGetSetDef*>(kParts.data()));
  std::array unbound = {slot(Py_tp_new, newMethod),
                        slot(Py_tp_dealloc, freeMethod),
                        slot(Py_tp_call, callUnbound),
                        slot(Py_tp_descr_get, bindMethod),
                        parts,
                        PyType_Slot{}};
  std::array bound = {slot(Py_tp_dealloc, freeMethod),
                      slot(Py_tp_call, callBound),
                      slot(Py_mp_subscript, withTypeArguments),
                      slot(Py_tp_descr_get, stayBound),
                      parts,
                      PyType_Slot{}};
  stateOf(module).boundMethodType =
      addType(module, "cilbridge._native.BoundMethod", sizeof(Method), Py_TPFLAGS_DISALLOW_INSTANTIATION, bound.data());
  return stateOf(module).boundMethodType != nullptr && addType(module, "cilbridge._native.Method", sizeof(Method),
                                                               Py_TPFLAGS_METHOD_DESCRIPTOR, unbound.data()) != nullptr;
}

}  // namespace cilbridge::python
