"""The package's exceptions. Most are also the built-in one that Python code would expect."""

import functools


class Error(Exception):
    """The base of all that cilbridge raises for a failed request."""

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else ""


class ClosedError(Error):
    """The object's runtime or connection is closed, its component is unloaded, or it belongs to another."""


class ManagedError(Error):
    """Managed code threw. If it did so in this process, this is the exception object itself."""

    type_name = ""
    trace = ""


BUILT_IN_FOR_EXCEPTION: dict[str, type] = {
    "System.ArgumentException": ValueError,
    "System.ArgumentNullException": ValueError,
    "System.ArgumentOutOfRangeException": ValueError,
    "System.Collections.Generic.KeyNotFoundException": KeyError,
    "System.DivideByZeroException": ZeroDivisionError,
    "System.FormatException": ValueError,
    "System.IndexOutOfRangeException": IndexError,
    "System.IO.FileNotFoundException": FileNotFoundError,
    "System.NotImplementedException": NotImplementedError,
    "System.OverflowException": OverflowError,
    "System.TimeoutException": TimeoutError,
}

# The values of cilbridge_code.
USAGE, HANDLE, NOT_FOUND, ARGUMENTS, EXCEPTION, HOST, RUNTIME, CONNECTION, TIMEOUT = range(1, 10)
BUILT_IN_FOR_CODE: dict[int, type] = {
    USAGE: ValueError,
    NOT_FOUND: AttributeError,
    ARGUMENTS: TypeError,
    CONNECTION: ConnectionError,
    TIMEOUT: TimeoutError,
}


@functools.cache
def _combined(base: type[Error], built_in: type | None) -> type[Error]:
    if built_in is None:
        return base
    return type(built_in.__name__, (base, built_in), {"__module__": "cilbridge"})


def error_for(code: int, message: str, type_name: str) -> Error:
    """For a failure that has no exception object in this process."""
    if code == HANDLE:
        return ClosedError(message)
    if code == EXCEPTION:
        return _combined(ManagedError, BUILT_IN_FOR_EXCEPTION.get(type_name))(message)
    return _combined(Error, BUILT_IN_FOR_CODE.get(code))(message)
