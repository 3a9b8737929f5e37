"""What stands for .NET objects, types and members in Python."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self

from ._native import Handle, Member, Method

_construct = Method(".ctor", "")
_equals = Method("Equals", "")
_get_hash_code = Method("GetHashCode", "")
_to_string = Method("ToString", "")


class Class(type):
    """A .NET type. Calling it constructs, indexing it gives type arguments, and its attributes are its statics."""

    _handle: Handle  # absent from the class of a remote object
    _full_name: str
    _is_interface: bool

    def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Class:
        if "_full_name" not in members and bases:
            raise TypeError(f"{name} cannot derive from a .NET type; pass its methods as delegates instead")
        return super().__new__(cls, name, bases, members)

    def __call__(cls, /, *arguments: object, **keywords: object) -> Any:
        return _construct(cls, *arguments, **keywords)

    def __getitem__(cls, types: object) -> Any:
        return cls._handle.get_item(*cls._handle.space().type_arguments(types))

    def __setattr__(cls, name: str, value: object) -> None:
        member = vars(cls).get(name)
        if not isinstance(member, (Member, EventMember)):
            raise AttributeError(f"{cls._full_name} has no property, field or event {name!r}")
        member.__set__(cls, value)

    def __instancecheck__(cls, instance: object) -> bool:
        if super().__instancecheck__(instance):
            return True
        if not vars(cls).get("_is_interface") or not isinstance(instance, Object):
            return False
        is_neighbour = instance._handle.space() is cls._handle.space()
        return is_neighbour and bool(cls._handle.unpack().IsInstanceOfType(instance))

    if TYPE_CHECKING:

        def __getattr__(cls, name: str) -> Any: ...


class Object(metaclass=Class):
    """A .NET object, in this process or in another. Its attributes are its public members."""

    _handle: Handle

    def __setattr__(self, name: str, value: object) -> None:
        if isinstance(self, BaseException) and name.startswith("__"):  # such as __traceback__
            return super().__setattr__(name, value)
        member = vars(type(self)).get(name)
        if not isinstance(member, (Member, EventMember)):
            raise AttributeError(f"{type(self)._full_name} has no property, field or event {name!r}")
        member.__set__(self, value)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Object) or other._handle.space() is not self._handle.space():
            return NotImplemented
        return bool(_equals(self, other))

    def __hash__(self) -> int:
        return int(_get_hash_code(self))

    def __str__(self) -> str:
        return _to_string(self) or ""

    def __repr__(self) -> str:
        name = type(self)._full_name
        text = str(self) if self._handle.is_alive() else "closed"
        return f"<{name}>" if text.startswith(name.partition("<")[0]) else f"<{name} {text}>"

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self)._full_name} cannot be pickled or copied")

    if TYPE_CHECKING:  # which of these an object has depends on its type

        def __getattr__(self, name: str) -> Any: ...
        def __call__(self, *arguments: object) -> Any: ...
        def __getitem__(self, key: object) -> Any: ...
        def __setitem__(self, key: object, value: object) -> None: ...
        def __iter__(self) -> Iterator[Any]: ...
        def __len__(self) -> int: ...
        def __enter__(self) -> Self: ...
        def __exit__(self, *exception: object) -> None: ...


class Record(dict[str, Any]):
    """The fields of a struct or class that came by value from another process. They are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class EventMember:
    def __init__(self, name: str, is_static: bool, doc: str) -> None:
        self.name = name
        self.is_static = is_static
        self.__doc__ = doc

    def __get__(self, instance: Object | None, owner: Class) -> Any:
        if instance is None and not self.is_static:
            return self
        return Event(owner if instance is None else instance, self)

    def __set__(self, target: Object | Class, value: object) -> None:
        if not isinstance(value, Event):
            raise AttributeError(f"{self.name} is an event: use += and -=")


class Event:
    """One object's event. += adds a handler, and -= removes an equal one."""

    def __init__(self, source: Object | Class, member: EventMember) -> None:
        self._source = source
        self._handle = source._handle
        self._member = member

    def __iadd__(self, handler: Callable[..., object]) -> Self:
        if isinstance(handler, Object):
            self._handle.subscribe(self._member.name, handler)
        else:
            self._handle.space().handlers.add(self._source, self._member.name, (self._member.__doc__, handler))
        return self

    def __isub__(self, handler: Callable[..., object]) -> Self:
        if isinstance(handler, Object):
            self._handle.unsubscribe(self._member.name, handler)
        else:
            self._handle.space().handlers.remove(self._source, self._member.name, (self._member.__doc__, handler))
        return self
