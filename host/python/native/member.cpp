// Member, which stands in a class for a property, a field or a nested type.

#include "bridge.h"

namespace cilbridge::python {
namespace {

struct Member {
  PyObject base;
  State* state;
  const char* name;  // inside `label`
  PyObject* label;
  PyObject* doc;
  int isStatic;
};

Member& asMember(PyObject* member) { return *reinterpret_cast<Member*>(member); }

PyObject* newMember(PyTypeObject* type, PyObject* arguments, PyObject* /*keywords*/) {
  Member member{.state = &stateOf(PyType_GetModule(type))};
  if (PyArg_ParseTuple(arguments, "UpU", &member.label, &member.isStatic, &member.doc) == 0 ||
      PyArg_Parse(member.label, "s", &member.name) == 0) {
    return nullptr;
  }
  PyObject* self = PyType_GenericAlloc(type, 0);
  if (self == nullptr) return nullptr;
  asMember(self) = {*self, member.state, member.name, Py_NewRef(member.label), Py_NewRef(member.doc), member.isStatic};
  return self;
}

PyObject* readMember(PyObject* self, PyObject* instance, PyObject* owner) {
  const Member& member = asMember(self);
  const bool hasInstance = instance != nullptr && instance != Py_None;
  if (!hasInstance && member.isStatic == 0) return Py_NewRef(self);
  const Reference handle = handleOf(*member.state, hasInstance ? instance : owner);
  if (!handle) return nullptr;
  const Handle& target = asHandle(handle.get());
  return perform(target.origin, [&](auto* result) { return cilbridge_get(target.object, member.name, result); });
}

int writeMember(PyObject* self, PyObject* wrapper, PyObject* value) {
  const Member& member = asMember(self);
  if (value == nullptr) {
    PyErr_Format(PyExc_AttributeError, "%U cannot be deleted", member.label);
    return -1;
  }
  const Reference handle = handleOf(*member.state, wrapper);
  if (!handle) return -1;
  const Handle& target = asHandle(handle.get());
  Arguments values(target.origin);
  if (!values.add(value)) return -1;
  const Reference done(perform(
      target.origin, [&](auto* /*result*/) { return cilbridge_set(target.object, member.name, values.data()); }));
  return done ? 0 : -1;
}

void freeMember(PyObject* self) {
  Py_DECREF(asMember(self).label);
  Py_DECREF(asMember(self).doc);
  freeInstance(self);
}

PyObject* docOfMember(PyObject* self, void* /*closure*/) { return Py_NewRef(asMember(self).doc); }

}  // namespace

bool addMemberType(PyObject* module) {
  static constexpr auto kParts = std::to_array<PyGetSetDef>({{"__doc__", docOfMember}, {}});
  std::array slots = {slot(Py_tp_new, newMember),
                      slot(Py_tp_dealloc, freeMember),
                      slot(Py_tp_descr_get, readMember),
                      slot(Py_tp_descr_set, writeMember),
                      slot(Py_tp_getset, const_cast<PyGetSetDef*>(kParts.data())),
                      PyType_Slot{}};
  return addType(module, "cilbridge._native.Member", sizeof(Member), 0, slots.data()) != nullptr;
}

}  // namespace cilbridge::python
