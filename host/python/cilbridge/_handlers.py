"""An event removes only a delegate that equals the one it was given, so a handler's delegate is remembered."""

import weakref
from collections.abc import Callable
from typing import Any

from ._native import Handle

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

    def add(self, source: Handle, event: str, key: Key) -> None:
        if (delegate := self._delegate_for(key)) is not None:
            source.subscribe(event, delegate)
            return
        forwarder = _Forwarder(key[1])
        delegate = source.subscribe(event, forwarder)
        forwarder.weak_delegate = source.space().shared_type("System.WeakReference")(delegate)
        self._forwarders[key] = forwarder

    def remove(self, source: Handle, event: str, key: Key) -> None:
        if (delegate := self._delegate_for(key)) is not None:
            source.unsubscribe(event, delegate)

    def _delegate_for(self, key: Key) -> object:
        forwarder = self._forwarders.get(key)
        return forwarder.weak_delegate.Target if forwarder else None


class RemoteHandlers:
    """It holds a handler until that has been removed as often as it was added."""

    def __init__(self) -> None:
        self._subscriptions: dict[Key, list[object]] = {}

    def add(self, source: Handle, event: str, key: Key) -> None:
        subscription = source.subscribe(event, self._subscriptions.get(key, [key[1]])[-1])
        self._subscriptions.setdefault(key, []).append(subscription)

    def remove(self, source: Handle, event: str, key: Key) -> None:
        if key in self._subscriptions:
            source.unsubscribe(event, self._subscriptions[key].pop())
            if not self._subscriptions[key]:
                del self._subscriptions[key]
