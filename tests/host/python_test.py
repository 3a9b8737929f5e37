"""The Python package, from BUILD/python. CILBRIDGE_BUILD names the build folder."""

import array
import asyncio
import ctypes
import enum
import gc
import os
import pydoc
import subprocess
import sys
import tempfile
import threading
import unittest
import weakref
from decimal import Decimal
from pathlib import Path

BUILD = Path(os.environ.get("CILBRIDGE_BUILD", Path(__file__).parents[2] / "build")).resolve()
SUBJECT = BUILD / "subjects/Subject.dll"
sys.path.insert(0, str(BUILD / "python"))

import cilbridge  # noqa: E402


def setUpModule():
    global runtime, System, Subject, Calls
    runtime = unittest.enterModuleContext(cilbridge.Runtime())
    System, Subject = runtime.System, runtime.load(SUBJECT).Subject
    Calls = Subject.Calls


class Alike:
    """What holds for `self.account`, whether it is local or remote."""

    def test_methods_and_properties(self):
        self.assertEqual(self.account.Deposit(10), 10)
        self.assertEqual(self.account.Deposit(amount=2**40), 10 + 2**40)
        self.account.Owner = "Zoë \0 𝄞"
        self.assertEqual(self.account.Owner, "Zoë \0 𝄞")
        with self.assertRaisesRegex(AttributeError, "Onwer"):
            self.account.Onwer = "a slip"
        with self.assertRaises(TypeError):
            self.account.Deposit("ten")

    def test_objects_keep_their_identity(self):
        other = self.account.Open("Bo")
        self.assertTrue(other.IsSame(other))
        self.assertFalse(other.IsSame(self.account))
        self.assertEqual(len({other, other, self.account}), 2)

    def test_values(self):
        self.account.Deposit(3)
        self.assertEqual(self.account.TryTake(1), (True, 2))
        self.assertEqual(self.account.TryParse("42"), (True, 42))
        self.assertEqual(self.account.TryTake(enum.IntFlag("Mode", "READ").READ), (True, 2))
        self.assertEqual(self.account.Measure(lambda point: point.X * point.Y), 12)
        self.assertEqual(self.account.Interest(Decimal("0.10")), Decimal("0.30"))
        self.assertEqual(self.account.Reverse(b"ab\0"), b"\0ba")
        self.assertEqual(self.account.Reverse(memoryview(b"")), b"")
        self.assertEqual(dict(self.account.Lengths(word for word in ["a", "bc"])), {"a": 1, "bc": 2})

    def test_exceptions(self):
        with self.assertRaisesRegex(cilbridge.ManagedError, "^4 short$") as caught:
            self.account.Withdraw(4)
        self.assertEqual(caught.exception.type_name, "Subject.OverdrawnException")
        with self.assertRaises(ValueError):
            self.account.Lengths(["twice", "twice"])

    def test_callables_and_events(self):
        self.assertEqual(self.account.Apply(lambda value: self.account.Deposit(value) + 1, 4), 5)
        seen = []
        self.account.Changed += seen.append
        self.account.Changed += seen.append
        self.account.Deposit(1)
        self.account.Changed -= seen.append
        self.account.Deposit(1)
        self.account.Changed -= seen.append
        self.account.Deposit(1)
        self.assertEqual(seen, [5, 5, 6])

    def test_removing_a_handler_from_another_source_changes_nothing(self):
        seen, other = [], self.account.Open("Bo")
        self.account.Changed += seen.append
        other.Changed -= seen.append
        self.account.Deposit(1)
        self.account.Changed -= seen.append
        self.account.Deposit(1)
        self.assertEqual(seen, [1])

    def test_a_property_is_a_descriptor(self):
        owner = type(self.account).Owner
        self.assertIn("Owner: String", owner.__doc__)
        self.assertEqual(owner.__get__(self.account), self.account.Owner)
        self.assertRaisesRegex(AttributeError, "Owner cannot be deleted", delattr, self.account, "Owner")
        self.assertRaises(AttributeError, owner.__get__, object())

    def test_dir_and_help(self):
        self.assertLessEqual({"Deposit", "Owner", "Changed"}, set(dir(self.account)))
        self.assertIn("Deposit(Int64 amount) -> Int64", pydoc.render_doc(self.account.Deposit))
        self.assertIn("Owner: String", pydoc.render_doc(type(self.account)))

    def test_the_gil_is_released(self):
        """The handler waits for a thread that can get on only if this call has let go of the GIL."""
        other = self.account.Open("Bo")
        results = []
        thread = threading.Thread(target=lambda: results.append(other.Deposit(1)))
        self.account.Changed += lambda _: (thread.start(), thread.join())
        self.account.Deposit(1)
        self.assertEqual(results, [1])


class Local(Alike, unittest.TestCase):
    def setUp(self):
        self.account = Subject.Account("Ada")

    def test_namespaces(self):
        self.assertEqual(System.IO.Path.Combine("a", Path("b")), "a/b")
        self.assertIs(runtime.Subject.Account, Subject.Account)
        self.assertIs(runtime["Subject.Account+Receipt"], Subject.Account.Receipt)
        self.assertLessEqual({"List", "Dictionary"}, set(dir(System.Collections.Generic)))
        with self.assertRaisesRegex(AttributeError, r"System\.Missing"):
            _ = System.Missing

    def test_overloads(self):
        cases = {"int": 1, "long": 2**31, "ulong": 2**63, "double": 0.5, "string": "", "object": True}
        cases |= {"enum": Subject.Access.Read, "interface": self.account}
        for _ in range(2):  # chosen, then remembered
            self.assertEqual([Calls.Pick(value) for value in cases.values()], list(cases))
        self.assertEqual(Calls.Pick(System.Int64(1)), "long")
        self.assertEqual(Calls.Pick(2**31, 1), "long, int")
        with self.assertRaisesRegex(TypeError, "ambiguous"):
            Calls.Pick(1, 1)

    def test_a_remembered_choice_takes_no_number_that_does_not_fit(self):
        for bits in range(1, 65):
            for value in (2**bits - 1, 2 ** (bits - 1), -(2 ** (bits - 1))):
                self.assertEqual(Calls.Echo(value), value)
                if 0 <= value < 256:
                    self.assertEqual(Calls.Narrow(value), value)
                else:
                    self.assertRaisesRegex(TypeError, f"the number {value}", Calls.Narrow, value)
        self.assertRaises(OverflowError, Calls.Echo, 2**64)

    def test_optional_named_params_and_ref(self):
        self.assertEqual(Calls.Greet("Ada"), "Hello, Ada (Read)")
        self.assertEqual(Calls.Greet(access=None, name="Ada"), "Hello, Ada ()")
        self.assertEqual([Calls.Sum(), Calls.Sum(*range(9)), Calls.Sum([1, 2])], [0, 36, 3])
        self.assertEqual(Calls.Swap(1, 2), (2, 1))
        self.assertRaises(TypeError, Calls.Greet, "Ada", name="again")

    def test_statics_structs_and_enums(self):
        Subject.Account.Opened = 7
        self.assertEqual(self.account.Opened, 7)
        self.assertRaisesRegex(ValueError, "cannot be set", setattr, Subject.Account, "Limit", 1)
        point = Subject.Point(1, 2) + 2 * Subject.Point(1, 1)
        point.Move(1)
        self.assertEqual(point, Subject.Point(4, 4))
        self.assertEqual(Calls.Widen("Read"), Subject.Access.Read | Subject.Access.Write)
        self.assertEqual([int(Calls.Widen(1)), bool(Subject.Access.None_)], [3, False])
        self.assertLess(System.Version(1, 2), System.Version(1, 10))

    def test_generics_and_iteration(self):
        numbers = System.Collections.Generic.List[int]([3, 1, 2])
        numbers.Sort(lambda a, b: b - a)
        numbers[-1] = 0
        self.assertEqual([list(numbers), numbers[1:], len(numbers), 2 in numbers], [[3, 2, 0], [2, 0], 3, True])
        self.assertEqual(list(System.Linq.Enumerable.Select(numbers, lambda n: f"{n}!")), ["3!", "2!", "0!"])
        self.assertEqual(Calls.NameOf[Subject.Point](), "Point")
        self.assertEqual(Calls.Total({1, 2**40}), 1 + 2**40)
        self.assertEqual(System.Func[int, int](Calls.Adder(2))(1), 3)
        ages = System.Collections.Generic.Dictionary[str, int]({"Ada": 36})
        self.assertEqual(dict(ages), {"Ada": 36})
        self.assertRaises(KeyError, lambda: ages["Bo"])
        self.assertRaises(IndexError, lambda: numbers[3])
        self.assertIsInstance(numbers, System.Collections.IEnumerable)
        self.assertNotIsInstance(numbers, System.IDisposable)

    def test_buffers(self):
        data, numbers = bytearray(3), array.array("i", [1, 2])
        Calls.Fill(data, 7)
        Calls.Double(numbers)
        self.assertEqual([data, list(numbers)], [b"\7\7\7", [2, 4]])
        self.assertEqual(Calls.AddressOf(data), ctypes.addressof(ctypes.c_char.from_buffer(data)))
        squares = Calls.Squares(3)
        with memoryview(squares) as view:
            System.GC.Collect()
            view[0] = 9
            self.assertRaises(BufferError, runtime.close)
        self.assertEqual(list(squares), [9, 1, 4])
        with System.IO.MemoryStream(b"xyz") as stream:
            self.assertEqual([stream.Read(data), data], [3, b"xyz"])
        self.assertFalse(stream.CanRead)

    def test_exceptions_are_their_own_classes(self):
        with self.assertRaises(System.InvalidOperationException) as caught:
            self.account.Withdraw(4)
        self.assertEqual(caught.exception.Shortfall, 4)
        self.assertIn("Subject.Account.Withdraw", caught.exception.trace)
        with self.assertRaisesRegex(FileNotFoundError, "/nowhere"):
            runtime.load("/nowhere/A.dll")

    def test_what_a_callable_raises_crosses_managed_code(self):
        def fail(exception):
            raise exception

        mine = StopIteration("mine")
        with self.assertRaises(StopIteration) as caught:
            self.account.Apply(lambda _: fail(mine), 1)
        self.assertIs(caught.exception, mine)
        self.assertEqual(Calls.Catch(lambda: fail(System.TimeoutException("late"))), "TimeoutException: late")

    def test_a_callable_is_released_with_its_delegate(self):
        def function():
            pass

        watch = weakref.ref(function)
        Calls.Catch(function)
        del function
        System.GC.Collect()
        System.GC.WaitForPendingFinalizers()
        self.assertIsNone(watch())

    def test_a_handler_belongs_to_its_own_source_and_ends_with_it(self):
        def handler(_):
            pass

        other, watch = Subject.Account(), weakref.ref(handler)
        self.account.Changed += handler
        other.Changed -= handler
        self.account.Changed -= handler
        self.assertFalse(self.account.HasListeners)
        other.Changed += handler
        del other, handler
        System.GC.Collect()
        System.GC.WaitForPendingFinalizers()
        self.assertIsNone(watch())

    def test_tasks_can_be_awaited(self):
        async def main():
            with self.assertRaisesRegex(ValueError, "negative"):
                await Calls.Later(-1)
            return [await Calls.Later(5)] + [number async for number in self.account.Count(2)]

        self.assertEqual(asyncio.run(main()), [5, 0, 1])

    def test_what_cannot_be_passed_is_refused(self):
        endless = []
        endless.append(endless)
        self.assertRaisesRegex(ValueError, "nested", Calls.Echo, endless)
        self.assertRaisesRegex(TypeError, "cannot be passed", Calls.Echo, object())
        self.assertRaises(UnicodeEncodeError, Calls.Echo, "\ud800")
        self.assertRaisesRegex(TypeError, "cannot derive", type, "Mine", (Subject.Account,), {})

    def test_function_pointer(self):
        address = cilbridge.function_pointer(Calls, "Add", "int32(int32, int32)")
        self.assertEqual(ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int)(address)(2, 3), 5)

    def test_unloading(self):
        for _ in range(2):
            isolated = runtime.load(SUBJECT, isolated=True)
            account = isolated.Subject.Account().Open("Ada")
            account.Changed += print
            self.assertEqual(isolated.Subject.Account.Opened, 1)
            isolated.unload()
            self.assertRaises(cilbridge.ClosedError, lambda: account.Owner)  # noqa: B023

    def test_a_second_runtime_under_gc_stress(self):
        with cilbridge.Runtime(gc_stress=True) as second:
            other = second.load(SUBJECT).Subject.Account()
            self.assertEqual(other.Apply(lambda value: self.account.Deposit(value), 2), 2)
            self.assertRaises(cilbridge.ClosedError, self.account.IsSame, other)
        self.assertRaises(cilbridge.ClosedError, other.ToString)
        self.assertEqual(repr(other), "<Subject.Account closed>")

    def test_python_can_end_while_managed_threads_call_it(self):
        program = (
            "import cilbridge, threading; r = cilbridge.Runtime(); ticked = threading.Event();"
            "threading.Thread(target=r.System.Threading.Thread.Sleep, args=[-1], daemon=True).start();"
            "timer = r.System.Threading.Timer(lambda _: ticked.set(), None, 0, 1); ticked.wait()"
        )
        subprocess.run(
            [sys.executable, "-c", program], cwd=BUILD / "python", capture_output=True, check=True, timeout=60
        )


class Remote(Alike, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.address = f"unix:{cls.enterClassContext(tempfile.TemporaryDirectory())}/socket"
        command = [BUILD / "bin/cilbridge", "serve", SUBJECT, "--type", "Subject.Account", "--listen", cls.address]
        server = cls.enterClassContext(subprocess.Popen(command, stdout=subprocess.PIPE))
        cls.addClassCleanup(server.kill)
        server.stdout.readline()

    def setUp(self):
        self.account = cilbridge.connect(self.address).Open("Ada")

    def test_records_and_streams(self):
        point = self.account.Mirror({"X": 1, "Y": 2})
        self.assertEqual([point.X, self.account.Mirror(point)], [2, {"X": 1, "Y": 2}])
        self.assertEqual(list(self.account.Count(3)), [0, 1, 2])

    def test_a_small_reply_cannot_ask_for_all_memory(self):
        self.assertEqual(self.account.Flags(2), [False, False])
        self.assertRaisesRegex(cilbridge.Error, "bytes of memory", self.account.Flags, 50_000_000)

    def test_what_a_callable_raises_reaches_the_caller(self):
        with self.assertRaisesRegex(cilbridge.ManagedError, "ZeroDivisionError"):
            self.account.Apply(lambda value: value // 0, 1)

    def test_timeout_and_disconnection(self):
        self.assertRaises(TimeoutError, cilbridge.connect(self.address, timeout=0.05).Sleep, 5000)
        self.assertRaises(ConnectionError, cilbridge.connect, self.address + "-missing")
        self.assertRaises(ValueError, cilbridge.connect, "nonsense")
        cilbridge.disconnect(self.account)
        self.assertRaises(cilbridge.ClosedError, self.account.Deposit, 1)

    def test_a_connection_ends_with_its_last_object(self):
        def sockets():
            gc.collect()
            return sum(path.is_socket() for path in Path("/proc/self/fd").iterdir())

        before = sockets()
        for _ in range(20):
            cilbridge.connect(self.address).Open("Bo").Deposit(1)
        for _ in range(1000):  # each closes on a thread of its own
            if sockets() <= before:
                return
            threading.Event().wait(0.01)
        self.fail("sockets were left open")


if __name__ == "__main__":
    unittest.main()
