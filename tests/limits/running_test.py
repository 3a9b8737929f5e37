"""The limits that a running program meets, and output that cannot be written."""

import json
import os
import signal
import struct
import sys
from pathlib import Path

from edges import MIB, EdgeTest, large
from toolchain import TIMEOUT_SECONDS, run

FILE_SIZE_OFFSET = 8  # in the header of stored code


class RunningTest(EdgeTest):
    def overflow(self, trial):
        outcome = self.tools.run_ours("run", self.subject, trial)
        self.assertEqual(outcome.status, -signal.SIGABRT)
        self.assertRegex(outcome.stderr, r"^Stack overflow\.\n")
        return outcome.stderr

    def profile(self, trial):
        """Returns stderr, and the file."""
        file = self.folder / "profile.json"
        return self.output("run", "--profile", file, self.subject, trial, status=0), file

    def test_objects_and_types(self):
        self.assert_edge(self.subject, "Array", 2_147_483_591, "OutOfMemoryException")
        self.assert_edge(self.subject, "String", 1_073_741_791, "OutOfMemoryException")
        self.assert_edge(self.subject, "Generic", 512, "TypeLoadException: .* more than 512 levels")
        for shape in ("Cast", "LopsidedCast"):
            self.assert_edge(self.subject, shape, 100_000, "TypeLoadException: .* 100000 steps")

    @large
    def test_thread_statics(self):
        # The class library has a few of its own.
        self.assertEqual(self.lines(self.subject, f"ThreadStatics-{1_048_575 - 20}"), ["ok"])
        self.assertRegex(self.lines(self.subject, "ThreadStatics-1048576")[0], "NotSupportedException: .* 1048575")

    @large
    def test_emitted_tables(self):
        self.assert_edge(self.subject, "EmittedRows", 16_777_215, "CustomAttribute table is full")
        self.assert_edge(self.subject, "EmittedStrings", 16_777_215, "more strings and blobs", margin=10)

    def test_the_stack_of_a_thread(self):
        self.assertEqual(self.lines(self.subject, f"Stack-{8192 - 64}"), ["ok"])
        self.overflow("Stack-8192")

    def test_a_stack_overflow_prints_the_cycle_and_what_led_to_it(self):
        cycle = r"( \| at Trials::P[io]ng .*\n){2}   \(the marked frames repeated \d{4,} more times\)\n"
        self.assertRegex(self.overflow("Ping-0"), rf"^.*\n(.*\n){{0,3}}{cycle}(.*\n){{0,3}}   at Program::<Main>")

    def test_the_longest_cycle_that_is_folded(self):
        folded = self.overflow("Cycle-64")
        self.assertRegex(folded, r"( \| at Trials::Turn .*\n){64}   \(the marked frames repeated \d{3,} more times")
        self.assertIn("at Program::<Main>", folded)
        unfolded = self.overflow("Cycle-65")
        self.assertEqual(unfolded.count(" at "), 100)
        self.assertRegex(unfolded, r"\(and \d+ more frames\)\n$")

    def test_depth_of_a_sample(self):
        file = json.loads(self.profile("SampleEachDepth-1030")[1].read_text())
        names = [frame["name"] for frame in file["shared"]["frames"]]
        stacks = [[names[i] for i in stack] for profile in file["profiles"] for stack in profile["samples"]]
        raised = [stack[: stack.index("Trials::raise") + 1] for stack in stacks if "Trials::raise" in stack]
        self.assertEqual(max(len(stack) for stack in raised if "<Main>" in stack[0]), 1024)
        self.assertEqual({len(stack) - 1 for stack in raised if stack[0] == "[further frames]"}, {1024})

    @large
    def test_size_of_a_profile(self):
        fitting = 256 * MIB // (8 * (4 + 1025))  # of the deepest samples; the timer adds some
        self.assertEqual(self.profile(f"Samples-{fitting - 500}")[0], "ok\n")
        self.assertIn("the profile is full", self.profile(f"Samples-{fitting + 1}")[0])

    def store(self, *arguments):
        outcome = run([self.tools.cilbridge, *arguments], self.environment())
        self.assertEqual(outcome.status, 0, outcome.stderr)
        return self.folder / "cache/cilbridge"

    def assert_starts_again_at(self, limit, file, *adding):
        first = file.read_bytes()

        def size_after_adding_to(size):
            with file.open("wb") as padded:
                padded.write(first)
                padded.truncate(size)
                os.pwrite(padded.fileno(), struct.pack("<Q", size), FILE_SIZE_OFFSET)
            self.store(*adding)
            return file.stat().st_size

        whole = size_after_adding_to(len(first))
        growth = whole - len(first)
        self.assertAlmostEqual(size_after_adding_to(limit - growth), whole, delta=len(first) // 10)
        self.assertAlmostEqual(size_after_adding_to(limit), growth, delta=len(first) // 10)

    def test_size_of_the_frameworks_stored_code(self):
        [file] = self.store("run", self.subject, "Generic-1").glob("framework-*")
        self.assert_starts_again_at(64 * MIB, file, "prejit", self.subject)

    def test_size_of_an_applications_stored_code(self):
        [file] = self.store("prejit", self.subject).glob("application-*")
        # So large a file is rewritten only for thousands of methods.
        self.assert_starts_again_at(1024 * MIB, file, "run", self.subject, "Methods-5400")

    def test_the_eight_newest_files_of_the_framework_are_kept(self):
        cache = self.folder / "cache/cilbridge"
        cache.mkdir(parents=True)
        for age in range(1, 9):
            (cache / f"framework-{age}").touch()
            os.utime(cache / f"framework-{age}", (1000 - age, 1000 - age))
        self.store("run", self.subject, "Generic-1")
        self.assertCountEqual([file.name[-1] for file in cache.glob("framework-?")], "1234567")

    def test_embedding(self):
        if not (self.tools.build / "python").exists():
            self.skipTest("the build has no Python package")
        environment = self.environment() | {"PYTHONPATH": str(self.tools.build / "python")}
        script = Path(__file__).with_name("embedding.py")
        outcome = run([sys.executable, script, self.subject, self.serve(f"unix:{self.folder}/socket")], environment)
        self.assertEqual(outcome.status, 0, outcome.stderr)

    def test_output_that_cannot_be_written(self):
        address = self.serve(f"unix:{self.folder}/socket")
        reader, closed_pipe = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, closed_pipe)
        full_disk = self.enterContext(Path("/dev/full").open("w"))
        commands = [
            ["--help"],
            ["--version"],
            ["cls", "--help"],
            *([verb, self.images] for verb in ("cls", "verify", "inspect", "deps", "pinvoke")),
            ["inspect", "--il", self.tools.framework],
            ["prejit", self.subject],
            ["schema", self.subject, "--type", "Echo"],
            ["serve", self.subject, "--type", "Echo", "--listen", f"unix:{self.folder}/other"],
            ["call", address],
            ["call", address, "Depth", "null"],
        ]
        for output, cause in [(full_disk, "No space left on device"), (closed_pipe, "Broken pipe")]:
            for command in commands:
                with self.subTest(command, cause=cause):
                    process = self.start(*command, stdout=output)
                    errors = process.communicate(timeout=TIMEOUT_SECONDS)[1]
                    self.assertIn(process.returncode, (1, 2), errors)
                    self.assertEqual(errors.count(f"cilbridge: cannot write the output: {cause}\n"), 1, errors)

        # A program's own output is the class library's business, as under dotnet.
        errors = self.start("run", self.subject, "Generic-1", stdout=full_disk).communicate(timeout=TIMEOUT_SECONDS)[1]
        self.assertIn("System.IO.IOException: No space left on device", errors)
        self.assertEqual(self.start("run", self.subject, "Generic-1", stdout=closed_pipe).wait(TIMEOUT_SECONDS), 0)
