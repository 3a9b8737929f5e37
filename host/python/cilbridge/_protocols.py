"""Python's protocols in terms of .NET's: a class gets the special methods that its members allow."""

import operator
from collections.abc import AsyncIterator, Callable, Generator, Iterator, Set
from typing import Any

from ._errors import ManagedError
from ._objects import Object

BINARY_OPERATORS = {
    "op_Addition": "add",
    "op_Subtraction": "sub",
    "op_Multiply": "mul",
    "op_Division": "truediv",
    "op_Modulus": "mod",
    "op_BitwiseAnd": "and",
    "op_BitwiseOr": "or",
    "op_ExclusiveOr": "xor",
    "op_LeftShift": "lshift",
    "op_RightShift": "rshift",
}
COMPARISONS = {"op_LessThan": "lt", "op_LessThanOrEqual": "le", "op_GreaterThan": "gt", "op_GreaterThanOrEqual": "ge"}


def _iterate(self: Object) -> Iterator[Any]:
    cursor = self.GetEnumerator()
    try:
        while cursor.MoveNext():
            yield cursor.Current
    finally:
        if hasattr(cursor, "Dispose") and cursor._handle.is_alive():
            cursor.Dispose()


def _iterate_remote_stream(self: Object) -> Iterator[Any]:
    cursor = self.Open()
    try:
        while batch := cursor.Next():
            yield from batch
    finally:
        if cursor._handle.is_alive():
            cursor.Close()


async def _iterate_async(self: Object) -> AsyncIterator[Any]:
    cursor = self.GetAsyncEnumerator()
    try:
        while await cursor.MoveNextAsync():
            yield cursor.Current
    finally:
        await cursor.DisposeAsync()


def _await(self: Object) -> Generator[Any, None, Any]:
    import asyncio  # only where it is running already

    awaiter = self.GetAwaiter()
    if not awaiter.IsCompleted:
        loop, done = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            try:
                loop.call_soon_threadsafe(done.set)
            except RuntimeError:  # the loop has closed, and an exception here would end the process
                return

        awaiter.OnCompleted(wake)
        yield from done.wait().__await__()
    return awaiter.GetResult()


def _indices(key: object) -> tuple[object, ...]:
    return key if isinstance(key, tuple) else (key,)


def _position(self: Object, key: object) -> tuple[object, ...]:
    if not isinstance(key, int):
        return _indices(key)
    length = len(self)
    if not -length <= key < length:
        raise IndexError(f"index {key} is outside a {type(self)._full_name} of {length}")
    return (key % length,)


def _get_of_sequence(self: Object, key: object) -> Any:
    if isinstance(key, slice):
        return [self._handle.get_item(index) for index in range(*key.indices(len(self)))]
    return self._handle.get_item(*_position(self, key))


def _operator(name: str, reflected: bool = False) -> Callable[[Object, object], Any]:
    def apply(self: Object, other: object) -> Any:
        try:
            return getattr(type(self), name)(*((other, self) if reflected else (self, other)))
        except TypeError as error:
            if isinstance(error, ManagedError):
                raise
            return NotImplemented

    return apply


def _comparison(compare: Callable[[int, int], bool]) -> Callable[[Object, object], bool]:
    return lambda self, other: compare(self.CompareTo(other), 0)


def _flags(combine: Callable[[int, int], int]) -> Callable[[Any, Any], Any]:
    return lambda self, other: type(self)(combine(operator.index(self), operator.index(other)))


def _collections(form: str, names: Set[str], has_indexer: bool) -> dict[str, Any]:
    methods: dict[str, Any] = {}
    if "GetEnumerator" in names:
        methods["__iter__"] = _iterate
    if form == "stream":
        methods["__iter__"] = _iterate_remote_stream
    if "GetAsyncEnumerator" in names:
        methods["__aiter__"] = _iterate_async
    if "Count" in names:
        methods["__len__"] = lambda self: self.Count
    if "ContainsKey" in names:
        methods["__contains__"] = lambda self, key: self.ContainsKey(key)
    if {"ContainsKey", "Keys"} <= names:  # as a dict, so that dict() copies it
        methods["__iter__"] = lambda self: iter(self.Keys)
        methods["keys"] = lambda self: self.Keys
    if form == "array" or (has_indexer and {"Count", "IndexOf"} <= names and "ContainsKey" not in names):
        methods["__getitem__"] = _get_of_sequence
        methods["__setitem__"] = lambda self, key, value: self._handle.set_item(value, *_position(self, key))
    elif has_indexer:
        methods["__getitem__"] = lambda self, key: self._handle.get_item(*_indices(key))
        methods["__setitem__"] = lambda self, key, value: self._handle.set_item(value, *_indices(key))
        methods.setdefault("__iter__", None)  # Python would otherwise try each index from 0 on
    return methods


def _operators(form: str, names: Set[str]) -> dict[str, Any]:
    methods: dict[str, Any] = {}
    for name, python in BINARY_OPERATORS.items():
        if name in names:
            methods |= {f"__{python}__": _operator(name), f"__r{python}__": _operator(name, reflected=True)}
    for name, python in COMPARISONS.items():
        if name in names:
            methods[f"__{python}__"] = _operator(name)
        elif "CompareTo" in names:
            methods[f"__{python}__"] = _comparison(getattr(operator, python))
    if "op_UnaryNegation" in names:
        methods["__neg__"] = lambda self: type(self).op_UnaryNegation(self)
    if form == "enum":
        methods["__index__"] = lambda self: self._handle.unpack()
        methods["__bool__"] = lambda self: self._handle.unpack() != 0
        methods |= {"__or__": _flags(operator.or_), "__and__": _flags(operator.and_), "__xor__": _flags(operator.xor)}
    return methods


def _exit(self: Object, *_exception: object) -> None:
    self.Dispose()


def special_methods(form: str, names: Set[str], has_indexer: bool) -> dict[str, Any]:
    methods = _collections(form, names, has_indexer) | _operators(form, names)
    if form == "delegate":
        methods["__call__"] = lambda self, *arguments: self.Invoke(*arguments)
    if "Dispose" in names:
        methods |= {"__enter__": lambda self: self, "__exit__": _exit}
    if "GetAwaiter" in names:
        methods["__await__"] = _await
    return methods
