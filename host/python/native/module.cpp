#include "bridge.h"

namespace cilbridge::python {
namespace {

PyObject* createRuntime(PyObject* module, PyObject* arguments) {
  Origin origin{&stateOf(module)};
  cilbridge_options options{};
  int verify = 0;
  int gcStress = 0;
  if (PyArg_ParseTuple(arguments, "Oyypp", &origin.space, &options.framework, &options.application, &verify,
                       &gcStress) == 0) {
    return nullptr;
  }
  options.verify = verify != 0;
  options.gc_stress = gcStress != 0;
  cilbridge_runtime runtime{};
  const Reference done(perform(origin, [&](auto* /*result*/) { return cilbridge_runtime_create(&options, &runtime); }));
  return done ? makeHandle(origin, {runtime.id, 0}) : nullptr;
}

PyObject* connectTo(PyObject* module, PyObject* arguments) {
  Origin origin{&stateOf(module)};
  const char* address = nullptr;
  cilbridge_connect_options options{};
  if (PyArg_ParseTuple(arguments, "Oydyyyy", &origin.space, &address, &options.timeout_seconds, &options.token,
                       &options.certificate_file, &options.key_file, &options.authority_file) == 0) {
    return nullptr;
  }
  cilbridge_object root{};
  const Reference done(perform(origin, [&](auto* /*result*/) { return cilbridge_connect(address, &options, &root); }));
  return done ? makeHandle(origin, root) : nullptr;
}

PyObject* functionFor(PyObject* module, PyObject* arguments) {
  Origin origin{&stateOf(module)};
  PyObject* callable = nullptr;
  int arity = 0;
  if (PyArg_ParseTuple(arguments, "OOi", &origin.space, &callable, &arity) == 0) return nullptr;
  return makeFunction(origin, callable, arity);
}

int fillModule(PyObject* module) {
  *static_cast<State**>(PyModule_GetState(module)) = new State{.handleName = PyUnicode_InternFromString("_handle")};
  const bool hasTypes =
      addHandleType(module) && addMethodTypes(module) && addMemberType(module) && addArrayType(module);
  return hasTypes ? PyModule_AddStringConstant(module, "version", cilbridge_version()) : -1;
}

}  // namespace

State& stateOf(PyObject* module) { return **static_cast<State**>(PyModule_GetState(module)); }

PyTypeObject* addType(PyObject* module, const char* name, size_t size, unsigned long flags, PyType_Slot* slots) {
  PyType_Spec spec{name, static_cast<int>(size), 0, static_cast<unsigned>(flags | Py_TPFLAGS_IMMUTABLETYPE), slots};
  auto* type = reinterpret_cast<PyTypeObject*>(PyType_FromModuleAndSpec(module, &spec, nullptr));
  return type != nullptr && PyModule_AddType(module, type) == 0 ? type : nullptr;
}

void freeInstance(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  PyObject_Free(self);
  Py_DECREF(reinterpret_cast<PyObject*>(type));
}

}  // namespace cilbridge::python

PyMODINIT_FUNC PyInit__native() {     // NOLINT(readability-identifier-naming)
  using namespace cilbridge::python;  // NOLINT(google-build-using-namespace)
  static auto functions = std::to_array<PyMethodDef>({{"create", createRuntime, METH_VARARGS},
                                                      {"connect", connectTo, METH_VARARGS},
                                                      {"function", functionFor, METH_VARARGS},
                                                      {}});
  static auto steps = std::to_array<PyModuleDef_Slot>({{Py_mod_exec, reinterpret_cast<void*>(fillModule)}, {}});
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "cilbridge._native", nullptr,
                                sizeof(State*),        functions.data(),    steps.data()};
  return PyModuleDef_Init(&definition);
}
