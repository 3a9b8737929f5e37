"""Calls .NET components, in this process or in another.

with cilbridge.Runtime() as runtime:
    branch = runtime.load("Bank.dll").Bank.Branch()

branch = cilbridge.connect("unix:/run/bank.sock")
"""

from ._errors import ClosedError, Error, ManagedError
from ._native import version as __version__
from ._objects import Class, Object, Record
from ._runtime import Assembly, Namespace, Runtime, connect, disconnect, function_pointer, typeof

__all__ = [
    "Assembly",
    "Class",
    "ClosedError",
    "Error",
    "ManagedError",
    "Namespace",
    "Object",
    "Record",
    "Runtime",
    "__version__",
    "connect",
    "disconnect",
    "function_pointer",
    "typeof",
]
