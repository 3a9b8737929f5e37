"""An event removes only a delegate that equals the one it was given, so a handler's delegate is remembered."""

import weakref
from collections import Counter
from collections.abc import Callable
from typing import Any

from ._objects import Class, Object

Key = tuple[object, Callable[..., object]]  # the event's signature, and the handler


class _Forwarder:
    """Only its delegate holds it."""

    def __init__(self, handler: Callable[..., object]) -> None:
        self.handler = handler
        self.weak_delegate: Any = None

    def __call__(self, *arguments: object) -> object:
        return self.handler(*arguments)


class LocalHandlers:
    """It holds neither side, so a handler ends with the last event that has it."""

    def __init__(self) -> None:
        self._forwarders: weakref.WeakValueDictionary[Key, _Forwarder] = weakref.WeakValueDictionary()

    def add(self, source: Object | Class, event: str, key: Key) -> None:
        if (delegate := self._delegate_for(key)) is not None:
            source._handle.subscribe(event, delegate)
            return
        forwarder = _Forwarder(key[1])
        delegate = source._handle.subscribe(event, forwarder)
        forwarder.weak_delegate = source._handle.space().shared_type("System.WeakReference")(delegate)
        self._forwarders[key] = forwarder

    def remove(self, source: Object | Class, event: str, key: Key) -> None:
        if (delegate := self._delegate_for(key)) is not None:
            source._handle.unsubscribe(event, delegate)

    def _delegate_for(self, key: Key) -> object:
        forwarder = self._forwarders.get(key)
        return forwarder.weak_delegate.Target if forwarder else None


class RemoteHandlers:
    """It holds a handler until each source has had it removed as often as it was added.

    Sources go by their hashes, since holding one would keep the connection open.
    """

    def __init__(self) -> None:
        self._subscriptions: dict[Key, tuple[object, Counter[int]]] = {}

    def add(self, source: Object | Class, event: str, key: Key) -> None:
        handler, counts = self._subscriptions.get(key, (key[1], Counter()))
        self._subscriptions[key] = (source._handle.subscribe(event, handler), counts + Counter([hash(source)]))

    def remove(self, source: Object | Class, event: str, key: Key) -> None:
        if key not in self._subscriptions:
            return
        subscription, counts = self._subscriptions[key]
        source._handle.unsubscribe(event, subscription)
        counts -= Counter([hash(source)])
        if not counts:
            del self._subscriptions[key]
