"""Makes Python objects of what comes from one runtime or connection. cilbridge._native calls Space by method name."""

import decimal
import keyword
import operator
import os
import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any, SupportsFloat, SupportsIndex

from . import _native
from ._errors import BUILT_IN_FOR_EXCEPTION, ManagedError, error_for
from ._handlers import LocalHandlers, RemoteHandlers
from ._native import Handle, Member
from ._objects import Class, EventMember, Object, Record
from ._protocols import special_methods

PYTHON_TYPES: dict[object, str] = {
    bool: "System.Boolean",
    int: "System.Int32",
    float: "System.Double",
    str: "System.String",
    bytes: "System.Byte[]",
    object: "System.Object",
    decimal.Decimal: "System.Decimal",
}
TAKES_ANY_NUMBER = -1
CO_VARARGS = 0x04


class _Digits(str):
    _is_decimal = True


def _arity_of(function: Callable[..., object]) -> int:
    inner = function.__func__ if isinstance(function, types.MethodType) else function
    if not isinstance(inner, types.FunctionType) or inner.__defaults__ or inner.__code__.co_flags & CO_VARARGS:
        return TAKES_ANY_NUMBER
    return inner.__code__.co_argcount - (inner is not function)


def _members_of(description: dict[str, Any]) -> dict[str, Any]:
    overloads: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for member in description["members"]:
        overloads.setdefault((member["name"], member["kind"]), []).append(member)

    members: dict[str, Any] = {}
    docs = [f"{description['form']} {description['name']}\n"]
    for (name, kind), group in overloads.items():
        doc = "\n".join(dict.fromkeys(("static " if each["static"] else "") + each["signature"] for each in group))
        if kind in ("constructor", "indexer"):
            docs += [each["signature"] for each in group]
        elif kind == "method":
            members.setdefault(name, _native.Method(name, doc))
        else:
            members[name] = (EventMember if kind == "event" else Member)(name, group[0]["static"], doc)
    # Count is a property of a collection, but a method of Enumerable.
    names = {name for name, member in members.items() if name != "Count" or isinstance(member, Member)}
    has_indexer = any(kind == "indexer" for _, kind in overloads)
    members |= {f"{name}_": member for name, member in members.items() if keyword.iskeyword(name)}
    return members | special_methods(description["form"], names, has_indexer) | {"__doc__": "\n".join(docs)}


class Space:
    def __init__(self, handlers: LocalHandlers | RemoteHandlers) -> None:
        self.shared: Handle | None = None  # a runtime's shared assemblies; a connection has none
        self.classes: dict[int, Class] = {}
        self.handlers = handlers
        self._shared_types: dict[str, Class] = {}
        self.pins: set[Handle] = set()

    def wrap(self, handle: Handle, number: int) -> Object | Class:
        if number == 0:
            return self.class_for(handle)
        cls = self.classes.get(number) or self.class_for(handle.type() if self.shared else handle)
        root: Any = next(base for base in (OSError, Exception, object) if issubclass(cls, base))  # it has the layout
        instance: Object = root.__new__(cls)
        vars(instance)["_handle"] = handle
        if isinstance(instance, Exception):
            Exception.__init__(instance, instance.Message)
        return instance

    def class_for(self, handle: Handle) -> Class:
        """For a local type, or for a remote object."""
        description = handle.describe()
        if known := self.classes.get(description["number"]):
            return known
        full_name = description["name"]
        path, bracket, arguments = full_name.partition("<" if self.shared else "[")
        module, _, name = path.rpartition(".")
        members = _members_of(description) | {"__module__": module, "_full_name": full_name}
        if self.shared:
            members |= {"_handle": handle, "_is_interface": description["form"] == "interface"}
        if full_name == "System.Exception":
            members["__str__"] = ManagedError.__str__
            members["__hash__"], members["__eq__"] = object.__hash__, object.__eq__  # tracebacks outlive the runtime
        made = Class(name + bracket + arguments, self._bases_of(description), members)
        return self.classes.setdefault(description["number"], made)

    def _bases_of(self, description: dict[str, Any]) -> tuple[type, ...]:
        base = description["base"] or Object
        if description["name"] == "System.Exception":
            return (base, ManagedError)
        if description["form"] == "array":
            return (base, _native.ArrayBuffer)
        built_in = BUILT_IN_FOR_EXCEPTION.get(description["name"])
        return (base, built_in) if built_in and not issubclass(base, built_in) else (base,)

    def forget_all(self) -> None:
        """Handles point back here, and Python's collector does not see that."""
        self.shared = None
        self.classes.clear()
        self._shared_types.clear()
        self.handlers = type(self.handlers)()

    def forget_unloaded(self) -> None:
        self.classes = {number: cls for number, cls in list(self.classes.items()) if cls._handle.is_alive()}

    def shared_type(self, name: str) -> Class:
        if self.shared is None:
            raise TypeError(f"{name} needs a runtime that is open")
        if name not in self._shared_types:
            self._shared_types[name] = self.class_for(self.shared.find_type(name))
        return self._shared_types[name]

    def type_arguments(self, given: object) -> tuple[Class, ...]:
        return tuple(self._type_argument(each) for each in (given if isinstance(given, tuple) else (given,)))

    def _type_argument(self, given: object) -> Class:
        if isinstance(given, Class):
            return given
        if isinstance(given, type) and given in PYTHON_TYPES:
            return self.shared_type(PYTHON_TYPES[given])
        raise TypeError(f"{given!r} is not a .NET type")

    def adapt(self, value: object) -> object:
        """An argument in a form that cilbridge._native knows."""
        if isinstance(value, int):  # first, since an IntFlag is iterable too
            return operator.index(value)
        if isinstance(value, decimal.Decimal):
            return _Digits(f"{value:f}")
        if isinstance(value, type) and value in PYTHON_TYPES:
            return self._type_argument(value)
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if callable(value):
            return _native.function(self, value, _arity_of(value))
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, Iterable):
            return list(value)
        if isinstance(value, SupportsIndex):
            return operator.index(value)
        if isinstance(value, SupportsFloat):
            return float(value)
        raise TypeError(f"a {type(value).__name__} cannot be passed to .NET")

    def decimal(self, digits: str) -> decimal.Decimal:
        return decimal.Decimal(digits)

    def map(self, items: tuple[Any, ...], is_record: int) -> dict[Any, Any]:
        return (Record if is_record else dict)(zip(items[::2], items[1::2], strict=True))

    def error(self, code: int, message: str, type_name: str, trace: str, thrown: Exception | None) -> Exception:
        error = thrown if thrown is not None else error_for(code, message, type_name)
        if isinstance(error, ManagedError):
            vars(error).update(type_name=type_name, trace=trace)
            error.add_note(trace or f"It is a {type_name}.")
        return error
