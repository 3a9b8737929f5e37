"""Runtimes, assemblies, namespaces and connections."""

import atexit
import contextlib
import os
from typing import Any, Self

from . import _native
from ._errors import ClosedError, Error
from ._handlers import LocalHandlers, RemoteHandlers
from ._native import Handle
from ._objects import Class, Object
from ._space import Space

StrPath = str | os.PathLike[str]


class Namespace:
    """Its attributes are the public types and the namespaces inside it."""

    def __init__(self, scope: Handle, name: str = "") -> None:
        self._scope = scope
        self._name = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("_scope", "_name"):
            raise AttributeError(name)
        full_name = f"{self._name}.{name}" if self._name else name
        names = self._scope.list_namespace(self._name)
        if any(each.partition("`")[0] == name for each in names):
            found: Any = self[full_name]
        elif f"{name}." in names:
            found = Namespace(self._scope, full_name)
        else:
            raise AttributeError(f"there is no public type or namespace {full_name}")
        setattr(self, name, found)
        return found

    def __getitem__(self, full_name: str) -> Any:
        """A type by the name that .NET gives it, such as "Bank.Branch+Ledger" or "System.Int32[]"."""
        return self._scope.space().class_for(self._scope.find_type(full_name))

    def __dir__(self) -> list[str]:
        inside = {each.partition("`")[0].removesuffix(".") for each in self._scope.list_namespace(self._name)}
        return [*inside, *(name for name in dir(type(self)) if not name.startswith("_"))]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._name}".rstrip() + ">"


class Assembly(Namespace):
    """The root namespace of an assembly and of those that came with it."""

    def unload(self) -> None:
        """Frees an assembly that was loaded with isolated=True. Its objects and types then raise ClosedError.

        If managed code still holds one of them, the exception gives the path to it, and this can be called again.
        """
        try:
            self._scope.unload()
        finally:
            self._scope.space().forget_unloaded()


class Runtime(Namespace):
    """A .NET runtime in this process. Its attributes are the namespaces of the class library and the shared assemblies.

    `framework` is a .NET root; by default one is looked for. The runtime adopts the runtimeconfig.json and deps.json of
    `application`. `verify` refuses methods from outside the framework that do not verify.
    """

    def __init__(
        self, *, framework: StrPath = "", application: StrPath = "", verify: bool = False, gc_stress: bool = False
    ) -> None:
        self._space = Space(LocalHandlers())
        self._runtime = _native.create(self._space, os.fsencode(framework), os.fsencode(application), verify, gc_stress)
        self._space.shared = self._runtime.shared_assemblies()
        super().__init__(self._space.shared)
        atexit.register(self._close_at_exit)

    def load(self, path: StrPath, *, isolated: bool = False) -> Assembly:
        """Loads an assembly. An isolated one has its own statics and dependencies, and can be unloaded."""
        return Assembly(self._runtime.load(os.fsencode(path), isolated))

    def close(self) -> None:
        """Ends the runtime's threads and frees all that it holds. Its objects then raise ClosedError.

        If a thread stays in native or Python code, the exception names it, and this can be called again.
        """
        if self._space.pins:
            raise BufferError("the runtime cannot close while there is a view of one of its arrays")
        with contextlib.suppress(ClosedError):
            self._runtime.destroy()
        atexit.unregister(self._close_at_exit)
        self._space.forget_all()

    def _close_at_exit(self) -> None:
        """Its threads must not call into an interpreter that is ending."""
        with contextlib.suppress(Error):
            self._runtime.destroy()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def connect(
    address: str,
    *,
    timeout: float | None = None,
    token: str = "",
    certificate_file: StrPath = "",
    key_file: StrPath = "",
    authority_file: StrPath = "",
) -> Any:
    """The object that is served at unix:PATH, tcp://HOST:PORT or tls://HOST:PORT. It needs no runtime and no assembly.

    `timeout` is in seconds, for each call. Credentials that are not given come from the environment.
    """
    if timeout is not None and timeout <= 0:
        raise ValueError("the timeout must be above 0")
    space = Space(RemoteHandlers())
    credentials = map(os.fsencode, (token, certificate_file, key_file, authority_file))
    root = _native.connect(space, os.fsencode(address), timeout or 0, *credentials)
    return space.wrap(root, root.describe()["number"])


def disconnect(remote: Object) -> None:
    """Closes the connection that an object came through. Dropping all of its objects does so too."""
    with contextlib.suppress(ClosedError):
        remote._handle.disconnect()
    remote._handle.space().forget_all()


def typeof(cls: Class) -> Any:
    """The System.Type of a class."""
    return cls._handle.unpack()


def function_pointer(cls: Class, method: str, signature: str) -> int:
    """The address of a C function that runs a static method. A signature is such as "double(int32,pointer)"."""
    return cls._handle.function_pointer(method, signature)
